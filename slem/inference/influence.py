"""What each row adds to the errors of some values. A long column is stored once and never copied.

Any number of values can be read from a few columns, as a curve's points are from its coefficients.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from slem.data.matrices import in_blocks, totals
from slem.data.table import Table
from slem.errors import SlemError


class _Columns(NamedTuple):
    """A row of `values` for each of some rows or groups, whose `numbers` ascend."""

    numbers: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class _Source:
    table: Table
    by_row: _Columns

    @cached_property
    def by_unit(self) -> _Columns:
        """By independent row or group. With strata, each sampled one's total less their mean."""
        table, (rows, values) = self.table, self.by_row
        if table.groups is None and table.strata is None:
            return self.by_row
        units = table.unit_of_row
        sums = totals(values, units[rows], units.max() + 1)
        if table.strata is None:
            return _Columns(present := np.flatnonzero(np.bincount(units[rows])), sums[present])
        strata = np.empty(len(sums), dtype=int)
        strata[units] = table.strata
        sampled = np.flatnonzero(strata >= 0)
        sums, strata = sums[sampled], strata[sampled]
        sizes = np.bincount(strata)[strata, None]
        sums -= totals(sums, strata)[strata] / sizes
        return _Columns(sampled, sums * np.sqrt(sizes / (sizes - 1)))


@dataclass(frozen=True, eq=False)
class Influence:
    """The columns of `sources`, side by side, times `loadings`, with a column for each value."""

    loadings: np.ndarray
    sources: tuple[_Source, ...] = ()

    @classmethod
    def of(cls, table: Table, rows: np.ndarray, columns: np.ndarray) -> "Influence":
        """A column for each value, with an entry for each of the ascending `rows`."""
        known = np.isfinite(columns.sum(axis=0))
        columns = columns if known.all() else np.where(known, columns, 0)
        return cls(np.diag(np.where(known, 1, np.nan)), (_Source(table, _Columns(rows, columns)),))

    @classmethod
    def joined(cls, parts: Sequence["Influence"]) -> "Influence":
        sources = tuple(dict.fromkeys(source for part in parts for source in part.sources))
        widths = [source.by_row.values.shape[1] for source in sources]
        places = dict(zip(sources, _stretches(widths), strict=True))
        own = _stretches([part.loadings.shape[1] for part in parts])
        loadings = np.zeros((sum(widths), own[-1].stop))
        for part, values in zip(parts, own, strict=True):
            columns = [at for source in part.sources for at in places[source]]
            loadings[columns, values.start : values.stop] = part.loadings
        return cls(loadings, sources)

    def loaded(self, loadings: np.ndarray) -> "Influence":
        """For other values that are read from the same columns."""
        return Influence(loadings, self.sources)

    @cached_property
    def rows(self) -> np.ndarray:
        """Those of the table that bear on any value."""
        return _union([source.by_row for source in self.sources])

    @cached_property
    def units(self) -> int:
        """How many independent rows or groups there are."""
        return len(_union([source.by_unit for source in self.sources]))

    @cached_property
    def covariance(self) -> np.ndarray:
        nothing = np.zeros((self.loadings.shape[1],) * 2)
        return sum((block.T @ block for block in self.by_unit()), nothing)

    def by_row(self) -> np.ndarray:
        """A row for each of the table's, up to the last that bears on a value."""
        return np.vstack([*_read([source.by_row for source in self.sources], self.loadings)])

    def by_unit(self) -> Iterator[np.ndarray]:
        """Blocks of independent errors, whose products sum to the covariance."""
        loadings = self.loadings
        if any(s.table.groups is not None and s.table.strata is None for s in self.sources):
            if self.units < 2:
                raise SlemError(
                    "These rows all belong to one group. An interval needs several groups."
                )
            loadings = loadings * np.sqrt(self.units / (self.units - 1))
        return _read([source.by_unit for source in self.sources], loadings)


def _stretches(lengths: list[int]) -> list[range]:
    """Of these lengths, one after another."""
    return [range(end - size, end) for size, end in zip(lengths, accumulate(lengths), strict=True)]


def _end(parts: list[_Columns]) -> int:
    return max((part.numbers[-1] + 1 for part in parts if len(part.numbers)), default=0)


def _union(parts: list[_Columns]) -> np.ndarray:
    if len(parts) == 1:
        return parts[0].numbers
    present = np.zeros(_end(parts), dtype=bool)
    for part in parts:
        present[part.numbers] = True
    return np.flatnonzero(present)


def _read(parts: list[_Columns], loadings: np.ndarray) -> Iterator[np.ndarray]:
    """The parts lined up by their numbers, times `loadings`, a block at a time."""
    end, places = _end(parts), _stretches([part.values.shape[1] for part in parts])
    for block in in_blocks(end):
        lined_up = np.zeros((min(block.stop, end) - block.start, len(loadings)), order="F")
        for (numbers, values), place in zip(parts, places, strict=True):
            first, last = numbers.searchsorted([block.start, block.stop])
            whole = last - first == len(lined_up)
            rows = slice(None) if whole else numbers[first:last] - block.start
            lined_up[rows, place.start : place.stop] = values[first:last]
        yield lined_up @ loadings
