"""Drawing resamples, and turning a simulated quantity into an estimate with an interval."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from slem.data.table import Table
from slem.determinism import derive_seed, one_blas_thread
from slem.errors import SlemError, require_count
from slem.inference.estimates import Estimates
from slem.inference.resampling import Resampler
from slem.model.mechanism import Mechanism
from slem.model.model import Derived, Model
from slem.progress import tracked


@dataclass(frozen=True)
class Averaging:
    """A model, and the weighted rows that its predictions are averaged over."""

    model: Model
    table: Table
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
        self.replicates, self.resampler = replicates, Resampler(model.table, model.options.seed)
        everyone = self.resampler.rows
        self.rows, self.note = _sample(everyone, most_rows, model.options.seed), ""
        if len(self.rows) < len(everyone):
            self.note = f"Averaged over a sample of {most_rows:,} of the {len(everyone):,} rows."
        self.averaging = Averaging(model, model.table.take(self.rows), np.ones(len(self.rows)))

    def replicated(
        self, quantity: Callable[[Averaging], np.ndarray], size: int, most_rows: int | None = None
    ) -> np.ndarray:
        """A row of values for each replicate.

        To save time, replicates may average over only `most_rows`. Their weights are then damped,
        so that they vary as much as an average over all the rows would.
        """
        if not self.replicates:
            return np.empty((0, size))
        model = self.averaging.model
        rows = _sample(self.rows, most_rows or len(self.rows), model.options.seed)
        table, damping = model.table.take(rows), np.sqrt(len(rows) / len(self.rows))
        values = []
        with one_blas_thread():
            for number in tracked(range(self.replicates), self.replicates, "Bootstrap"):
                counts = self.resampler.counts(number)
                weights = 1 + (counts[rows] - 1) * damping
                values.append(
                    quantity(
                        Averaging(Derived(model, partial(_refit, counts, number)), table, weights)
                    )
                )
        return np.array(values)

    def tabulate(self, values: np.ndarray, replicates: np.ndarray) -> pd.DataFrame:
        table, units = self.averaging.model.table, self.resampler.units
        return (
            Estimates.of_replicates(values, table, replicates, units).to_frame().drop(columns="se")
        )


def _refit(counts: np.ndarray, number: int, mechanism: Mechanism) -> Mechanism:
    return mechanism.resampled(counts, derive_seed(mechanism.seed, number))


def _sample(rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), most, replace=False))]
