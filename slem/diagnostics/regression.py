"""A quick non-linear regression of several targets on one shared set of terms.

Terms are picked one at a time for whichever target they help, and every target is then fitted on
all of them by least squares. A term that matters to two targets is so removed from both, and what
the fit misses in one must coincide with what it misses in the other to link their residuals.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slem.data.matrices import side_by_side

Array = NDArray[np.float64]
Column = tuple[Array, bool]  # values, and whether they are codes of levels

MOST_ROWS = 5000  # with more, the fit's own small errors would show as dependence
MOST_TERMS = 200
MOST_PRODUCTS = 400
NEGLIGIBLE = 1e-9


def design(columns: Sequence[Column], rows: int) -> Array:
    """Standardised predictors, with an indicator for each level."""
    blocks = [np.empty((rows, 0))]
    for values, discrete in columns:
        levels = np.unique(values)
        if discrete:
            blocks.append(values[:, None] == (levels if len(levels) > 2 else levels[1:]))
        else:
            blocks.append(values[:, None])
    return standardised(side_by_side(blocks))


def standardised(columns: Array) -> Array:
    """Centred and scaled columns, without the constant ones."""
    means = columns.mean(axis=0)
    centred = columns - means
    spreads = np.sqrt(_squares(centred) / len(centred))
    varies = spreads > 1e-12 * np.abs(means)  # more than rounding error
    centred /= np.where(varies, spreads, 1.0)
    return centred if varies.all() else centred[:, varies]


class SharedFit:
    """Residuals of standardised `targets` given `predictors`; `refine` makes the fit more flexible.

    A term enters when its squared z-score for some target passes `entry`. With `weights`, each row
    of the residuals and of the basis is multiplied by the root of its own.
    """

    def __init__(
        self, predictors: Array, targets: Array, entry: float = 7.0, weights: Array | None = None
    ) -> None:
        rows = len(targets)
        self.predictors, self.targets, self.entry = predictors, targets, entry
        weights = np.ones(rows) if weights is None else weights / weights.mean()
        self._roots: Array = np.sqrt(weights)[:, None]
        self.residuals = np.subtract(targets, weights @ targets / rows, order="F")
        self.residuals *= self._roots
        self._basis = np.empty((1 + min(MOST_TERMS, rows // 4), rows))
        self._basis[0] = self._roots[:, 0] * rows**-0.5
        self.terms = 1
        self._picked: list[Array] = []
        # Straight lines go in unasked while there is room: many weak ones add up to a bias.
        roomy = predictors.shape[1] <= len(self._basis) // 2
        self._select([predictors], entry=0.0 if roomy else entry)
        self._select([*_curves(predictors, 7), _products(predictors, predictors)], entry)

    @property
    def basis(self) -> Array:
        """Orthonormal rows spanning the chosen terms."""
        return self._basis[: self.terms]

    def refine(self) -> bool:
        """Try jumps, finer curves (of the fit too), products and waves. True if any helped."""
        before = self.terms
        if not self.predictors.size:
            return False
        explained: Array = self.targets - self.residuals / self._roots
        fitted = standardised(explained.round(9))
        inputs = side_by_side([self.predictors, fitted])
        picked = standardised(np.array(self._picked).T)
        candidates = [
            *_best_jumps(inputs, self.residuals * self._roots),
            *_curves(inputs, 15),
            _products(fitted, inputs),
            _products(picked, picked),
            *_waves(self.predictors, seed=self.terms),
        ]
        # Among so many candidates some would pass the usual bar by chance.
        self._select(candidates, 1.4 * self.entry)
        return self.terms > before

    def _select(self, blocks: list[Array], entry: float) -> None:
        """Forward selection, keeping every candidate's unexplained size up to date."""
        candidates = side_by_side(blocks)
        candidates *= self._roots
        rows, start = len(candidates), self.terms
        whole, known = _squares(candidates), self.basis @ candidates
        size, least = whole - _squares(known), 1e-7 * (whole - known[0] ** 2) + 1e-12 * whole
        overlap, unexplained = candidates.T @ self.residuals, _squares(self.residuals)
        while candidates.size and self.terms < len(self._basis):
            noise = unexplained / (rows - self.terms)
            gain = (overlap**2 / np.maximum(noise, NEGLIGIBLE)).max(axis=1)
            gain = np.where(size > least, gain / np.maximum(size, NEGLIGIBLE), -1.0)
            best = int(np.round(gain, 4).argmax())  # rounding error must not break ties
            if gain[best] < entry:
                break
            term = candidates[:, best]
            self._picked.append(term / self._roots[:, 0])
            direction = term - (self.basis @ term) @ self.basis
            length = np.linalg.norm(direction)
            self._basis[self.terms] = direction / length
            along, explained = self._basis[self.terms] @ candidates, overlap[best] / length
            self.terms += 1
            overlap -= np.outer(along, explained)
            size -= along**2
            unexplained -= explained**2
        if len(new := self.basis[start:]):
            self.residuals -= ((new @ self.residuals).T @ new).T


def _squares(columns: Array) -> Array:
    return np.einsum("ij,ij->j", columns, columns)


def _curves(columns: Array, knots: int) -> list[Array]:
    """Powers, and bends at quantiles, of each column that takes more than two values."""
    blocks = [columns]
    shares = np.r_[0.02, np.arange(1, knots + 1) / (knots + 1), 0.98]
    for column, ordered in zip(columns.T, np.sort(columns, axis=0).T, strict=True):
        if np.count_nonzero(np.diff(ordered)) > 1:
            bends = np.unique(ordered[(shares * len(ordered)).astype(int)])
            square = column * column
            blocks += [np.array([square, square * column]).T, np.abs(column - bends[:, None]).T]
    return blocks


def _products(left: Array, right: Array) -> Array:
    """Pairwise products; the earliest columns win when there are too many."""
    pairs = [
        (i, j) for j in range(right.shape[1]) for i in range(j if left is right else left.shape[1])
    ]
    first, second = np.array(pairs[:MOST_PRODUCTS], dtype=int).reshape(-1, 2).T
    return left[:, first] * right[:, second]


def _waves(columns: Array, seed: int, count: int = 100) -> list[Array]:
    """Sines and cosines of random mixtures of two or three columns: smooth interactions."""
    rng, shape = np.random.default_rng(seed), (columns.shape[1], count)
    mixtures = rng.normal(size=shape) * (rng.random(shape) < 2.5 / shape[0])
    angles = (mixtures.T @ columns.T).T.astype(np.float32)  # whose sines are many times quicker
    return [np.sin(angles), np.cos(angles)]


def _best_jumps(columns: Array, residuals: Array) -> list[Array]:
    """For each column and target, the step that explains most. A fixed grid would just miss it."""
    rows = len(columns)
    below = np.arange(1, rows)
    jumps = []
    for column in columns.T:
        order = np.argsort(column)
        ordered = column[order]
        weight = (np.diff(ordered) > 0) / (below * (rows - below))
        gain = residuals.T.take(order, axis=1).cumsum(axis=1)[:, :-1] ** 2 * weight
        jumps.append((column > np.unique(ordered[gain.argmax(axis=1)])[:, None]).T)
    return jumps
