"""Drawing resamples, and turning a simulated quantity into an estimate with an interval."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from slem.determinism import derive_seed, one_blas_thread
from slem.errors import SlemError, require_count
from slem.estimation.influence import margin
from slem.learning.model import Model, Resampled
from slem.learning.population import Population
from slem.learning.stacking import numbered_by_appearance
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
        self.rows, self.note = self.resampler.rows, ""
        if len(self.rows) > most_rows:
            self.note = f"Averaged over a sample of {most_rows:,} of the {len(self.rows):,} rows."
            random = np.random.default_rng(model.options.seed)
            self.rows = self.rows[np.sort(random.choice(len(self.rows), most_rows, replace=False))]
        self.crowd = Crowd(model, model.population.take(self.rows), np.ones(len(self.rows)))

    def half_widths(self, quantity: Callable[[Crowd], np.ndarray], size: int) -> np.ndarray:
        """Half the width of each value's 95% interval; NaN with no replicates."""
        if not self.replicates:
            return np.full(size, np.nan)
        numbers = tracked(range(self.replicates), self.replicates, "Bootstrap")
        with one_blas_thread():
            values = pd.DataFrame([quantity(self._resampled(number)) for number in numbers])
        return margin(min(self.replicates, self.resampler.units) - 1) * values.std().to_numpy()

    def _resampled(self, number: int) -> Crowd:
        counts = self.resampler.counts(number)
        drawn = np.flatnonzero(counts[self.rows])
        model = Resampled(self.crowd.model, counts, number)
        return Crowd(model, self.crowd.population.take(drawn), counts[self.rows[drawn]])


def interval_table(estimates: np.ndarray, half_widths: np.ndarray) -> pd.DataFrame:
    low, high = estimates - half_widths, estimates + half_widths
    return pd.DataFrame({"estimate": estimates, "ci_low": low, "ci_high": high})
