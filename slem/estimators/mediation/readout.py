"""Where each part of an effect is read: over everyone, or at values of a moderator."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.estimators.basis import Shape, knots_for, shape_of
from slem.estimators.comparison import compared, on_scale
from slem.estimators.sample import Sample
from slem.estimators.scores import Scores
from slem.inference.estimates import Estimates
from slem.learners.linear import with_intercept
from slem.questions.question import Question

_SMALL_STEP = 0.01  # in standard deviations


class Readout:
    """The average. A part has a value at each point, and each of `rows` weighs the points.

    The first `shown` rows each take one point. Any others are the indexes.
    """

    rows, shown = np.eye(1), 1
    target: np.ndarray | None = None
    curves: Mapping[str, Shape] = {}

    def read(self, scores: Scores) -> Estimates:
        return scores.mean()

    def compared(self, question: Question, control: Scores, treated: Scores) -> Estimates:
        return compared(question, control, treated)


class AtValues(Readout):
    """The scores' regression on a moderator, read at `codes`.

    The index is each later level against the first, or the slope of a line through the scores.
    A `degree` asks for a polynomial, which is exact for a product of so many lines.
    """

    def __init__(
        self, sample: Sample, by: Variable, codes: np.ndarray | None, degree: int | None
    ) -> None:
        values, self.by = sample.column(by.name), by
        if not by.discrete and not np.ptp(values):
            raise SlemError(f"{by.name!r} has one value in these rows, so it can moderate nothing.")
        mean, sd = _moments(sample, values)
        if codes is None and by.discrete:
            codes = np.unique(values)
        elif codes is None:
            codes = np.unique(np.clip([mean - sd, mean, mean + sd], values.min(), values.max()))
        self.codes, self.shown = codes, len(codes)
        shape = shape_of(by, values, 2 if degree else knots_of_a_part(sample))
        self.curves = {by.name: shape}
        self._shape = partial(_powers, shape, degree) if degree and not by.discrete else shape
        self.target = with_intercept(self._shape(values))
        if by.discrete:
            self.rows = np.eye(self.shown)
            self.rows = np.vstack([self.rows, self.rows[1:] - self.rows[0]])
        else:  # two more points, close to the mean, are read from the line
            step, each = _SMALL_STEP * sd, np.eye(self.shown + 2)
            self._near_mean = np.array([mean - step, mean + step])
            self.rows = np.vstack([each[:-2], (each[-1] - each[-2]) / (2 * step)])

    @property
    def values(self) -> list[Any]:
        """The moderator's value in each row. An index has the level that it compares, if any."""
        if not self.by.discrete:
            return [*self.codes, np.nan]
        return [self.by.levels[int(code)] for code in (*self.codes, *self.codes[1:])]

    def read(self, scores: Scores) -> Estimates:
        curve = scores.regressed_on_target().combined(with_intercept(self._shape(self.codes)))
        if self.by.discrete:
            return curve
        line = scores.of_first_targets(2).regressed_on_target()
        ends = line.combined(with_intercept(self._shape(self._near_mean)[:, :1]))
        return Estimates.joined({"curve": curve, "line": ends})

    def compared(self, question: Question, control: Scores, treated: Scores) -> Estimates:
        if question.scale == "difference":
            return self.read(treated - control)
        return on_scale(question, self.read(control), self.read(treated))


def knots_of_a_part(sample: Sample) -> int:
    """Rows say less about a part of an effect than about the whole. Three allow one bend."""
    return max(knots_for(sample.weights.sum()) - 1, 3)


def _moments(sample: Sample, values: np.ndarray) -> tuple[float, float]:
    mean, rows = np.average(values, weights=sample.weights), len(np.unique(sample.rows))
    variance = np.average((values - mean) ** 2, weights=sample.weights)
    return mean, np.sqrt(variance * rows / max(rows - 1, 1))


def _powers(line: Shape, degree: int, values: np.ndarray) -> np.ndarray:
    return line(values) ** np.arange(1, degree + 1)
