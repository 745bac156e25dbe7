"""Drawing resamples, and turning a simulated quantity into an estimate with an interval."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from slem.data.population import Population
from slem.determinism import derive_seed, one_blas_thread
from slem.errors import SlemError, require_count
from slem.inference.influence import margin
from slem.learners.stacking import numbered_by_appearance
from slem.model.mechanism import Mechanism
from slem.model.model import Derived, Model
from slem.progress import tracked


class Resampler:
    """Draws rows with replacement, or whole groups if the model has them."""

    def __init__(self, model: Model) -> None:
        self.rows = model.population.in_canonical_order()
        self.unit = np.arange(len(self.rows))
        if model.groups is not None:
            self.unit = numbered_by_appearance(model.groups[self.rows])
        self.units = int(self.unit.max()) + 1
        self._size, self._seed = model.population.size, model.options.seed

    def counts(self, *labels: object, units: int | None = None) -> np.ndarray:
        """How many times each row of the data appears in one resample."""
        random = np.random.default_rng(derive_seed(self._seed, "resample", *labels))
        drawn = random.integers(self.units, size=units or self.units)
        counts = np.zeros(self._size, dtype=int)
        counts[self.rows] = np.bincount(drawn, minlength=self.units)[self.unit]
        return counts


@dataclass(frozen=True)
class Crowd:
    """A model, and the weighted rows that its predictions are averaged over."""

    model: Model
    population: Population
    weights: np.ndarray

    def mean(self, values: np.ndarray, inside: np.ndarray | bool = True) -> float:
        known = ~np.isnan(values) & inside
        total = self.weights[known].sum()
        return float(values[known] @ self.weights[known] / total) if total else np.nan


class Bootstrap:
    """Intervals for simulated quantities, from quick refits of the mechanisms that they use."""

    def __init__(self, model: Model, replicates: int, most_rows: int) -> None:
        require_count("replicates", replicates, 0)
        if replicates == 1:
            raise SlemError("One replicate has no spread. Use 0 for no intervals, or many more.")
        self.replicates, self.resampler = replicates, Resampler(model)
        everyone = self.resampler.rows
        self.rows, self.note = _sample(everyone, most_rows, model.options.seed), ""
        if len(self.rows) < len(everyone):
            self.note = f"Averaged over a sample of {most_rows:,} of the {len(everyone):,} rows."
        self.crowd = Crowd(model, model.population.take(self.rows), np.ones(len(self.rows)))

    def half_widths(
        self, quantity: Callable[[Crowd], np.ndarray], size: int, most_rows: int | None = None
    ) -> np.ndarray:
        """Half the width of each value's 95% interval; NaN with no replicates.

        To save time, replicates may average over only `most_rows`. Their weights are then damped,
        so that they vary as much as an average over all the rows would.
        """
        if not self.replicates:
            return np.full(size, np.nan)
        model = self.crowd.model
        rows = _sample(self.rows, most_rows or len(self.rows), model.options.seed)
        population, damping = model.population.take(rows), np.sqrt(len(rows) / len(self.rows))
        values = []
        with one_blas_thread():
            for number in tracked(range(self.replicates), self.replicates, "Bootstrap"):
                counts = self.resampler.counts(number)
                weights = 1 + (counts[rows] - 1) * damping
                values.append(
                    quantity(
                        Crowd(Derived(model, partial(_refit, counts, number)), population, weights)
                    )
                )
        spread = pd.DataFrame(values).std().to_numpy()
        return margin(min(self.replicates, self.resampler.units) - 1) * spread


def _refit(counts: np.ndarray, number: int, mechanism: Mechanism) -> Mechanism:
    return mechanism.resampled(counts, derive_seed(mechanism.seed, number))


def _sample(rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), most, replace=False))]


def interval_table(estimates: np.ndarray, half_widths: np.ndarray) -> pd.DataFrame:
    low, high = estimates - half_widths, estimates + half_widths
    return pd.DataFrame({"estimate": estimates, "ci_low": low, "ci_high": high})
