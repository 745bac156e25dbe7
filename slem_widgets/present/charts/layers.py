"""The shapes that charts are made of, and an estimate that varies along a variable."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from slem.data.variables import Variable
from slem_widgets.present.charts.chart import Axis, Layer

_BESIDE = 0.17  # how far from a level's centre the points to compare with are drawn


def _with_gaps(pieces: Iterable[ArrayLike]) -> np.ndarray:
    parts = [part for piece in pieces for part in (np.asarray(piece, dtype=float), [np.nan])]
    return np.concatenate(parts[:-1]) if parts else np.empty(0)


def boxes(
    centres: ArrayLike, bottoms: ArrayLike, tops: ArrayLike, width: float, label: str = ""
) -> Layer:
    rows = list(zip(*np.broadcast_arrays(centres, bottoms, tops), strict=True))
    return Layer(
        _with_gaps(centre + width / 2 * np.array([-1, -1, 1, 1, -1]) for centre, _, _ in rows),
        _with_gaps([bottom, top, top, bottom, bottom] for _, bottom, top in rows),
        label,
    )


def skyline(edges: np.ndarray, heights: np.ndarray, label: str = "", base: float = 0.0) -> Layer:
    """The outline of a histogram."""
    return Layer(np.repeat(edges, 2), base + np.r_[0.0, np.repeat(heights, 2), 0.0], label)


def ribbon(x: np.ndarray, low: np.ndarray, high: np.ndarray, label: str = "") -> Layer:
    return Layer(np.r_[x, x[::-1]], np.r_[low, high[::-1]], label)


def level_line(axis: Axis, height: float, label: str = "") -> Layer:
    return Layer([axis.low, axis.high], [height, height], label)


def curve_layers(
    variable: Variable, table: pd.DataFrame, label: str, truth: pd.DataFrame | None
) -> dict[str, Layer]:
    """The estimate, with its interval where it has one, and the truth if it is known."""
    x = np.array([variable.code(value) for value in table["value"]])
    estimate, low, high = (
        table[name].to_numpy(float) for name in ("estimate", "ci_low", "ci_high")
    )
    points = " points" if variable.discrete else ""
    layers = {f"estimate{points}": Layer(x, estimate, label)} if np.isfinite(estimate).any() else {}
    known = np.isfinite(low) & np.isfinite(high)
    if known.any():
        span = (x[known], low[known], high[known])
        name = "95% interval"
        layers["band"] = boxes(*span, 0.14, name) if variable.discrete else ribbon(*span, name)
    if truth is not None:
        layers[f"truth{points}"] = Layer(beside(variable, x, +1), truth["estimate"], "truth")
    return layers


def blank_curve(variable: Variable, note: str) -> pd.DataFrame:
    """In place of a refused curve, so that what is observed or true can still be drawn."""
    table = pd.DataFrame({"value": variable.grid()})
    table[["estimate", "ci_low", "ci_high"]] = np.nan
    table.attrs["note"] = note
    return table


def beside(variable: Variable, x: np.ndarray, side: int) -> np.ndarray:
    return x + side * _BESIDE if variable.discrete else x


def histogram_edges(variable: Variable, low: float, high: float, bins: int) -> np.ndarray:
    """Whole numbers get bins of a whole width, or some bins would catch more values than others."""
    if not variable.integer:
        return np.linspace(low, high, bins + 1) if high > low else low + np.array([-0.5, 0.5])
    width = max(1, round((high - low) / bins))
    return np.arange(np.floor(low) - 0.5, high + width, width)
