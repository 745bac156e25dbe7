"""Polynomial and spline candidates: a free linear part, plus curves that the data must earn.

Each curved term has its own penalty, set by the evidence, so on linear data they fall back to
ordinary least squares, and a weak linear effect is never shrunk.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from slem.learners.linear import LinearFit, rarity_penalty, with_intercept

Predictor = Callable[[np.ndarray], np.ndarray]

_MOST_PRODUCTS = 40
_MOST_SPLINE_COLUMNS = 160
_SCREENING_ROWS = 3000
# A product term stays only if its squared t statistic exceeds this.
_PRODUCT_HURDLE = 3.0
_STEPS = 10
# The best penalty for prediction flattens a confounder's curve, and the rest leaks into effects.
_RELAXATION = 4.0
# A handful of events cannot earn a curve, however well it would fit them.
_RARE_BENDING = 10.0


def polynomial(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    """Squares, cubes and two-way interactions."""
    return _smooth(x, y, counts, binary, [], _Products(x, y, seed, powers=True))


def splines(x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int) -> "Smooth":
    """A natural cubic spline of each input, and two-way interactions."""
    curved = _curved_columns(x)
    knots = min(int(4 + len(x) ** (1 / 3)), 30, 2 + _MOST_SPLINE_COLUMNS // max(len(curved), 1))
    terms = [NaturalSpline(x, column, knots) for column in curved]
    return _smooth(x, y, counts, binary, terms, _Products(x, y, seed, powers=False))


class NaturalSpline:
    """The curved part of a spline in one column, scaled so that a ridge penalises wiggliness."""

    def __init__(self, x: np.ndarray, column: int, knots: int) -> None:
        values = np.unique(x[:, column])
        self.column = column
        ranks = np.linspace(0, len(values) - 1, min(knots, len(values)))
        self.knots = np.interp(ranks, np.arange(len(values)), values)
        straight_tails = np.linalg.qr(with_intercept(self.knots), mode="complete").Q[:, 2:]
        bending = straight_tails.T @ np.abs(self.knots[:, None] - self.knots) ** 3 @ straight_tails
        sizes, shapes = np.linalg.eigh(bending)
        kept = sizes > 1e-9 * sizes[-1]
        self.mixing = straight_tails @ shapes[:, kept] / np.sqrt(sizes[kept])

    def __call__(self, x: np.ndarray) -> np.ndarray:
        distance = np.abs(x[:, self.column, None] - self.knots)
        return (distance * distance * distance) @ self.mixing


class _Products:
    """The products of columns that are most related to what a straight line leaves over."""

    def __init__(self, x: np.ndarray, y: np.ndarray, seed: int, powers: bool) -> None:
        low, high = x.min(axis=0), x.max(axis=0)
        self.bounds = low - (high - low) / 4, high + (high - low) / 4
        one = x.shape[1]  # the place of a column of ones, which pads pairs into triples
        pairs = np.column_stack([*np.tril_indices(one, -1), np.full(one * (one - 1) // 2, one)])
        own = [(i, i, last) for i in _curved_columns(x) for last in (one, i) if powers]
        self.factors = np.vstack([pairs, np.array(own, dtype=int).reshape(-1, 3)])
        most = min(_MOST_PRODUCTS, len(x) // 8 + 2)
        if len(self.factors) > most:
            rows = np.random.default_rng(seed).permutation(len(x))[:_SCREENING_ROWS]
            strength = self._strength(x[rows], y[rows, None], self.factors[len(pairs) :])
            self.factors = self.factors[np.argsort(-strength, kind="stable")[:most]]

    def _strength(self, x: np.ndarray, y: np.ndarray, powers: np.ndarray) -> np.ndarray:
        """Of every pair and then each power. Matrix products spare us building the pairs."""
        left_over = y - LinearFit.of(x, y, classify=False).predict(x)
        pairs, squares = np.tril_indices(x.shape[1], -1), x * x
        variance = (squares.T @ squares / len(x) - (x.T @ x / len(x)) ** 2)[pairs].clip(0)
        terms = self._multiply(x, powers)
        related = np.append((x.T @ (x * left_over))[pairs], left_over.T @ terms)
        return np.abs(related) / (np.append(np.sqrt(variance), terms.std(axis=0)) + 1e-6)

    def _multiply(self, x: np.ndarray, factors: np.ndarray) -> np.ndarray:
        columns = np.vstack([x.clip(*self.bounds).T, np.ones(len(x))])
        return (columns[factors[:, 0]] * columns[factors[:, 1]] * columns[factors[:, 2]]).T

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self._multiply(x, self.factors)


def _curved_columns(x: np.ndarray) -> list[int]:
    between = (x > x.min(axis=0)) & (x < x.max(axis=0))
    return np.flatnonzero(between.any(axis=0)).tolist()


def _expand(curves: list[NaturalSpline], products: _Products, x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), x, *(curve(x) for curve in curves), products(x)])


@dataclass(frozen=True)
class Smooth:
    """A fitted model, with the terms that earned their place."""

    curves: list[NaturalSpline]
    products: _Products
    weights: np.ndarray
    binary: bool

    def __call__(self, x: np.ndarray) -> np.ndarray:
        score = _expand(self.curves, self.products, x) @ self.weights
        return expit(score) if self.binary else score


def _smooth(
    x: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    binary: bool,
    curves: list[NaturalSpline],
    products: _Products,
) -> Smooth:
    free = 1 + x.shape[1]
    sizes = [curve.mixing.shape[1] for curve in curves] + [1] * len(products.factors)
    term = np.repeat(np.arange(len(sizes)), np.array(sizes, dtype=int))
    hurdle = np.array([1.0] * len(curves) + [_PRODUCT_HURDLE] * len(products.factors))
    weights, freedom = _penalised(
        _expand(curves, products, x), y, counts, binary, free, term, hurdle
    )

    # Terms that were penalised away need not be computed again.
    alive = freedom > 1e-3
    weights = weights[np.concatenate([np.ones(free, dtype=bool), alive[term]])]
    products.factors = products.factors[alive[len(curves) :]]
    curves = [curve for curve, kept in zip(curves, alive, strict=False) if kept]
    return Smooth(curves, products, weights, binary)


def _penalised(
    basis: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    binary: bool,
    free: int,
    term: np.ndarray,
    hurdle: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and each term's degrees of freedom, by MacKay's evidence updates."""
    strength = np.full(len(hurdle), 3.0)
    weights, noise = np.zeros(basis.shape[1]), 1.0
    scaled = basis * np.sqrt(counts)[:, None]
    gram, moment = scaled.T @ scaled, basis.T @ (counts * y)
    rarity = rarity_penalty(basis[:, 1:free], y) if binary else 0.0
    straight = np.append(0.0, np.full(free - 1, rarity)) + (0.05 if binary else 1e-5)
    for step in range(_STEPS):
        if step == _STEPS - 1:
            strength /= _RELAXATION
        if binary:
            score = (basis @ weights).clip(-12, 12)
            fitted = expit(score)
            variance = np.maximum(fitted * (1 - fitted), 2e-3)
            scaled = basis * np.sqrt(counts * variance)[:, None]
            working = variance * (basis @ weights) + y - fitted
            gram, moment = scaled.T @ scaled, basis.T @ (counts * working)
        penalty = np.append(straight, strength[term] + _RARE_BENDING * rarity)
        inverse = np.linalg.inv(gram + np.diag(penalty))
        weights = inverse @ moment
        used = (1 - penalty * inverse.diagonal()).clip(1e-12, 1)
        if not binary:
            error = max(y @ (counts * y) - 2 * weights @ moment + weights @ gram @ weights, 1e-9)
            noise = error / max(counts.sum() - used.sum(), 1)
        freedom = np.bincount(term, used[free:], len(hurdle))
        size = np.bincount(term, weights[free:] ** 2, len(hurdle))
        strength = (hurdle * freedom * noise / (size + 1e-30)).clip(1e-4, 1e10)
    return weights, freedom
