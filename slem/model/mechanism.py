"""One variable as a function of its inputs and of noise."""

import copy
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from slem.data.table import Table
from slem.data.variables import Variable
from slem.determinism import complete_rows, derive_seed
from slem.errors import SlemError, listing
from slem.learners.linear import LinearFit
from slem.learners.super_learner import SuperLearner

Columns = Callable[[str], np.ndarray]

_LEAST_ROWS = 5
_ROWS_FOR_SPREAD = 40
_SPREAD_FLOOR = 0.1
_ROWS_PER_PRODUCT = 10


@dataclass(frozen=True)
class Options:
    learner_list: Sequence[Any] | None
    k: int
    baseline: bool
    seed: int

    def learner(self, discrete: bool, *purpose: object, unshrink: bool = True) -> SuperLearner:
        return SuperLearner(
            ["LR"] if self.baseline else self.learner_list,
            self.k,
            derive_seed(self.seed, *purpose),
            "classification" if discrete else "regression",
            unshrink,
        )


def design_matrix(inputs: Sequence[Variable], columns: Columns) -> np.ndarray:
    return np.hstack([variable.encode(columns(variable.name)) for variable in inputs])


def usable_rows(child: Variable, inputs: Sequence[Variable], columns: Columns) -> np.ndarray:
    """The rows complete for a model, if they are enough to estimate it."""
    rows = complete_rows([columns(variable.name) for variable in (*inputs, child)])
    terms = sum(max(len(variable.levels) - 1, 1) for variable in inputs)
    needed = max(_LEAST_ROWS, terms + 3)
    if len(rows) < needed:
        raise SlemError(
            f"{child.name!r} has {len(rows)} rows complete for it and "
            f"{listing(variable.name for variable in inputs)}, and needs at least {needed}. "
            "Add rows, fill in missing values, or remove arrows into it."
        )
    return rows


def level_probabilities(model: SuperLearner, fitted: np.ndarray, levels: int) -> np.ndarray:
    """One column per level, with zeros for levels that the fitted rows lack."""
    if fitted.shape[1] == levels:
        return fitted
    probabilities = np.zeros((len(fitted), levels))
    probabilities[:, model.classes_.astype(int)] = fitted
    return probabilities


