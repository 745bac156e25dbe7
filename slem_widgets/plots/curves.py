"""Layers for an estimate that varies along a variable, be it continuous or in levels."""

import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem_widgets.plots.chart import Layer, boxes, positions, ribbon

_BESIDE = 0.17  # how far from a level's centre the points to compare with are drawn


def curve_layers(
    variable: Variable, table: pd.DataFrame, label: str, truth: pd.DataFrame | None
) -> dict[str, Layer]:
    """The estimate, with its band once the table has one, and the truth if it is known."""
    x = positions(variable, list(table["value"]))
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


def set_position(variable: Variable, value: object) -> float | None:
    """Where on its axis an intervention puts everybody, if it gives them all one value."""
    one_value = value is not None and pd.api.types.is_scalar(value)
    return float(variable.code(value)) if one_value else None
