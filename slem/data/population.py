"""The rows of a frame, read as numbers on demand."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slem.data.variables import Variable, require_frame


class Population:
    def __init__(self, data: pd.DataFrame, variables: Mapping[str, Variable]) -> None:
        require_frame(data)
        self.data, self.variables, self.size = data, variables, len(data)
        self._columns: dict[str, np.ndarray] = {}

    def column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            self._columns[name] = self.variables[name].read(self.data)
        return self._columns[name]

    def column_or_blank(self, name: str) -> np.ndarray:
        present = name in self.data.columns
        return self.column(name) if present else np.full(self.size, np.nan)

    def blank_rows(self) -> np.ndarray:
        """Rows with no value for any variable: spreadsheet padding, not people."""
        present = [name for name in self.variables if name in self.data.columns]
        blank = np.full(self.size, bool(present))
        for name in sorted(present, key=lambda name: name not in self._columns):
            blank &= np.isnan(self.column(name))
            if not blank.any():
                break
        return blank

    def in_canonical_order(self) -> np.ndarray:
        """Positions of the rows that are not blank, sorted by value."""
        rows = np.flatnonzero(~self.blank_rows())
        return rows[np.lexsort([self.column(name)[rows] for name in sorted(self.variables)])]

    def take(self, rows: np.ndarray) -> "Population":
        part = Population(self.data.iloc[rows], self.variables)
        part._columns = {name: values[rows] for name, values in list(self._columns.items())}
        return part
