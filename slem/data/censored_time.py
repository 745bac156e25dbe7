"""A time to an event, read as whether the event has happened by a horizon."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from slem.data.event_codes import event_codes
from slem.data.frames import column_of
from slem.data.text_values import tidy
from slem.data.typing_rules import describe
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.wording import format_setting

_SHARE_STILL_FOLLOWED = 0.25


@dataclass(frozen=True, kw_only=True)
class CensoredTime(Variable):
    """A yes/no variable, drawn under the name of its `time` column or of its `event` column.

    Until it has a `horizon`, nothing can be asked about it. `first` is the time of the first event,
    `last` the end of all follow-up, and `usual_horizon` a round time that enough rows reach.
    """

    time: str
    first: float
    last: float
    usual_horizon: float
    whole: bool  # whether all times are whole numbers
    readers: tuple[Variable, Variable] = field(compare=False, repr=False)
    event_codes: tuple[float, ...] = field(compare=False, repr=False)

    @property
    def indicator(self) -> bool:
        return True

    def at(self, horizon: Any) -> "CensoredTime":
        if horizon is None:
            return replace(self, horizon=None, levels=("no event", "event"))
        if isinstance(horizon, bool) or not isinstance(horizon, Real) or np.isnan(float(horizon)):
            raise SlemError(
                f"horizon must be a value of {self.time!r}, not {horizon!r}. {self._offer}"
            )
        when = format_setting(horizon := float(horizon))
        if horizon > self.last:
            raise SlemError(
                f"The horizon {when} lies past all follow-up: {self.time!r} ends at "
                f"{format_setting(self.last)}. {self._offer}"
            )
        if horizon < self.first:
            raise SlemError(
                f"The horizon {when} lies before the first event, at {self.time} = "
                f"{format_setting(self.first)}. {self._offer}"
            )
        return replace(self, horizon=horizon, levels=(f"no event by {when}", f"event by {when}"))

    def code(self, value: Any) -> float:
        if value not in self.levels:
            self.require_uncensored()
        return super().code(value)

    def require_horizon(self) -> None:
        if self.horizon is None:
            raise SlemError(
                f"{self.time!r} is a censored time, so answers are about the risk of the event by "
                f"a time that you choose. {self._offer}"
            )

    def outcome_code(self, level: Any = None) -> int:
        self.require_horizon()
        return 1 if level is None else int(super().code(level))

    def measure(self, code: int | None) -> str:
        return f"{'chance of no event' if code == 0 else 'risk'} by {self._when}"

    def subject(self, code: int | None) -> str:
        chance = "chance of no" if code == 0 else "risk of the"
        named = "" if self.event.casefold() in ("event", "status") else f" ({self.event})"
        return f"the {chance} event{named} by {self._when}"

    def ignoring_others(self, data: pd.DataFrame) -> "CensoredTime":
        time, event = self.readers
        return replace(self, readers=(time, event.ignoring_others(data)))

    def follow_up(self, data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's time, and 1 if it ended in the event. A gap in either is a gap in both."""
        if self.time not in data.columns or self.event not in data.columns:
            return np.full(len(data), np.nan), np.full(len(data), np.nan)
        times, codes = (reader.read(data) for reader in self.readers)
        events = _decoded(codes, self.event_codes)
        return times + 0 * events, events + 0 * times

    def read(self, data: pd.DataFrame) -> np.ndarray:
        """Whether the event was seen by the horizon. With censoring, its mean is no risk."""
        times, events = self.follow_up(data)
        return events * (times <= (self.last if self.horizon is None else self.horizon))

    @property
    def _when(self) -> str:
        when = format_setting(self.last if self.horizon is None else self.horizon)
        return f"{when} {self.unit}" if self.unit else f"{self.time} = {when}"

    @property
    def _offer(self) -> str:
        first, last = map(format_setting, (self.first, self.last))
        return f"Give one from {first} to {last}, such as horizon={tidy(self.usual_horizon)}."


def checked_events(events: Any) -> dict[str, str]:
    names = [*events, *events.values()] if isinstance(events, Mapping) else [None]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise SlemError(
            "events must pair each time's column with an event column of its own, as in "
            f"{{'months': 'died'}}, not {events!r}."
        )
    return dict(events)


