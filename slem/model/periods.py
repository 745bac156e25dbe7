"""Follow-up to a horizon, cut into periods in which few rows leave."""

import numpy as np

_MOST_OF_A_KIND = 16


class Periods:
    """Each event time is a period, unless there are many. Then a period ends after every so many
    events, and whenever the rows still followed have thinned by a set factor.

    Within a period, time is measured by the hazard of the event that has built up.
    """

    def __init__(self, times: np.ndarray, event_times: np.ndarray, horizon: float) -> None:
        times = np.sort(times)
        self._moments, counts = np.unique(event_times, return_counts=True)
        self._hazard = np.append(
            0, (counts / (len(times) - times.searchsorted(self._moments))).cumsum()
        )
        ends = self._moments
        if len(ends) > 2 * _MOST_OF_A_KIND:
            shares = np.arange(1, _MOST_OF_A_KIND + 1) / _MOST_OF_A_KIND
            followed = np.mean(times >= ends[-1]) ** shares
            marks = np.append(np.quantile(event_times, shares), np.quantile(times, 1 - followed))
            ends = np.unique(ends[(ends.searchsorted(marks, "right") - 1).clip(0)])
        self.ends = np.append(ends[:-1], horizon)
        self._bounds = np.append(0, self._built_up(self.ends))

    def __len__(self) -> int:
        return len(self.ends)

    def of(self, times: np.ndarray | float) -> np.ndarray:
        return np.asarray(self.ends.searchsorted(times))

    def outlasted(self, times: np.ndarray) -> np.ndarray:
        """In how many periods a row that was censored at each time counts: to the nearest."""
        middles = (self._bounds[:-1] + self._bounds[1:]) / 2
        return middles.searchsorted(self._built_up(times), "right")

    def part(self, period: int, time: float) -> float:
        """The share of a period that has passed by a time within it."""
        start, end = self._bounds[period : period + 2]
        return float((self._built_up(np.array(time)) - start) / (end - start or 1))

    def _built_up(self, times: np.ndarray) -> np.ndarray:
        return self._hazard[self._moments.searchsorted(times, "right")]
