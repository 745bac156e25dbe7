"""Polynomial and spline candidates: a free linear part, plus curves that the data must earn.

Each curved term has its own penalty, set by the evidence, so on linear data they fall back to
ordinary least squares, and a weak linear effect is never shrunk.
"""

from dataclasses import dataclass, replace

import numpy as np

from slem.data.matrices import from_blocks
from slem.learners.evidence import penalised
from slem.learners.expansion import Expansion
from slem.learners.linear import LinearFit
from slem.learners.task import Task, curved_columns

_MOST_PRODUCTS = 40
_MOST_SPLINE_COLUMNS = 160
_SCREENING_ROWS = 3000
# A product stays only if its squared t statistic exceeds this, or more if it is one of many.
_PRODUCT_HURDLE = 3.0


def polynomial(task: Task) -> Expansion:
    """Squares, cubes and two-way interactions."""
    return _smooth(task, [], Products.of(task, powers=True))


def splines(task: Task) -> Expansion:
    """A natural cubic spline of each input, and two-way interactions."""
    curved = curved_columns(task.x)
    rows = len(task.x) / (3 if task.classify else 1)  # a yes or a no says less than a number
    knots = min(int(4 + rows ** (1 / 3)), 30, 2 + _MOST_SPLINE_COLUMNS // max(len(curved), 1))
    return _smooth(task, _curves(task.x, curved, knots), Products.of(task, powers=False))


@dataclass(frozen=True)
class _Curve:
    """The curved part of a spline in one column, scaled so that a ridge penalises wiggliness."""

    column: int
    knots: np.ndarray
    mixing: np.ndarray

    def rows(self, x: np.ndarray) -> np.ndarray:
        distance = np.ascontiguousarray(x[:, self.column]) - self.knots[:, None]
        np.abs(distance, out=distance)
        cubes = distance * distance
        cubes *= distance
        return self.mixing.T @ cubes


def _curves(x: np.ndarray, columns: np.ndarray, most_knots: int) -> list[_Curve]:
    by_count: dict[int, dict[int, np.ndarray]] = {}
    for column in columns.tolist():
        values = np.unique(x[:, column])
        ranks = np.linspace(0, len(values) - 1, min(most_knots, len(values)))
        knots = np.interp(ranks, np.arange(len(values)), values)
        by_count.setdefault(len(knots), {})[column] = knots
    curves: list[_Curve] = []
    for alike in by_count.values():
        knots = np.array(list(alike.values()))[:, :, None]
        lines = np.concatenate([np.ones_like(knots), knots], axis=2)
        straight_tails = np.linalg.qr(lines, mode="complete").Q[:, :, 2:]
        bending = straight_tails.mT @ np.abs(knots - knots.mT) ** 3 @ straight_tails
        sizes, shapes = np.linalg.eigh(bending)
        sizes = np.where(sizes > 1e-9 * sizes[:, -1:], sizes, np.inf)
        mixings = straight_tails @ shapes / np.sqrt(sizes)[:, None]
        curves += map(_Curve, alike, alike.values(), mixings)
    return curves


@dataclass(frozen=True)
class Products:
    """Products of three columns each, among which the one past the last is a column of ones."""

    factors: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rivals: int  # how many they were chosen from

    @classmethod
    def of(cls, task: Task, powers: bool, most: int = _MOST_PRODUCTS) -> "Products":
        """Those most related to what a straight line leaves over."""
        x, one = task.x, task.x.shape[1]
        low, high = x.min(axis=0), x.max(axis=0)
        pairs = np.column_stack([*np.tril_indices(one, -1), np.full(one * (one - 1) // 2, one)])
        own = [(i, i, last) for i in (curved_columns(x) if powers else []) for last in (one, i)]
        factors = np.vstack([pairs, np.array(own, dtype=int).reshape(-1, 3)])
        every = cls(factors, low - (high - low) / 4, high + (high - low) / 4, len(factors))
        if len(factors) <= (most := min(most, len(x) // 8 + 2)):
            return every
        strength = _strength(task.sample(_SCREENING_ROWS), every.only(slice(len(pairs), None)))
        return every.only(np.argsort(-strength, kind="stable")[:most])

    def only(self, kept: np.ndarray | slice) -> "Products":
        return replace(self, factors=self.factors[kept])

    def rows(self, x: np.ndarray) -> np.ndarray:
        if not len(self.factors):
            return np.empty((0, len(x)))
        columns = np.ones((x.shape[1] + 1, len(x)))
        np.clip(x.T, self.low[:, None], self.high[:, None], out=columns[:-1])
        first, second, third = self.factors.T
        return columns[first] * columns[second] * columns[third]


def _strength(task: Task, powers: Products) -> np.ndarray:
    """Of every pair and then each power. Matrix products spare us building the pairs."""
    x, y = task.x, task.y[:, None]
    left_over = y - LinearFit.of(x, y, classify=False).predict(x)
    pairs, squares = np.tril_indices(x.shape[1], -1), x * x
    variance = (squares.T @ squares / len(x) - (x.T @ x / len(x)) ** 2)[pairs].clip(0)
    terms = powers.rows(x)
    related = np.append((x.T @ (x * left_over))[pairs], terms @ left_over)
    return np.abs(related) / (np.append(np.sqrt(variance), terms.std(axis=1)) + 1e-6)


@dataclass(frozen=True)
class _Basis:
    curves: list[_Curve]
    products: Products

    def __call__(self, x: np.ndarray) -> np.ndarray:
        curves = [curve.rows(x) for curve in self.curves]
        return np.vstack([np.ones(len(x)), x.T, *curves, self.products.rows(x)]).T


def _smooth(task: Task, curves: list[_Curve], products: Products) -> Expansion:
    sizes = [curve.mixing.shape[1] for curve in curves] + [1] * len(products.factors)
    luck = max(_PRODUCT_HURDLE, 2 * np.log(products.rivals / 4 + 1))
    hurdles = np.array([1.0] * len(curves) + [luck] * len(products.factors))
    every = _Basis(curves, products)
    expanded = task._replace(x=from_blocks(lambda block: every(task.x[block]), len(task.x)))
    coefficients, alive = penalised(expanded, np.array(sizes, dtype=int), hurdles)
    earned = [curve for curve, kept in zip(curves, alive, strict=False) if kept]
    # Each curve takes in its coefficients, so that it is predicted as one column.
    ends = np.cumsum([1 + task.x.shape[1], *(curve.mixing.shape[1] for curve in earned)])
    straight, *bent, crossed = np.split(coefficients, ends)
    fitted = [
        replace(c, mixing=c.mixing @ own[:, None]) for c, own in zip(earned, bent, strict=True)
    ]
    basis = _Basis(fitted, products.only(alive[len(curves) :]))
    return Expansion(basis, np.r_[straight, np.ones(len(fitted)), crossed], task.classify)
