"""The ways a variable can be set, checked against that variable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.progress import checkpoint


@dataclass(frozen=True)
class Shift:
    """Add `amount` to whatever value each row would have had. `Shift(0)` changes nothing."""

    amount: float

    def __post_init__(self) -> None:
        if not isinstance(self.amount, Real) or not np.isfinite(self.amount):
            raise SlemError(f"A Shift needs a finite number, not {self.amount!r}.")


AS_OBSERVED = Shift(0)


@dataclass(frozen=True)
class Fixed:
    """One coded value, or one for each row."""

    code: float | np.ndarray


@dataclass(frozen=True)
class Lottery:
    """A probability for each level."""

    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class Drawn:
    """A continuous distribution, by its quantile function."""

    quantile: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Rule:
    """A function of the row."""

    variable: Variable
    function: Callable[[pd.Series], Any]

    def codes(self, rows: pd.DataFrame, skipped: np.ndarray) -> np.ndarray:
        codes = np.full(len(rows), np.nan)
        for at, (label, row) in enumerate(rows.iterrows()):
            if not at % 200:
                checkpoint()
            try:
                value: Any = None if skipped[at] else self.function(row)
            except Exception as error:
                raise SlemError(
                    f"The function that sets {self.variable.name!r} failed on row {label!r}: "
                    f"{error!r}. It is given one row, and returns one value."
                ) from error
            if np.ndim(value) or not pd.isna(value):
                codes[at] = self.variable.code(value)
        return codes

    def reads(self, rows: pd.DataFrame) -> set[Any]:
        """The columns that its value turns on, seen by giving each row another row's cells."""
        cells, read = rows.to_numpy(object), np.zeros(rows.shape[1], dtype=bool)

        def value(row: np.ndarray, at: int) -> str:
            try:
                return repr(self.function(pd.Series(row, rows.columns, object, rows.index[at])))
            except Exception:  # `codes` reports it, if a real row is at fault
                return ""

        for at, other in enumerate(np.random.default_rng(0).permutation(len(rows))):
            checkpoint()
            row, own = cells[at].copy(), value(cells[at].copy(), at)
            if value(np.where(read, row, cells[other]), other) == own:
                continue
            if value(row.copy(), other) != own:
                raise SlemError(
                    f"The rule for {self.variable.name!r} gives different values for the same "
                    "cells. Let it depend on the row's values alone; for chance, give "
                    "{level: probability, ...} or a distribution."
                )
            for column in np.flatnonzero(~read):
                row[column] = cells[other, column]
                if value(row.copy(), at) != own:
                    row[column], read[column] = cells[at, column], True
        return set(rows.columns[read])


Setting = Shift | Fixed | Lottery | Drawn | Rule


def read_interventions(
    variable_named: Callable[[str], Variable], interventions: Mapping[str, Any]
) -> dict[str, Setting]:
    if not isinstance(interventions, Mapping):
        raise SlemError(
            f"Interventions must be a dict such as {{'X': 1}}, not {interventions!r}. "
            "Put several in one dict to apply them together."
        )
    return {name: read_setting(variable_named(name), v) for name, v in interventions.items()}


def require_varying(variable: Variable) -> None:
    variable.require_uncensored()
    if variable.constant:
        value = variable.levels[0] if variable.discrete else variable.label(variable.low)
        raise SlemError(
            f"{variable.name!r} is constant: it is {value} in every row, so the data cannot show "
            "what changing it would do. Fit on rows where it varies."
        )


def read_setting(variable: Variable, value: Any) -> Setting:
    """Tell which kind of intervention a user's value is."""
    if isinstance(value, Shift) and not value.amount:
        return value
    require_varying(variable)
    if isinstance(value, Shift):
        if variable.discrete:
            raise SlemError(f"{variable.name!r} has levels, so it cannot be shifted. Set a level.")
        return value
    if isinstance(value, Mapping):
        return _lottery(variable, value)
    if hasattr(value, "ppf") or hasattr(value, "icdf"):
        if not variable.discrete:
            return Drawn(value.ppf if hasattr(value, "ppf") else value.icdf)
        numeric = [level for level in variable.levels if isinstance(level, Real)]
        chances = {level: value.pmf(level) for level in numeric} if hasattr(value, "pmf") else {}
        return _lottery(variable, chances)
    return Rule(variable, value) if callable(value) else Fixed(variable.code(value))


def _lottery(variable: Variable, chances: Mapping[Any, Any]) -> Lottery:
    if not variable.discrete:
        raise SlemError(f"{variable.name!r} is continuous. Give a scipy.stats distribution.")
    probabilities = np.zeros(len(variable.levels))
    for level, chance in chances.items():
        probabilities[int(variable.code(level))] += chance if isinstance(chance, Real) else np.nan
    if not (probabilities >= 0).all() or abs(probabilities.sum() - 1) > 1e-6:
        raise SlemError(
            f"The distribution of {variable.name!r} must give its levels {variable.levels} "
            "probabilities that sum to 1, as in {level: probability, ...}."
        )
    return Lottery(tuple(probabilities / probabilities.sum()))
