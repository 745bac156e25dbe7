"""A doubly robust estimate taken apart, in a study small enough for its models to be drawn.

It is the textbook's augmented weighting, with a model of the outcome in each arm and a model of
who is treated. `DAGLearner.effect` rests on the same idea, and refines it in ways that no plot
could show.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.learners.super_learner import SuperLearner
from slem.worlds.truth import Truth

NEAREST = "nearest row"  # it learns the sample by heart, which shows what cross-validation is for
CANDIDATES = ("LR", "poly", "RF", NEAREST)
_LEAST_CHANCE = 0.01
_FEWEST_IN_ARM = 10
_SLICES = 56


@dataclass(frozen=True, eq=False)
class Target:
    """What one model predicts from the confounder, `x`. It learns from the `rows` that are True.

    `arm` is the treatment's level, or None for the model of the treatment itself.
    """

    x: np.ndarray
    y: np.ndarray
    rows: np.ndarray
    arm: Any = None

    def fit(self, candidates: Sequence[str]) -> "Fit":
        classify = self.arm is None
        nearest = (KNeighborsClassifier if classify else KNeighborsRegressor)(n_neighbors=1)
        listed = [(name, nearest) if name == NEAREST else name for name in candidates]
        learner = SuperLearner(listed, task="classification" if classify else "regression")
        return Fit(self, learner.fit(self.x[self.rows, None], self.y[self.rows]))


@dataclass(frozen=True, eq=False)
class Fit:
    target: Target
    learner: SuperLearner

    def at(self, x: np.ndarray) -> np.ndarray:
        return _one_column(self.learner.expectation(x[:, None]))

    def unseen(self) -> np.ndarray:
        """For every row, a prediction from a fit that never saw it."""
        predicted = self.at(self.target.x)
        predicted[self.target.rows] = _one_column(self.learner.oof_predictions_)
        return predicted

    def scores(self) -> tuple[float, float]:
        """The share of its rows' variance that it explains: having seen them, and not."""
        y, rows = self.target.y, self.target.rows
        seen, unseen = (r2_score(y[rows], p[rows]) for p in (self.at(self.target.x), self.unseen()))
        return seen, unseen


class Effects(NamedTuple):
    unadjusted: float
    by_outcome: float
    by_weighting: float
    doubly_robust: float


@dataclass(frozen=True, eq=False)
class TwoModels:
    """The `targets` are the outcome among the untreated and the treated, and then the treatment."""

    treatment: Variable
    outcome: Variable
    confounder: Variable
    targets: tuple[Target, Target, Target]

    @classmethod
    def of(
        cls, data: pd.DataFrame, treatment: Variable, outcome: Variable, given: Sequence[Variable]
    ) -> "TwoModels":
        two_arms = treatment.discrete and len(treatment.levels) == 2
        if not two_arms or outcome.discrete or len(given) != 1 or given[0].discrete:
            raise SlemError(
                "The models can be drawn only for a treatment with two levels, an outcome that "
                "is a number, and one number to adjust for."
            )
        a, y, x = (variable.read(data) for variable in (treatment, outcome, *given))
        if np.isnan([a, y, x]).any():
            raise SlemError("The models can be drawn only when no value is missing.")
        arms = [Target(x, y, a == code, level) for code, level in enumerate(treatment.levels)]
        if min(arm.rows.sum() for arm in arms) < _FEWEST_IN_ARM:
            raise SlemError(f"Each group needs {_FEWEST_IN_ARM} rows. Draw a larger sample.")
        who = Target(x, a, np.ones(len(a), bool))
        return cls(treatment, outcome, given[0], (arms[0], arms[1], who))

    def true_curve(self, target: Target, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
        """What the model is after: the world's means in thin slices of the confounder."""
        as_observed = target.arm is None
        world = truth.simulate({} if as_observed else {self.treatment.name: target.arm})
        x = self.confounder.read(world)
        y = (self.treatment if as_observed else self.outcome).read(world)
        slices = pd.qcut(x, _SLICES, labels=False, duplicates="drop")
        means = pd.DataFrame({"x": x, "y": y}).groupby(slices).mean()
        return means["x"].to_numpy(), means["y"].to_numpy()


def effects(untreated: Fit, treated: Fit, who: Fit) -> Effects:
    """The average effect from neither model, from each alone, and from both."""
    chance = who.unseen().clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return Effects(*map(float, _means(treated, chance) - _means(untreated, 1 - chance)))


def _means(arm: Fit, chance: np.ndarray) -> np.ndarray:
    """The mean outcome if everybody were in this arm, in the four ways."""
    y, rows, predicted = arm.target.y, arm.target.rows, arm.unseen()
    weights = rows / chance
    corrected = predicted.mean() + np.average(y - predicted, weights=weights)
    return np.array([y[rows].mean(), predicted.mean(), np.average(y, weights=weights), corrected])


def _one_column(expected: np.ndarray) -> np.ndarray:
    """Means as they are, and of two classes' chances the second."""
    return expected if expected.ndim == 1 else expected[:, 1]
