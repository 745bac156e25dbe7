"""Values with their uncertainty. Every interval, p-value and difference is made here."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from slem.data.table import Table
from slem.inference.influence import Influence

# From the share of intervals that may miss, to each value's lower and upper limit.
Limits = Callable[[float], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Estimates:
    """Several values, and where their errors come from.

    Attributes
    ----------
    influence : what each of the table's rows adds to each value's error.
    deviations : further errors, such as a bootstrap's, scaled so that their squares sum to a
        variance.
    freedom : the degrees of freedom of the influence values' sum of squares.
    limits : the intervals' shape, where it is not the value plus or minus a margin.
    """

    values: np.ndarray
    table: Table
    influence: Influence
    deviations: np.ndarray = field(default_factory=lambda: np.empty((0, 1)))
    freedom: np.ndarray | float = np.inf
    limits: Limits | None = None
    labels: tuple[Hashable, ...] | None = None

    @classmethod
    def exact(cls, values: np.ndarray, table: Table) -> "Estimates":
        return cls(values, table, Influence(np.empty((0, len(values)))))

    @classmethod
    def unknown(cls, table: Table) -> "Estimates":
        return cls.exact(np.full(1, np.nan), table).without_intervals()

    @classmethod
    def joined(cls, labelled: Mapping[Any, "Estimates"]) -> "Estimates":
        """Side by side, with their errors lined up by row."""
        parts = list(labelled.values())
        ends = np.cumsum([len(part.values) for part in parts])
        deviations = np.zeros((max(len(part.deviations) for part in parts), ends[-1]))
        for part, end in zip(parts, ends, strict=True):
            deviations[: len(part.deviations), end - len(part.values) : end] = part.deviations
        return cls(
            np.concatenate([part.values for part in parts]),
            parts[0].table,
            Influence.joined([part.influence for part in parts]),
            deviations,
            np.concatenate([np.broadcast_to(part.freedom, len(part.values)) for part in parts]),
            partial(_limits_of_each, parts) if any(part.limits for part in parts) else None,
            tuple(labelled) if len(parts) == ends[-1] else None,
        )

    @classmethod
    def of_replicates(
        cls, values: np.ndarray, table: Table, replicates: np.ndarray, units: int, shrink: float = 1
    ) -> "Estimates":
        """From a bootstrap of `units` rows or groups. A replicate may lack some of the values."""
        drawn = pd.DataFrame(replicates.reshape(-1, len(values)), dtype=float)
        spread = (drawn - drawn.mean()).fillna(0) / np.sqrt(drawn.count().clip(lower=2) - 1)
        deviations = np.vstack([spread * shrink, np.where(drawn.count() > 1, 0, np.nan)])
        return replace(cls.exact(values, table), deviations=deviations, freedom=units - 1)

    @property
    def rows(self) -> np.ndarray:
        return self.influence.rows

    @cached_property
    def covariance(self) -> np.ndarray:
        further = _widened(self.deviations, len(self.values))
        return self.influence.covariance + further.T @ further

    @property
    def se(self) -> np.ndarray:
        return np.sqrt(self.covariance.diagonal())

    @cached_property
    def degrees(self) -> np.ndarray:
        """Satterthwaite's degrees of freedom for the two kinds of error together."""
        units, further = self.influence.units, len(self.deviations)
        own = np.minimum(self.freedom, units - 1 if units else np.inf)
        if units and self.table.strata is not None:  # each stratum's mean costs one unit
            own = own * (units - self.table.strata.max() - 1) / (units - 1)
        own = np.maximum(own, 1)
        share = (self.deviations**2).sum(axis=0) / (self.se**2 + 1e-300)
        both = 1 / ((1 - share) ** 2 / own + share**2 / max(further - 2, 1) + 1e-12)
        return np.minimum(both, own if self.table.groups is not None or not units else np.inf)

    def interval(self, miss: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
        if self.limits:
            return self.limits(miss)
        reach = -special.stdtrit(self.degrees, miss / 2) * self.se
        return self.values - reach, self.values + reach

    def p_values(self, null: float = 0.0) -> np.ndarray:
        """For each value, the share of misses at which its interval just reaches `null`."""

        def room(at: int, log_miss: float) -> float:
            low, high = self.interval(np.exp(log_miss))
            return min(null - low[at], high[at] - null, 1e300)

        def p_value(at: int) -> float:
            if not room(at, -50) > 0:
                return np.exp(-50)
            if room(at, 0) >= 0:
                return 1.0
            return np.exp(optimize.brentq(partial(room, at), -50, 0, maxiter=500))  # it may jump

        with np.errstate(divide="ignore", invalid="ignore"):
            plain = 2 * stats.t.sf(np.abs(self.values - null) / self.se, self.degrees)
        return np.array(list(map(p_value, range(len(plain))))) if self.limits else plain

    @cached_property
    def records(self) -> list[dict[str, float]]:
        numbers = self._numbers(0.05)
        rows = np.transpose([*numbers.values()]).tolist()
        return [dict(zip(numbers, row, strict=True)) for row in rows]

    def to_frame(self, miss: float = 0.05) -> pd.DataFrame:
        return pd.DataFrame(self._numbers(miss), self.labels and list(self.labels))

    def _numbers(self, miss: float) -> dict[str, np.ndarray]:
        low, high = self.interval(miss)
        return {"estimate": self.values, "se": self.se, "ci_low": low, "ci_high": high}

    def without_intervals(self) -> "Estimates":
        return replace(self, deviations=np.full((1, 1), np.nan), limits=None)

    def take(self, places: np.ndarray) -> "Estimates":
        return Estimates(
            self.values[places],
            self.table,
            self.influence.loaded(self.influence.loadings[:, places]),
            _widened(self.deviations, len(self.values))[:, places],
            np.broadcast_to(self.freedom, len(self.values))[places],
            self.limits and partial(_limits_taken, self, places),
        )

    def combined(self, weights: np.ndarray) -> "Estimates":
        """A weighted sum of the values for each row of `weights`."""
        whole = self.take(np.arange(len(self.values)))
        parts = (weights * np.nan_to_num(self.se)) ** 2 + 1e-100
        freedom = parts.sum(axis=1) ** 2 / (
            (parts**2 / np.maximum(whole.freedom, 1)).sum(axis=1) + 1e-300
        )
        values, loadings, deviations = (
            _sums(part, weights)
            for part in (self.values, self.influence.loadings, whole.deviations)
        )
        return Estimates(values, self.table, self.influence.loaded(loadings), deviations, freedom)

    def differences(self) -> "Estimates":
        """Each value that has an interval, less the one before it."""
        known = self.take(np.flatnonzero(np.isfinite(self.se)))
        return known.combined(np.diff(np.eye(len(known.values)), axis=0))

    def scaled(self, values: np.ndarray, slopes: np.ndarray) -> "Estimates":
        """Functions of these values, with the given slopes: the delta method."""
        return replace(
            self,
            values=values,
            influence=self.influence.loaded(self.influence.loadings * slopes),
            deviations=self.deviations * slopes,
            limits=None,
        )

    def log(self) -> "Estimates":
        """NaN for a value that is not positive."""
        values = np.where(self.values > 0, self.values, np.nan)
        logs = self.scaled(np.log(values), 1 / values)
        return replace(logs, limits=self.limits and partial(_mapped, np.log, self))

    def log_odds(self) -> "Estimates":
        """Of chances. NaN for one that is not between 0 and 1."""
        values = np.where((self.values > 0) & (self.values < 1), self.values, np.nan)
        logs = self.scaled(special.logit(values), 1 / (values * (1 - values)))
        return replace(logs, limits=self.limits and partial(_mapped, special.logit, self))

    def exp(self) -> "Estimates":
        values = np.exp(self.values)
        return replace(self.scaled(values, values), limits=partial(_mapped, np.exp, self))

    def __truediv__(self, other: "Estimates") -> "Estimates":
        return (self.log() - other.log()).exp()

    def __sub__(self, other: "Estimates") -> "Estimates":
        """The differences. A row or group that is in both counts once, with both its parts."""
        each = np.eye(len(self.values))
        plain = Estimates.joined({0: self, 1: other}).combined(np.hstack([each, -each]))
        if not (self.limits or other.limits):
            return plain
        return replace(plain, limits=partial(_limits_of_difference, self, other, plain))


def _sums(part: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What is unknown spoils only the sums that it has weight in."""
    unknown = np.isnan(part)
    sums = np.where(unknown, 0, part) @ weights.T
    return np.where(unknown @ (weights.T != 0), np.nan, sums) if unknown.any() else sums


def _widened(part: np.ndarray, columns: int) -> np.ndarray:
    return np.broadcast_to(part, (len(part), columns))


def _limits_of_each(parts: list[Estimates], miss: float) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.hstack([part.interval(miss) for part in parts])
    return low, high


def _limits_taken(
    whole: Estimates, places: np.ndarray, miss: float
) -> tuple[np.ndarray, np.ndarray]:
    low, high = whole.interval(miss)
    return low[places], high[places]


def _mapped(function: np.ufunc, inner: Estimates, miss: float) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(divide="ignore", over="ignore"):
        low, high = map(function, inner.interval(miss))
    return low, high


def _limits_of_difference(
    first: Estimates, second: Estimates, difference: Estimates, miss: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each end takes its spread from the ends of the two parts' own intervals (Zou and Donner)."""
    both = 2 * first.se * second.se
    shared = first.se**2 + second.se**2 - difference.se**2
    correlation = np.divide(shared, both, out=np.zeros(len(both)), where=both > 0).clip(-1, 1)

    together = correlation.clip(0) ** 4  # parts that move as one stray to the same side

    def reach(one: np.ndarray, opposite: np.ndarray, alongside: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore", over="ignore"):
            other = opposite + together * np.nan_to_num(alongside - opposite, posinf=0)
            square = one**2 + other**2 - 2 * correlation * one * other
        return np.where(np.isinf(one + opposite), np.inf, np.sqrt(np.maximum(square, 0)))

    (below, above), (other_below, other_above) = (
        np.abs(part.interval(miss) - part.values) for part in (first, second)
    )
    return (
        difference.values - reach(below, other_above, other_below),
        difference.values + reach(above, other_below, other_above),
    )
