"""A chart as SVG text, for the report, and the key that goes under a chart everywhere."""

import math
from html import escape

import numpy as np

from slem_widgets.plots.chart import Axis, Chart, Pen, shorten

WIDTH, HEIGHT = 440, 280
LEFT, RIGHT, TOP = 62, WIDTH - 14, 10
DASHES = {"solid": "none", "dashed": "7 5", "dotted": "2 4", "dash_dotted": "8 3 2 3"}


def key_html(chart: Chart, pens: dict[str, Pen]) -> str:
    return " ".join(
        f'<span class="slem-key-entry">{_swatch(pens[name])}{escape(layer.label)}</span>'
        for name, layer in chart.layers.items()
        if layer.label
    )


def chart_svg(chart: Chart, pens: dict[str, Pen]) -> str:
    bottom = HEIGHT - (78 if chart.x.slanted else 44)

    def across(values: np.ndarray | float) -> np.ndarray:
        return LEFT + _share(chart.x, values) * (RIGHT - LEFT)

    def down(values: np.ndarray | float) -> np.ndarray:
        return bottom - _share(chart.y, values) * (bottom - TOP)

    parts = [f'<path d="M{LEFT} {TOP}V{bottom}H{RIGHT}" fill="none" stroke="#888"/>']
    for value, text in chart.y.ticks():
        parts.append(f'<path d="M{LEFT} {down(value):.1f}H{RIGHT}" stroke="#888" opacity=".25"/>')
        parts.append(_text(text, LEFT - 6, down(value) + 4, anchor="end"))
    for value, text in chart.x.ticks():
        parts.append(f'<path d="M{across(value):.1f} {bottom}v4" stroke="#888"/>')
        anchor, turn = ("end", -35) if chart.x.slanted else ("middle", 0)
        parts.append(_text(text, across(value), bottom + 17, anchor, turn))
    parts.append(_text(shorten(chart.x.label, 56), (LEFT + RIGHT) / 2, HEIGHT - 8))
    parts.append(_text(shorten(chart.y.label, 36), 14, (TOP + bottom) / 2, turn=-90))
    # A nested svg clips the marks to the axes, and needs no id that could clash in a page.
    box = f"{LEFT} {TOP} {RIGHT - LEFT} {bottom - TOP}"
    parts.append(
        f'<svg x="{LEFT}" y="{TOP}" width="{RIGHT - LEFT}" height="{bottom - TOP}" viewBox="{box}">'
    )
    for name, pen in pens.items():
        if name in chart.layers:
            x, y = chart.layers[name].coordinates(keep_gaps=pen.shape in ("line", "area"))
            parts.append(_shape(pen, across(x), down(y)))
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(chart.title)}" '
        f'font-size="12" fill="currentColor">{"".join(parts)}</svg></svg>'
    )


def _share(axis: Axis, values: np.ndarray | float) -> np.ndarray:
    return (np.asarray(values) - axis.low) / (axis.high - axis.low)


def _text(
    text: str, x: np.ndarray | float, y: np.ndarray | float, anchor: str = "middle", turn: int = 0
) -> str:
    place = f"translate({x:.1f} {y:.1f}) rotate({turn})"
    return f'<text transform="{place}" text-anchor="{anchor}">{escape(text)}</text>'


def _swatch(pen: Pen) -> str:
    x: list[float]
    y: list[float]
    if pen.shape == "line":
        x, y = [0, 20], [7, 7]
    elif pen.shape == "area":
        x, y = [3, 3, 17, 17, 3], [12, 2, 2, 12, 12]
    else:
        x, y = [10], [7]
    shape = _shape(pen, np.array(x, dtype=float), np.array(y, dtype=float))
    return f'<svg width="20" height="14" overflow="visible" aria-hidden="true">{shape}</svg>'


def _shape(pen: Pen, x: np.ndarray, y: np.ndarray) -> str:
    if pen.shape in ("line", "area"):
        starts = np.r_[True, np.isnan(y[:-1])][: len(y)]
        steps = zip(starts, x, y, strict=True)
        path = "".join(f"{'M' if new else 'L'}{a:.1f} {b:.1f}" for new, a, b in steps if b == b)
    else:
        outline = _marker_outline(pen)
        path = "".join(f"M{a:.1f} {b:.1f}{outline}" for a, b in zip(x, y, strict=True))
    fill = "none" if pen.shape == "line" else pen.colour
    return (
        f'<path d="{path}" style="fill:{fill};stroke:{pen.colour}" fill-opacity="{pen.opacity}" '
        f'stroke-width="{pen.width}" stroke-dasharray="{DASHES[pen.dash]}"/>'
    )


def _marker_outline(pen: Pen) -> str:
    r = round(math.sqrt(pen.size) / 2)
    return {
        "circle": f"m{-r} 0a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0",
        "square": f"m{-r} {-r}h{2 * r}v{2 * r}h{-2 * r}z",
        "diamond": "m0 -7l5 7l-5 7l-5 -7z",
        "cross": "m-1.5 -5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    }[pen.shape]
