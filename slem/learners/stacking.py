"""Cross-validating candidates and combining them with convex weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from sklearn import config_context

from slem.errors import SlemError
from slem.learners.candidates import Candidate
from slem.learners.linear import LinearFit
from slem.learners.smoothers import Predictor
from slem.progress import checkpoint

_LEAST_WEIGHT = 0.02
_ROWS_TO_JUDGE = 150
_BLOCK = 8192


@dataclass(frozen=True)
class Blend:
    """Fitted candidates, their weights, and an optional linear fit to what they leave over."""

    members: tuple[tuple[float, Predictor], ...]
    correction: LinearFit | None = None

    def predict(self, x: np.ndarray) -> np.ndarray:
        if len(x) > _BLOCK:
            return np.vstack([self.predict(x[at : at + _BLOCK]) for at in range(0, len(x), _BLOCK)])
        mixed = np.sum([weight * member(x) for weight, member in self.members], axis=0)
        return self.correction.predict(x, mixed) if self.correction else mixed

    def unshrunk(self, x: np.ndarray, y: np.ndarray, counts: np.ndarray, classify: bool) -> "Blend":
        """Give back the linear effects that penalised and tree learners shrink."""
        return Blend(self.members, LinearFit.steady(x, y, classify, self.predict(x), counts))


def convex_weights(residuals: np.ndarray) -> np.ndarray:
    """The weights, non-negative and summing to one, with the least squared error."""
    scaled = residuals / (np.sqrt((residuals**2).sum(axis=0).min()) + 1e-12)
    system = np.vstack([np.linalg.qr(scaled, mode="r"), np.ones(residuals.shape[1])])
    target = np.append(np.zeros(len(system) - 1), 1.0)
    weights = nnls(system, target, maxiter=100 * residuals.shape[1])[0]
    return weights / weights.sum()


def best_weights(residuals: dict[str, np.ndarray]) -> dict[str, float]:
    """Each useful candidate's weight. A tiny weight is not worth a learner's time."""
    names, table = list(residuals), np.column_stack([miss.ravel() for miss in residuals.values()])
    weights = convex_weights(table)
    kept = np.flatnonzero(weights >= min(_LEAST_WEIGHT, weights.max())).tolist()
    weights = convex_weights(table[:, kept])
    return {names[i]: float(weight) for i, weight in zip(kept, weights, strict=True) if weight}


def assign_folds(y: np.ndarray, k: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """A fold for each row, balanced on the target, with each group kept whole."""
    random = np.random.default_rng(seed)
    level = y[:, 0] if y.shape[1] == 1 else y.argmax(axis=1)
    unit = np.arange(len(y)) if groups is None else numbered_by_appearance(groups)
    units = unit.max() + 1
    k = min(k, units)
    level = np.bincount(unit, level) / np.bincount(unit)
    order = np.lexsort([random.random(units), level.round(6)])
    dealt = random.permuted(np.tile(np.arange(k), (units // k + 1, 1)), axis=1).ravel()
    fold = np.empty(units, dtype=int)
    fold[order] = dealt[:units]
    return fold[unit]


def numbered_by_appearance(labels: np.ndarray) -> np.ndarray:
    _, first, place = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[place]


class Stack:
    """The cross-validation of several candidates on one standardised table."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        x: np.ndarray,
        y: np.ndarray,
        counts: np.ndarray,
        classify: bool,
        seed: int,
        folds: np.ndarray,
    ) -> None:
        self.candidates = {candidate.name: candidate for candidate in candidates}
        self.x, self.y, self.classify, self.seed, self.folds = x, y, classify, seed, folds
        self.counts = counts
        self.held_out = {name: np.full(y.shape, np.nan) for name in self.candidates}
        self.members: dict[str, list[Predictor]] = {name: [] for name in self.candidates}
        self.errors: dict[str, float] = {}
        self.failed: dict[str, str] = {}
        self.stopped: list[str] = []

    def cross_validate(self, stop_early: bool) -> None:
        """Fill in the held-out predictions, and each fold's fitted candidates."""
        for fold in range(self.folds.max() + 1):
            inside, seen = self.folds == fold, self.folds <= fold
            members = self._fit_each(list(self.held_out), ~inside, inside, self.seed + fold + 1)
            for name, (member, predictions) in members.items():
                self.held_out[name][inside] = predictions
                self.members[name].append(member)
                self.errors[name] = self.error(self.held_out[name], seen)
            if stop_early and not seen.all():
                self._stop_hopeless(seen)

    def weights(self, rows: np.ndarray | slice) -> dict[str, float]:
        return best_weights({n: self.misses(fit, rows) for n, fit in self.held_out.items()})

    def misses(self, predictions: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        """Residuals, scaled so that their squares carry the rows' weights."""
        return (predictions[rows] - self.y[rows]) * np.sqrt(self.counts[rows, None])

    def error(self, predictions: np.ndarray, rows: np.ndarray | slice) -> float:
        return float(self._losses(predictions, rows).sum() / self.counts[rows].sum())

    def keep_members(self, weights: dict[str, float]) -> None:
        """Forget the fold models of costly candidates that have no weight."""
        names = [name for name in self.held_out if name in weights or self.candidates[name].cheap]
        self.members = {name: self.members[name] for name in names}

    def fold_blends(self, weights: dict[str, float]) -> list[Blend]:
        return [
            Blend(tuple((weights[name], self.members[name][fold]) for name in weights))
            for fold in range(self.folds.max() + 1)
        ]

    def refit(self) -> tuple[dict[str, float], Blend]:
        """Weigh the candidates, and fit those with weight to all the rows."""
        while True:
            weights = self.weights(slice(None))
            members = self._fit_each(list(weights), slice(None), slice(0, 200), self.seed)
            if len(members) == len(weights):
                return weights, Blend(tuple((weights[n], members[n][0]) for n in weights))

    def mix(self, weights: dict[str, float]) -> np.ndarray:
        return np.sum([weight * self.held_out[name] for name, weight in weights.items()], axis=0)

    def _fit_each(
        self, names: list[str], train: np.ndarray | slice, test: np.ndarray | slice, seed: int
    ) -> dict[str, tuple[Predictor, np.ndarray]]:
        # Rounding removes the last-digit differences between one unit and another, which
        # trees and networks would amplify.
        x, y = self.x[train].round(7), self.y[train].round(7)
        members = {}
        for name in names:
            checkpoint()
            try:
                with config_context(assume_finite=True, skip_parameter_validation=True):
                    member = self.candidates[name].fit(
                        x, y, self.counts[train], self.classify, seed % 2**32
                    )
                    predictions = Blend(((1.0, member),)).predict(self.x[test])
                if not np.isfinite(predictions).all():
                    raise ValueError("it predicted NaN or infinity")
                members[name] = member, predictions.reshape(self.y[test].shape)
            except Exception as error:  # a user's estimator may raise anything
                self.failed[name] = f"{type(error).__name__}: {error}"
                self.errors.pop(name, None)
                del self.held_out[name]
        if not self.held_out:
            reasons = "; ".join(f"{name} ({why})" for name, why in self.failed.items())
            raise SlemError(f"Every learner failed: {reasons}. Add another, such as 'LR'.")
        return members

    def _losses(self, predictions: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        return (self.misses(predictions, rows) ** 2).sum(axis=1)

    def _stop_hopeless(self, seen: np.ndarray) -> None:
        """Skip the remaining folds of costly learners that add nothing to the blend.

        The fewer rows have been held out so far, the more clearly a learner must trail.
        """
        costly = [name for name in self.held_out if not self.candidates[name].cheap]
        enough = min(_ROWS_TO_JUDGE, max(len(seen) / 2, _ROWS_TO_JUDGE / 3))
        if not costly or seen.sum() < enough / 2:
            return
        saturated = self._lines_suffice()
        weights = {"LR": 1.0} if saturated else self.weights(seen)
        best = self._losses(self.mix(weights), seen)
        for name in costly:
            gap = self._losses(self.held_out[name], seen) - best
            trails = gap.mean() > 2 * gap.std() / np.sqrt(len(gap))
            if name not in weights and (trails or len(gap) >= enough or saturated):
                self.stopped.append(name)
                del self.held_out[name]

    def _lines_suffice(self) -> bool:
        """Whether the input is one category, whose every level a linear fit already gets right."""
        raised = self.x == self.x.max(axis=0)
        two_valued = (raised | (self.x == self.x.min(axis=0))).all()
        return "LR" in self.held_out and two_valued and (raised.sum(axis=1) <= 1).all()
