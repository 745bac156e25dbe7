"""The shapes that charts are made of, and an estimate that varies along a variable."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.typing import DataFrameGroupBy

from slem.data.variables import Variable
from slem.errors import NotIdentifiedError
from slem_widgets.present.anonymity import FEWEST
from slem_widgets.present.charts.chart import Axis, Layer, round_step
from slem_widgets.present.what_if import position_of
from slem_widgets.present.wording import refusal_note

_BESIDE = 0.2  # how far from a level's centre the points to compare with are drawn
_BAR = 0.2  # an interval's bar is wider than the dot on it, which could otherwise hide it
_MOST_GROUPS = 10


def with_gaps(pieces: Iterable[ArrayLike]) -> np.ndarray:
    parts = [part for piece in pieces for part in (np.asarray(piece, dtype=float), [np.nan])]
    return np.concatenate(parts[:-1]) if parts else np.empty(0)


def boxes(
    centres: ArrayLike, bottoms: ArrayLike, tops: ArrayLike, width: float, label: str = ""
) -> Layer:
    rows = list(zip(*np.broadcast_arrays(centres, bottoms, tops), strict=True))
    return Layer(
        with_gaps(centre + width / 2 * np.array([-1, -1, 1, 1, -1]) for centre, _, _ in rows),
        with_gaps([bottom, top, top, bottom, bottom] for _, bottom, top in rows),
        label,
    )


def skyline(edges: np.ndarray, heights: np.ndarray, label: str = "") -> Layer:
    """The outline of a histogram."""
    return Layer(np.repeat(edges, 2), np.r_[0.0, np.repeat(heights, 2), 0.0], label)


def ribbon(x: ArrayLike, low: ArrayLike, high: ArrayLike, label: str = "") -> Layer:
    return Layer(np.r_[x, np.flip(x)], np.r_[low, np.flip(high)], label)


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
        name = "95%"
        layers["band"] = boxes(*span, _BAR, name) if variable.discrete else ribbon(*span, name)
    if truth is not None:
        layers[f"truth{points}"] = Layer(beside(variable, x, +1), truth["estimate"], "truth")
    return layers


def grouped(x: np.ndarray, y: np.ndarray, discrete: bool = False) -> DataFrameGroupBy:
    """The complete rows by each value of x, or by its tenths, leaving out the tiny groups."""
    rows = pd.DataFrame({"x": x, "y": y}).dropna()
    keys = rows["x"]
    if not discrete and keys.nunique() > _MOST_GROUPS:
        bins = int(np.clip(len(rows) // 20, 3, _MOST_GROUPS))
        keys = pd.qcut(keys, bins, labels=False, duplicates="drop")
    return rows.groupby(keys.where(keys.map(keys.value_counts()) >= FEWEST).to_numpy())


def refusal_notes(dag: nx.DiGraph, refusal: NotIdentifiedError) -> tuple[str, ...]:
    """A reason that is no path stands apart, since the headline may give it already."""
    return (refusal_note(dag, refusal),) if refusal.path else ("Not identified.", str(refusal))


def blank_curve(variable: Variable, notes: tuple[str, ...]) -> pd.DataFrame:
    """In place of a refused curve, so that what is observed or true can still be drawn."""
    table = pd.DataFrame({"value": variable.grid()})
    table[["estimate", "ci_low", "ci_high"]] = np.nan
    table.attrs["notes"] = notes
    return table


def gist_of(table: pd.DataFrame, otherwise: str = "") -> str:
    """A few words that stand for a curve's notes."""
    if table["estimate"].isna().all():
        return "Not identified"
    return "⚠ Poor overlap" if table.attrs["poor_overlap"] else otherwise or "Note"


def beside(variable: Variable, x: np.ndarray, side: int) -> np.ndarray:
    return x + side * _BESIDE if variable.discrete else x


def histogram_edges(variable: Variable, low: float, high: float, most: int) -> np.ndarray:
    """Round edges. Those for whole numbers lie between them, so that each bin holds as many."""
    width = round_step(((high - low) or 1.0) / most)
    width, offset = (max(width, 1.0), 0.5) if variable.integer else (width, 0.0)
    return width * np.arange(np.floor(low / width), np.floor(high / width) + 2) - offset


def marker_on(curve: Layer | None, variable: Variable, held: Mapping[str, Any]) -> dict[str, Layer]:
    """A ring on the curve where the variable's control stands, if the curve reaches there."""
    x = position_of(variable, held)
    if curve is None or x is None:
        return {}
    along, heights = curve.coordinates(keep_gaps=False)
    if not len(along) or (variable.discrete and x not in along):
        return {}
    order = np.argsort(along)
    return {"marker": Layer([x], [np.interp(x, along[order], heights[order], np.nan, np.nan)])}
