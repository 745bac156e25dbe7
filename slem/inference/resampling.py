"""Drawing resamples."""

import numpy as np
import pandas as pd

from slem.data.table import Table
from slem.determinism import derive_seed


class Resampler:
    """Draws rows with replacement, or whole groups if the table has them."""

    def __init__(self, table: Table, seed: int) -> None:
        self.rows = table.in_canonical_order(table.variables)
        self._unit = table.units(self.rows)
        self.units = int(self._unit.max()) + 1
        self._table, self._seed = table, seed

    def draw(self, *labels: object, units: int) -> Table:
        """One resample of so many `units`. With strata, their sizes decide instead."""
        table, random = (
            self._table,
            np.random.default_rng(derive_seed(self._seed, "resample", *labels)),
        )
        if table.strata is None:
            drawn, scale = random.integers(self.units, size=units), np.ones(self.units)
        else:
            drawn, scale = self._within_strata(table.strata, random)
        places = np.arange(len(self.rows)).repeat(
            np.bincount(drawn, minlength=self.units)[self._unit]
        )
        rows = self.rows[places]
        # Copies of a row share a fold, or flexible learners would be rewarded for memorising.
        groups = rows if table.groups is None else table.groups[rows]
        return table.take(rows, groups, table.weights[rows] * scale[self._unit[places]])

    def _within_strata(
        self, strata: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """One unit fewer than each stratum has, weighted up to make good (Rao and Wu).

        A unit whose rows all have zero weight can be drawn too, and adds nothing.
        """
        sizes = pd.Series(self._table.units(np.arange(len(strata)))).groupby(strata).nunique()
        stratum, scale, drawn = np.empty(self.units, dtype=int), np.empty(self.units), []
        stratum[self._unit] = strata[self.rows]
        for number in dict.fromkeys(stratum.tolist()):
            members, size = np.flatnonzero(stratum == number), sizes[number]
            places = random.integers(size, size=size - 1)
            drawn.append(members[places[places < len(members)]])
            scale[members] = size / (size - 1)
        return np.concatenate(drawn), scale
