"""A regression within a basis, and the weights that balance that basis."""

import copy
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from slem.data.matrices import in_blocks
from slem.errors import SlemError
from slem.estimators.basis import Basis
from slem.estimators.sample import Sample
from slem.learners.linear import whitening
from slem.model.mechanism import Columns
from slem.questions.question import Question


class Link(NamedTuple):
    """From a linear score to a mean; the score to start from; how steeply the mean rises."""

    mean: Callable[[np.ndarray], np.ndarray]
    start: Callable[[float], float]
    steepness: Callable[[np.ndarray], np.ndarray]
    least_steepness: float


LOGIT = Link(expit, lambda mean: 0.0, lambda mean: mean * (1 - mean), 1e-4)
LOG = Link(np.exp, lambda mean: np.log(mean or 1), lambda mean: mean, 0.0)


def link_for(question: Question) -> Link | None:
    """Logistic regression suits an outcome with levels, and Poisson regression a ratio of means."""
    if question.code is not None:
        return LOGIT
    return LOG if question.scale == "ratio" else None


class Projection:
    """Least squares, or logistic or Poisson regression, of `response` in the entries `seen`."""

    def __init__(
        self,
        basis: Basis,
        sample: Sample,
        seen: np.ndarray,
        response: np.ndarray,
        link: Link | None,
    ) -> None:
        self._basis, self._link, self._seen, self._sample = basis, link, seen, sample
        design, counts = basis(sample.column, np.arange(len(sample))), sample.weights * seen
        if link:
            self._coefficients = likeliest(link, design, response, counts)
        self._counts = counts * self._steepness(design)
        # In these coordinates the design's weighted columns are orthonormal.
        self._whiten = whitening(design * np.sqrt(self._counts * len(design))[:, None])
        self._design = design @ self._whiten
        if counts.sum() < self._design.shape[1] + 1:
            raise SlemError(
                f"Only {counts.sum():.0f} rows bear on this question, which is too few for what it "
                "adjusts for. Ask about more rows, or fewer variables."
            )
        leverage = np.einsum("ij,ij->i", self._design, self._design)
        leverage *= self._steepness(design) * sample.row_weights
        of_row = np.bincount(sample.rows, sample.portions * leverage)[sample.rows]
        # A fit is drawn towards each row by its leverage (HC2). A filling that lies far out has
        # hardly drawn it, and its miss is larger than a fit to that filling alone would leave.
        self._kept = np.sqrt(np.maximum(1 - of_row, 0.01) * np.maximum(1 + leverage - of_row, 0.01))
        self._leave(response - (self._mean(design) if link else self._least_squares(response)))

    def of_another(self, response: np.ndarray) -> "Projection":
        """Least squares of another response, which shares the large matrix."""
        twin = copy.copy(self)
        twin._leave(response - twin._least_squares(response))
        return twin

    def predict(self, columns: Columns, entries: np.ndarray) -> np.ndarray:
        whole = cache(columns)

        def of_block(block: slice) -> np.ndarray:
            return self._mean(self._basis(lambda name: whole(name)[block], entries[block]))

        return np.concatenate([of_block(block) for block in in_blocks(len(entries))])

    def slopes(self, columns: Columns, entries: np.ndarray) -> np.ndarray:
        """How each entry's prediction moves with each coefficient."""
        design = self._basis(columns, entries)
        return design * self._steepness(design)[:, None] if self._link else design

    def balanced(self, start: np.ndarray, goal: np.ndarray) -> np.ndarray:
        """The weights nearest to `start` under which the sum of the `slopes` is `goal`."""
        missed = self._whiten.T @ goal - self._design.T @ (self._counts[:, None] * start)
        weights = self._design @ missed
        weights += start
        weights[~self._seen] = 0
        return weights

    def _least_squares(self, response: np.ndarray) -> np.ndarray:
        along = self._design.T @ (self._counts * response)
        self._coefficients = self._whiten @ along
        return self._design @ along

    def _leave(self, residuals: np.ndarray) -> None:
        self.residuals = self._seen * residuals
        self.true_residuals = self.residuals / self._kept
        if self._sample.model.table.groups is not None:
            self.true_residuals += self._lost_by_groups()

    def _lost_by_groups(self) -> np.ndarray:
        """The fit is also drawn towards each group as a whole, which shrinks its mean residual."""
        units, counts = self._sample.units, self._sample.weights * self._seen
        columns = counts, counts * self.residuals, counts * self.true_residuals, self._counts
        rows, left, restored, mass = (np.bincount(units, column) for column in columns)
        pull = sum(np.bincount(units, self._counts * column) ** 2 for column in self._design.T)
        # `Estimates` restores the share of one group in so many.
        kept = (1 - pull / (mass + 1e-300)) / (1 - 1 / max(len(rows), 2))
        lost = left / np.sqrt(np.maximum(kept, 0.05)) - restored
        return self._seen * (lost / (rows + 1e-300))[units]

    def _mean(self, design: np.ndarray) -> np.ndarray:
        score = design @ self._coefficients
        return self._link.mean(score) if self._link else score

    def _steepness(self, design: np.ndarray) -> np.ndarray:
        if not self._link:
            return np.ones(len(design))
        return np.maximum(self._link.steepness(self._mean(design)), self._link.least_steepness)


def likeliest(
    link: Link, design: np.ndarray, response: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Newton's method. Where a class is separated, it stops at chances that are all but 0 or 1."""
    whiten = whitening(design)
    even = design @ whiten
    coefficients = even.mean(axis=0) * link.start(np.average(response, weights=counts))
    ridge = 1e-6 * link.steepness(link.mean(even @ coefficients)).mean() * np.eye(len(coefficients))
    for _ in range(15):
        mean = link.mean(even @ coefficients)
        curvature = (even.T * (counts * link.steepness(mean))) @ even + ridge
        step = np.linalg.solve(curvature, even.T @ (counts * (response - mean)))
        coefficients += step / (1 if link is LOGIT else max(np.abs(even @ step).max() / 3, 1))
        if np.abs(step).max() < 1e-9:
            break
    return whiten @ coefficients