class Mechanism:
    """`child = mean(inputs) + spread(inputs) * noise`, or one probability per level."""

    def __init__(
        self,
        child: Variable,
        inputs: Sequence[Variable],
        table: Table,
        options: Options,
    ) -> None:
        columns, groups = table.column, table.groups
        self.child, self.inputs = child, tuple(inputs)
        self.seed = derive_seed(options.seed, child.name)
        self.rows = rows = usable_rows(child, inputs, columns)
        self.x = design_matrix(inputs, lambda name: columns(name)[rows])
        self.y = columns(child.name)[rows]
        self.groups = None if groups is None else groups[rows]
        self.ranges = {
            variable.name: (columns(variable.name)[rows].min(), columns(variable.name)[rows].max())
            for variable in inputs
        }
        self.levels_seen = {
            variable.name: set(np.unique(columns(variable.name)[rows]))
            for variable in inputs
            if variable.discrete
        }
        try:
            self.model = options.learner(child.discrete, child.name).fit(
                self.x, self.y, self.groups
            )
        except SlemError as error:
            raise SlemError(f"{child.name!r} could not be fitted. {error}") from error
        self.spread_model: SuperLearner | None = None
        self._drawn: np.ndarray | slice = slice(None)
        # Kept here so that a cached mechanism brings its arrows' labels with it.
        self.arrow_effects: dict[tuple[str, bool], list[dict[str, Any]]] = {}
        if not child.discrete:
            self._learn_noise(options)

    def expect(self, columns: Columns) -> np.ndarray:
        """The mean, or the levels' probabilities; NaN where an input is missing."""
        return self._where_complete(columns, self._expect)

    def spread(self, columns: Columns) -> np.ndarray | float:
        return self._where_complete(columns, self._spread) if self.spread_model else 1.0

    def held_out(self) -> np.ndarray:
        """Like `expect`, for the fitted rows, each from models that never saw it."""
        return self._by_level(self.model.oof_predictions_)

    def own_noise(self, columns: Columns) -> np.ndarray:
        """Each fitted row's out-of-fold noise, found by its values; NaN for any other row.

        A model has partly memorised the rows it was fitted to, so their plain residuals would be
        too small.
        """
        keys = _row_keys(design_matrix(self.inputs, columns), columns(self.child.name))
        known = self._noise
        place = known.keys.searchsorted(keys).clip(max=len(known.keys) - 1)
        return np.where(known.keys[place] == keys, known.by_key[place], np.nan)

    def noise_at(self, quantiles: np.ndarray) -> np.ndarray:
        pool = self._noise.pool
        return pool[(quantiles * len(pool)).astype(int)]

    def require_support(self, name: str, codes: Sequence[float] = ()) -> None:
        """Refuse to set an input to values whose effect the fitted rows cannot show."""
        if name not in self.ranges:
            return
        variable = next(variable for variable in self.inputs if variable.name == name)
        unseen = [c for c in codes if variable.discrete and c not in self.levels_seen[name]]
        if self.ranges[name][0] == self.ranges[name][1]:
            problem = "is constant"
        elif unseen:
            problem = f"is never {variable.levels[int(unseen[0])]!r}"
        else:
            return
        raise SlemError(
            f"{name!r} {problem} in the rows complete for {self.child.name!r}, so the data cannot "
            "show what setting it would do. Fit on rows where it varies."
        )

    def resampled(self, counts: np.ndarray, seed: int) -> "Mechanism":
        """A quick refit in which each row of the data appears `counts` times."""
        rows = np.repeat(np.arange(len(self.rows)), counts[self.rows])
        if len(rows) < 2:
            rows = np.arange(len(self.rows))
        twin = self._with_model(self.model.resampled(rows, seed))
        twin._drawn = rows
        if self.spread_model:
            twin.spread_model = self.spread_model.resampled(rows, seed)
        return twin

    def moderated(self, by: str, causes: Collection[str]) -> "Mechanism":
        """The same fit, with no shrinkage of how `by` interacts with each of `causes`."""
        owners = [v.name for v in self.inputs for _ in range(v.encode(np.zeros(1)).shape[1])]
        products = tuple(
            (i, j)
            for i, first in enumerate(owners)
            for j, second in enumerate(owners)
            if first == by != second and second in causes
        )
        affordable = 0 < len(products) < len(self.rows) / _ROWS_PER_PRODUCT
        return self._with_model(self.model.with_products(products)) if affordable else self

    def _with_model(self, model: SuperLearner) -> "Mechanism":
        twin = copy.copy(self)
        twin.model = model
        twin.__dict__.pop("_noise", None)
        return twin

    def _expect(self, x: np.ndarray) -> np.ndarray:
        return self._by_level(self.model.expectation(x))

    def _by_level(self, fitted: np.ndarray) -> np.ndarray:
        if not self.child.discrete:
            return fitted
        return level_probabilities(self.model, fitted, len(self.child.levels))

    def _spread(self, x: np.ndarray) -> np.ndarray:
        assert self.spread_model
        return np.maximum(self.spread_model.expectation(x), self._floor)

    def _where_complete(
        self, columns: Columns, function: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        x = design_matrix(self.inputs, columns)
        missing = np.isnan(np.column_stack([columns(v.name) for v in self.inputs])).any(axis=1)
        x[missing] = self.x[0]
        values = function(x if len(x) else self.x[:1])[: len(x)]
        values[missing] = np.nan
        return values

    def _learn_noise(self, options: Options) -> None:
        residuals = self.y - self.model.oof_predictions_
        scaled = (self.x - self.x.mean(axis=0)) / (self.x.std(axis=0) + 1e-300)
        residuals -= LinearFit.of(scaled, residuals[:, None], False).predict(scaled)[:, 0]
        # Stored with the fit added, so that a refit's residuals are just as much out of fold.
        self._honest_y = residuals + self.model.expectation(self.x)
        size = np.abs(residuals)
        self._floor = _SPREAD_FLOOR * size.mean()
        noisy = size.mean() > 1e-6 * self.child.sd > 0
        if noisy and not options.baseline and len(size) >= _ROWS_FOR_SPREAD:
            model = SuperLearner(["LR", "splines"], 3, self.seed, "regression")
            model.fit(self.x, size, self.groups)
            gain = (size - size.mean()) ** 2 - (size - model.oof_predictions_) ** 2
            if gain.mean() > 0.5 * gain.std() / np.sqrt(len(gain)):
                self.spread_model = model

    @cached_property
    def _noise(self) -> "_Noise":
        noise = self._honest_y - self.model.expectation(self.x)
        if self.spread_model:
            spread = self._spread(self.x)
            # Where the variable barely varies, a residual says nothing of the noise's shape.
            noise = np.where(spread > self._floor, noise / spread, np.nan)
        pool = noise[self._drawn][~np.isnan(noise[self._drawn])]
        centre = pool.mean() if len(pool) else 0.0
        keys, place = np.unique(_row_keys(self.x, self.y), return_inverse=True)
        by_key = np.bincount(place, noise - centre) / np.bincount(place)
        return _Noise(np.sort(pool - centre) if len(pool) else np.zeros(1), keys, by_key)


class _Noise(NamedTuple):
    pool: np.ndarray
    keys: np.ndarray
    by_key: np.ndarray


def _row_keys(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A 64-bit fingerprint of each row's values."""
    keys = np.zeros(len(y), dtype=np.uint64)
    for column in (y, *x.T):
        keys = (keys ^ (column + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys
