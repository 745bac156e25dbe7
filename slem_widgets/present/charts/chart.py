"""What a plot shows, as plain data. bqplot draws it on screen, and the report draws it as SVG."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from slem.data.variables import Variable

_LETTERS_ACROSS = 26  # as many as fit under the narrowest plot


@dataclass(frozen=True)
class Pen:
    """How a layer is drawn. No two pens of one plot differ by colour alone."""

    shape: str  # "line", "area", or a marker: "circle", "square", "diamond"
    colour: str
    width: float = 2.0
    dash: str = "solid"
    opacity: float = 1.0  # of the fill
    size: int = 70  # a marker's area in square pixels

    @property
    def joined(self) -> bool:
        return self.shape in ("line", "area")


@dataclass(frozen=True, eq=False)
class Layer:
    """Points, or lines and polygons separated by NaN. With a label it appears in the key."""

    x: ArrayLike
    y: ArrayLike
    label: str = ""

    def coordinates(self, keep_gaps: bool) -> tuple[np.ndarray, np.ndarray]:
        x, y = np.asarray(self.x, dtype=float), np.asarray(self.y, dtype=float)
        finite = np.isfinite(x) & np.isfinite(y)
        if keep_gaps and finite.any():
            return np.where(finite, x, x[finite][0]), np.where(finite, y, np.nan)
        return x[finite], y[finite]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    low: float = 0.0
    high: float = 1.0
    levels: tuple[str, ...] = ()  # names for the positions 0, 1, ...
    percent: bool = False
    numbered: bool = True

    @classmethod
    def spanning(cls, label: str, *values: ArrayLike) -> "Axis":
        """An axis that holds all the values, with a little room at each end."""
        joined = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
        finite = joined[np.isfinite(joined)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        flat = high - low <= 1e-9 * max(abs(low), abs(high))
        room = (0.1 * abs(high) or 1.0) if flat else 0.06 * (high - low)
        return cls(label, low - room, high + room)

    @classmethod
    def of_levels(cls, variable: Variable) -> "Axis":
        names = tuple(variable.label(level) for level in variable.levels)
        return cls(variable.name, -0.5, len(names) - 0.5, names)

    @property
    def crowded(self) -> bool:
        """Whether the level names are too long to stand side by side."""
        return len(self.levels) * max(map(len, self.levels), default=0) > _LETTERS_ACROSS

    def holding(self, *values: ArrayLike) -> "Axis":
        """This axis if the values lie on it, or else a longer one."""
        needed = Axis.spanning("", [self.low, self.high], *values)
        joined = np.concatenate([np.ravel(part) for part in values])
        low = needed.low if (joined < self.low).any() else self.low
        return replace(self, low=low, high=needed.high if (joined > self.high).any() else self.high)

    def share(self, values: ArrayLike) -> np.ndarray:
        """How far along the axis each value lies, from 0 to 1."""
        return (np.asarray(values) - self.low) / (self.high - self.low)

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        if self.levels:
            return [(float(at), name) for at, name in enumerate(self.levels)]
        if not self.numbered:
            return [(self.low, "")]
        step = round_step((self.high - self.low) / most)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        if len(counts) < 2:  # one number gives no scale
            return self.ticks(most + 1)
        values = [float(f"{count * step:.12g}") for count in counts]
        ticks = [(value, self._tick_text(value, step)) for value in values]
        while len(ticks) > 2 and len(ticks) * max(len(text) for _, text in ticks) > 6 * most:
            ticks = ticks[::2]  # long numbers need more room
        return ticks

    def _tick_text(self, value: float, step: float) -> str:
        scale, suffix = 1.0, ""
        if self.percent:
            scale, suffix = 0.01, "%"
        elif value and step >= 500:
            scale, suffix = (
                (1e9, "bn") if step >= 5e8 else (1e6, "M") if step >= 5e5 else (1e3, "k")
            )
        return f"{value / scale:.8g}{suffix}".replace("-", "−")


@dataclass(frozen=True)
class Chart:
    """A whole plot. One with no layers shows its notes in place of the picture.

    `gist` stands for `notes` that are too long to be shown at once on the screen.
    """

    title: str
    x: Axis = Axis()
    y: Axis = Axis()
    layers: dict[str, Layer] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    gist: str = ""

    @property
    def note(self) -> str:
        return " ".join(self.notes)

    def without(self, said: Collection[str]) -> "Chart":
        """Without the notes that stand elsewhere on the page."""
        return replace(self, notes=tuple(note for note in self.notes if note and note not in said))

    def legible(self) -> "Chart":
        """Turned on its side if that gives its level names room, with the first at the top."""
        if not self.x.crowded:
            return self
        last = len(self.x.levels) - 1
        layers = {
            name: Layer(layer.y, last - np.asarray(layer.x, dtype=float), layer.label)
            for name, layer in self.layers.items()
        }
        return replace(self, x=self.y, y=replace(self.x, levels=self.x.levels[::-1]), layers=layers)


def as_preview(chart: Chart) -> Chart:
    """A sample's chart, without its notes: only all the rows can warn, test or refuse."""
    if not any(np.size(layer.x) for layer in chart.layers.values()):
        return Chart(chart.title, notes=("Waiting for all the rows…",))
    note = "Drawn from a sample. It is replaced once all the rows have been used and checked."
    return replace(chart, notes=(note,), gist="Preview")


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20, ... (at any power of ten) that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
