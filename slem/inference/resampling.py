"""Drawing resamples."""

import numpy as np

from slem.data.table import Table
from slem.determinism import derive_seed


class Resampler:
    """Draws rows with replacement, or whole groups if the table has them."""

    def __init__(self, table: Table, seed: int) -> None:
        self.rows = table.in_canonical_order(table.variables)
        self.unit = table.units(self.rows)
        self.units = int(self.unit.max()) + 1
        self._size, self._seed = table.size, seed

    def counts(self, *labels: object, units: int | None = None) -> np.ndarray:
        """How many times each row of the data appears in one resample."""
        random = np.random.default_rng(derive_seed(self._seed, "resample", *labels))
        drawn = random.integers(self.units, size=units or self.units)
        counts = np.zeros(self._size, dtype=int)
        counts[self.rows] = np.bincount(drawn, minlength=self.units)[self.unit]
        return counts
