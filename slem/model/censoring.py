"""What became of the rows that were censored before a horizon.

Hazards of the event and of censoring give each row a stand-in for "the event happened by then",
whose mean is the risk, given any of the row's variables, if either hazard is right (Rubin and van
der Laan's censoring-unbiased transformation). Estimates average that. Models, which want a yes or a
no, are fitted to a draw from each censored row's chance.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from slem.data.censored_time import CensoredTime
from slem.data.matrices import side_by_side
from slem.data.table import Table
from slem.data.variables import Variable
from slem.determinism import sorted_by
from slem.errors import SlemError
from slem.model.hazard import Exits, Hazard
from slem.model.hazard_error import HazardError
from slem.model.mechanism import Columns, Options
from slem.model.periods import Periods
from slem.model.small_chances import RARE, SHARE_RARE, least_chance
from slem.wording import format_setting, in_words

_LEAST_SHARE_OF_AN_ARM = 0.1


class Response(NamedTuple):
    """An outcome as estimates take it. Without censoring, `values` are those `observed`.

    `reach` is how many rows each one's observed value speaks for. `noise` turns weights on the
    values into what each entry adds to the error of their total, by way of the fitted hazard.
    """

    values: np.ndarray
    observed: np.ndarray
    reach: np.ndarray
    noise: Callable[[np.ndarray], np.ndarray] = partial(np.zeros_like, shape=1)

    def opposite(self) -> "Response":
        """Whether the event has not happened."""
        return Response(1 - self.values, 1 - self.observed, self.reach, lambda w: -self.noise(w))


class _Course(NamedTuple):
    """For how many periods each row was at risk, and whether the event or censoring ended that."""

    spans: np.ndarray
    struck: np.ndarray
    lost: np.ndarray


class Censoring:
    """Follow-up to one horizon, in short periods.

    Censoring falls between periods. Unless some row is censored early enough to be `needed`, no
    hazard is fitted, and the outcome is an ordinary yes or no.
    """

    def __init__(
        self,
        variable: CensoredTime,
        inputs: Sequence[Variable],
        columns: Columns,
        table: Table,
        options: Options,
    ) -> None:
        assert variable.horizon is not None
        self.variable, self.horizon, self.inputs = variable, variable.horizon, tuple(inputs)
        self._table, self._options = table, options
        self.times, self.events = variable.follow_up(table.data)
        self._known = ~np.isnan(self.times) & (table.weights > 0)
        struck = self._known & (self.events == 1) & (self.times <= self.horizon)
        self._cut = self._known & (self.events == 0) & (self.times < self.horizon)
        self._periods = Periods(self.times[self._known], self.times[struck], self.horizon)
        self.needed = bool(self._course(self.times, self.events).lost[self._known].any())
        self._columns = {each.name: columns(each.name) for each in inputs}
        self._order, self._places = self._ranked()
        self.chances = self._chances(self._x, self._places, self.times, self.events)
        self.drawn = self._drawn([self._columns[each.name] for each in inputs if each.discrete])

    def chances_in(self, table: Table) -> np.ndarray:
        """Each row's chance that the event had happened by the horizon, given all that was seen."""
        if table.data is self._table.data:
            return self.chances
        x, new = self._design(table.column_or_blank, table.size), np.full(table.size, -1)
        return self._chances(x, new, *self.variable.follow_up(table.data))

    def responses(
        self, columns: Columns, rows: np.ndarray, counts: np.ndarray, horizons: Collection[float]
    ) -> Iterator[Response]:
        """The outcome of entries with these `columns` and `rows`, at each of some rising times."""
        times, events = self.times[rows], self.events[rows]
        spans, struck, _ = self._course(times, events)
        x, places = self._design(columns, len(rows)), self._places[rows]
        hazard_in = self._of_event.of(x, places) if self.needed else lambda _: np.zeros(len(rows))
        error = HazardError(x, counts, hazard_in, len(self._periods), spans, struck)
        # With the event's surprises weighted up for censoring, this stands in for being free of it.
        free, staying = np.where(np.isnan(times), np.nan, 1.0), np.ones(len(rows))
        slopes = np.zeros((error.trends.shape[1], len(rows)))

        def advanced(period: int, until: float) -> tuple[np.ndarray, np.ndarray]:
            hazard = self._periods.part(period, until) * hazard_in(period)
            followed = (spans > period) / staying
            surprise = (struck & (spans == period + 1) & (times <= until)) - hazard
            unmatched = np.outer(error.trends[period], np.nan_to_num(free - followed) * hazard)
            return free * (1 - hazard) - followed * surprise, (slopes + unmatched) * (1 - hazard)

        for period, chance in enumerate(self._staying(x, places)):
            staying = np.where(spans > period, chance, staying)  # as of when it was last seen
            for horizon in (each for each in horizons if self._periods.of(each) == period):
                happened = struck & (times <= horizon)
                seen = happened | (spans > period)
                spared, moved = advanced(period, horizon)
                observed = np.where(seen, happened, np.nan)
                yield Response(1 - spared, observed, seen / staying, partial(error.noise, moved))
            free, slopes = advanced(period, self._periods.ends[period])

    @cached_property
    def stand_ins(self) -> np.ndarray:
        """The outcome of each of the table's rows, at the horizon."""
        rows, columns = np.arange(self._table.size), self._columns.__getitem__
        return next(self.responses(columns, rows, self._table.weights, [self.horizon])).values

    @property
    def ever_cut_short(self) -> bool:
        """Whether any row was censored before the last event, whenever that was."""
        times, struck = self.times[self._known], self.events[self._known] == 1
        return bool((times[~struck] < times[struck].max(initial=0)).any())

    def require_followed(self, rows: np.ndarray, whom: str) -> None:
        times, events = (each[rows][self._known[rows]] for each in (self.times, self.events))
        if len(times) and times.max() < self.horizon and not _all_struck(times, events):
            raise SlemError(
                f"The horizon {format_setting(self.horizon)} lies past all follow-up of "
                f"{whom}, where {self.variable.time!r} ends at {format_setting(times.max())}. "
                "Choose an earlier one."
            )

    def require_arm_followed(
        self, rows: np.ndarray, treatment: Variable, given: np.ndarray, code: float, among: str = ""
    ) -> None:
        value = treatment.levels[int(code)] if treatment.discrete else format_setting(code)
        whom = f"the rows with {treatment.name} = {value}{among}"
        self.require_followed(rows[in_arm(treatment, given, code)], whom)

    def notes(self, rows: np.ndarray, allowed_for: bool) -> list[str]:
        """How many of `rows` were censored, and what is assumed about them."""
        rows = rows[self._known[rows]]
        if not (cut := int(self._cut[rows].sum())):
            return []
        causes = in_words(each.name for each in self.inputs)
        assumed = f"depends only on {causes}" if allowed_for and self.inputs else "is by chance"
        notes = [
            f"Censored before the horizon: {cut:,} of {len(rows):,} rows. They count, assuming "
            f"that leaving follow-up {assumed}."
        ]
        weights = self._table.weights[rows]
        if self.needed and (share := np.average(self._unseen[rows], None, weights)) > SHARE_RARE:
            notes.append(
                f"Thin follow-up: {share:.0%} of rows have almost no counterpart who was followed "
                "to the horizon, so for them the number rests on a model's shape alone."
            )
        return notes

    @property
    def _x(self) -> np.ndarray:
        return self._design(self._columns.__getitem__, self._table.size)

    @cached_property
    def _unseen(self) -> np.ndarray:
        """The rows that may well last to the horizon, but would hardly be followed so far."""
        staying, free = (
            hazard.escaped(self._x, self._places) for hazard in (self._of_censoring, self._of_event)
        )
        return (staying < RARE) & (free > 0.1)

    def _course(self, times: np.ndarray, events: np.ndarray) -> _Course:
        struck = (events == 1) & (times <= self.horizon)
        spans = np.where(struck, self._periods.of(times) + 1, self._periods.outlasted(times))
        lost = ~struck & (spans < len(self._periods))
        return _Course(np.where(np.isnan(times), 0, spans), struck, lost)

    def _design(self, columns: Columns, size: int) -> np.ndarray:
        """A stray value counts as the nearest usual one, and one that is lacking as the mean."""
        parts = [
            each.encode(np.nan_to_num(columns(each.name), nan=each.mean).clip(each.low, each.high))
            for each in self.inputs
        ]
        return side_by_side([np.empty((size, 0)), *parts])

    def _ranked(self) -> tuple[np.ndarray, np.ndarray]:
        """The fitted rows by value, and each row's place there. Like rows share the first one."""
        rows = np.flatnonzero(self._known)
        keys = [self._table.weights, self.events, self.times, *self._x.T]
        rows = sorted_by(keys, rows)
        new = np.append(True, np.any([np.diff(key[rows]) != 0 for key in keys], axis=0))
        places = np.full(self._table.size, -1)
        places[rows] = np.maximum.accumulate(np.arange(len(rows)) * new)
        return rows, places

    @cached_property
    def _of_event(self) -> Hazard:
        spans, struck, _ = self._course(self.times, self.events)
        return self._hazard("event", spans, struck)

    @cached_property
    def _of_censoring(self) -> Hazard:
        spans, _, lost = self._course(self.times, self.events)
        return self._hazard("censoring", spans + lost, lost)

    def _hazard(self, kind: str, spans: np.ndarray, leaves: np.ndarray) -> Hazard:
        learner, rows = self._options.learner(True, kind, quick=True), self._order
        exits = Exits(spans[rows], leaves[rows], self._table.weights[rows], len(self._periods))
        x = self._design(lambda name: self._columns[name][rows], len(rows))
        return Hazard(learner, x, exits, self._table.units(rows))

    def _staying(self, x: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray | float]:
        """The bounded chance of not having been censored before each period in turn."""
        if not self.needed:
            yield from [1.0] * len(self._periods)
            return
        overall = np.cumprod(1 - self._of_censoring.exits.overall)
        bounds = least_chance(len(self._order)) * np.minimum(2 * overall, 1)
        hazard_in, staying = self._of_censoring.of(x, places), np.ones(len(x))
        for period, least in enumerate(bounds):
            staying *= 1 - hazard_in(period)
            yield np.maximum(staying, least + 1e-9)

    def _chances(
        self, x: np.ndarray, places: np.ndarray, times: np.ndarray, events: np.ndarray
    ) -> np.ndarray:
        spans, struck, lost = self._course(times, events)
        chances = np.where(np.isnan(times), np.nan, struck)
        if lost.any():
            chances[lost] = 1 - self._of_event.escaped(x[lost], places[lost], spans[lost])
        return chances

    def _drawn(self, levels: list[np.ndarray]) -> np.ndarray:
        """A yes or no for each row. Rounding a running total adds far less noise than coins do."""
        rows = self._order[self.chances[self._order] % 1 > 0]
        rows = rows[np.lexsort([key[rows] for key in (self.chances, *levels)])]
        drawn = self.chances.round()
        drawn[rows] = np.diff(np.floor(self.chances[rows].cumsum() + 0.5), prepend=0)
        return drawn


def _all_struck(times: np.ndarray, events: np.ndarray) -> bool:
    """Whether follow-up ended because nobody was left without the event.

    That is believed only if most would have been followed so far.
    """
    censored = events[np.lexsort([-events, times])] == 0
    return bool(np.prod(1 - censored / np.arange(len(times), 0, -1)) > 0.5)


def in_arm(treatment: Variable, given: np.ndarray, code: float) -> np.ndarray:
    """The rows that show follow-up under a value. For a dose that few rows have, all do."""
    inside = given == code
    return inside | (not treatment.discrete and inside.sum() < _LEAST_SHARE_OF_AN_ARM * len(given))
