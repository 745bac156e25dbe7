"""The scale on which a number is shown: its unit, percentage points, a slope's step, or a ratio."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from slem.data.variables import Variable
from slem.wording import format_number, format_setting

_POINTS = "percentage points"
_WIDEST_SPREAD_PER_UNIT = 50
_PLURAL_ENDING = re.compile(r"(?<=ch|sh|ss)es\b|(?<=[a-z]{2}[^\Wsu])s\b")


@dataclass(frozen=True)
class Display:
    """Turns the engine's numbers into those that people read. Every method takes the engine's.

    `per` is a slope's step in words, and `ratio` names the kind of ratio, if it is one.
    """

    factor: float = 1.0
    unit: str = ""
    per: str = ""
    ratio: str = ""

    @classmethod
    def of_mean(cls, variable: Variable) -> "Display":
        """For a variable's mean, or the chance of one of its levels."""
        return cls(100, "%") if variable.discrete else cls(unit=variable.unit)

    @classmethod
    def of_change(cls, variable: Variable) -> "Display":
        """For a difference between two such means."""
        return cls(100, _POINTS) if variable.discrete else cls(unit=variable.unit)

    @classmethod
    def of_slope(cls, cause: Variable, outcome: Variable) -> "Display":
        """For the change in `outcome` over a readable step of `cause`."""
        change = cls.of_change(outcome)
        return replace(change, factor=change.factor * readable_step(cause), per=per_step(cause))

    @classmethod
    def of_ratio(cls, name: str = "risk ratio") -> "Display":
        return cls(ratio=name)

    @property
    def null(self) -> float:
        """The value that means no effect."""
        return float(bool(self.ratio))

    @property
    def label(self) -> str:
        """For an axis or a column, as in "kg per 10,000 euros". Empty if nothing is known."""
        return self.ratio or f"{self.unit} {self.per}".strip()

    @property
    def short_unit(self) -> str:
        """For where there is little room."""
        return "pp" if self.unit == _POINTS else self.unit

    def scaled(self, values: Any) -> Any:
        """A number, an array or a column."""
        return values * self.factor

    def number(self, value: float, signed: bool = False) -> str:
        return format_number(self.scaled(value), signed and not self.null)

    def amount(self, value: float, signed: bool = False) -> str:
        """The number with its label: "3.46 kg", "13.9%" or "risk ratio 1.45"."""
        number = self.number(value, signed)
        if self.null:
            return f"{self.label} {number}"
        return f"{number}{'' if self.unit == '%' else ' '}{self.label}".strip()

    def interval(self, low: float, high: float) -> str:
        """Empty if there is none."""
        if math.isinf(low) and math.isinf(high):
            return "unbounded"
        return f"{self.number(low)} to {self.number(high)}" if math.isfinite(low + high) else ""


def readable_step(variable: Variable) -> float:
    """One unit, unless that is a speck of the data's spread or more than their whole range."""
    if not variable.sd or (
        variable.high - variable.low >= 1 and variable.sd < _WIDEST_SPREAD_PER_UNIT
    ):
        return 1.0
    return 10.0 ** math.floor(math.log10(2 * variable.sd))


def per_step(variable: Variable) -> str:
    """As in "per year", or "per 10,000 euros"."""
    if (step := readable_step(variable)) == 1:
        return f"per {_singular(variable.unit) or 'unit'}"
    return f"per {format_setting(step)} {variable.unit}".strip()


def _singular(unit: str) -> str:
    """One of "hours a month" is an "hour a month"."""
    first, space, rest = unit.partition(" ")
    return _PLURAL_ENDING.sub("", first, count=1) + space + rest