def censored_times(data: pd.DataFrame, events: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """The time and the event column, under the name of either."""
    pairs = [tuple(str(column_of(data, name).name) for name in pair) for pair in events.items()]
    return {name: (time, event) for time, event in pairs for name in (time, event)}


def describe_time(data: pd.DataFrame, name: str, time: str, event: str) -> CensoredTime:
    """The variable `name`, which is one of the two columns."""
    if column_of(data, event).nunique() > 12:
        raise SlemError(
            f"{event!r} has too many values to say whether the event happened. The time comes "
            "first, as in events={'months': 'died'}."
        )
    readers = describe(data, time, "cont"), describe(data, event, "cat")
    times = readers[0].read(data)
    if (negative := times < 0).any():
        raise SlemError(
            f"{time!r} is negative in {negative.sum():,} of the rows, first in row "
            f"{data.index[negative].tolist()[0]!r}. A time counts from the start of follow-up, so "
            "correct or drop those rows."
        )
    codes = event_codes(data, time, times, readers[1])
    events = _decoded(readers[1].read(data), codes)
    _refuse_telling_gaps(time, event, times, events)
    known = ~np.isnan(times + events)
    times, events = times[known], events[known]
    if not events.any() or not times.any():
        raise SlemError(f"No row has both the event in {event!r} and a time above 0 in {time!r}.")
    first, share = float(times[events == 1].min()), float(events.mean())
    return CensoredTime(
        name,
        "bin",
        (),
        low=0.0,
        high=1.0,
        mean=share,
        sd=float(events.std()),
        central=(0.0, 1.0),
        integer=True,
        event=event,
        time=time,
        first=first,
        last=float(times.max()),
        usual_horizon=max(_usual_horizon(times, readers[0].integer), first),
        whole=readers[0].integer,
        readers=readers,
        event_codes=codes,
    ).at(None)


def round_step(span: float, most: int) -> float:
    """The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that covers `span` in `most`."""
    power = 10.0 ** np.floor(np.log10(span / most))
    return float(next(size * power for size in (1, 2, 5, 10) if size * power * most >= span))


def _usual_horizon(times: np.ndarray, whole: bool) -> float:
    """The end of follow-up if many reach it, or else a round time before too many have left."""
    reached = float(np.quantile(times, 1 - _SHARE_STILL_FOLLOWED, method="lower"))
    if reached in (0, times.max()):
        return reached
    step = max(round_step(reached, 12), float(whole))
    return float(f"{np.floor(reached / step + 1e-9) * step:.12g}")


def _decoded(codes: np.ndarray, meanings: tuple[float, ...]) -> np.ndarray:
    return np.array([*meanings, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]


def _refuse_telling_gaps(time: str, event: str, times: np.ndarray, events: np.ndarray) -> None:
    """Files often leave the time or the event blank for those who never had it."""
    timeless, unmarked = np.isnan(times), np.isnan(events)
    if (unmarked & ~timeless).any() and not (events == 0).any():
        raise SlemError(
            f"{event!r} marks events and is otherwise blank. If blank means no event:\n"
            f"    data[{event!r}] = data[{event!r}].notna()"
        )
    counts = np.array([np.bincount(timeless[events == code], minlength=2) for code in (0, 1)])
    lacking = counts[:, 1] / np.maximum(counts.sum(axis=1), 1)
    if lacking.max() > 10 * lacking.min() and fisher_exact(counts).pvalue < 0.001:
        censored = lacking.argmax() == 0
        advice = (
            "Give them the time at which they were last seen. If all were followed to the end:\n"
            f"    data[{time!r}] = data[{time!r}].fillna({tidy(np.nanmax(times))})"
            if censored
            else "Give each its time, or the middle of the span in which it must lie."
        )
        raise SlemError(
            f"{time!r} is missing in {counts[lacking.argmax(), 1]:,} rows "
            f"{'without' if censored else 'with'} the event and in hardly any other, so the rest "
            f"would give the wrong risk. {advice}"
        )
