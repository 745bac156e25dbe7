"""A chart as SVG, for the report, and the key that goes under a chart everywhere."""

import math
from functools import cache
from textwrap import wrap

import numpy as np

from slem_widgets.present.charts.chart import Chart, Pen
from slem_widgets.present.charts.pens import PENS
from slem_widgets.present.markup import fragment

WIDTH, HEIGHT = 440, 280
TOP = 10
_LINE, _LETTER = 13, 6.6  # the room that text takes
_SWATCHES = {"line": ([0, 16], [7, 7]), "area": ([2, 2, 14, 14, 2], [12, 2, 2, 12, 12])}


def key(chart: Chart) -> list[tuple[str, str]]:
    """A swatch and a label for each layer that has one."""
    return [(swatch(name), layer.label) for name, layer in chart.layers.items() if layer.label]


def caption(chart: Chart) -> str:
    return fragment("chart.caption", key(chart), chart.note)


def chart_svg(chart: Chart) -> str:
    chart = chart.legible()
    labels = wrap(chart.x.label, 52), wrap(chart.y.label, 32)
    rows = [(value, wrap(text, 20)) for value, text in chart.y.ticks()]
    widest = max((len(line) for _, lines in rows for line in lines), default=0)
    left = round(18 + _LINE * len(labels[1]) + _LETTER * widest)
    right = WIDTH - round(max(14, *(_LETTER * len(text) / 2 for _, text in chart.x.ticks())))
    needed = len(rows) * _LINE * max((len(lines) for _, lines in rows), default=0)
    bottom = max(HEIGHT - 31 - _LINE * len(labels[0]), TOP + needed)

    def across(values: np.ndarray | float) -> np.ndarray:
        return (left + chart.x.share(values) * (right - left)).round(1)

    def down(values: np.ndarray | float) -> np.ndarray:
        return (bottom - chart.y.share(values) * (bottom - TOP)).round(1)

    marks = []
    for name, pen in PENS.items():
        if name in chart.layers:
            x, y = chart.layers[name].coordinates(keep_gaps=pen.joined)
            marks.append(_mark(pen, across(x), down(y)))
    size = {"width": WIDTH, "height": bottom + 31 + _LINE * len(labels[0])}
    frame = {"left": left, "right": right, "top": TOP, "bottom": bottom}
    return fragment("chart.picture", chart, labels, rows, marks, across, down, **size, **frame)


@cache
def swatch(name: str) -> str:
    x, y = np.array(_SWATCHES.get(PENS[name].shape, ([8], [7])), dtype=float)
    return _mark(PENS[name], x, y)


def _mark(pen: Pen, x: np.ndarray, y: np.ndarray) -> str:
    if pen.joined:
        starts = np.r_[True, np.isnan(y[:-1])][: len(y)]
        steps = zip(starts, x, y, strict=True)
        path = "".join(f"{'M' if new else 'L'}{a} {b}" for new, a, b in steps if not np.isnan(b))
    else:
        outline = _marker_outline(pen)
        path = "".join(f"M{a} {b}{outline}" for a, b in zip(x, y, strict=True))
    return fragment("chart.mark", pen, path)


def _marker_outline(pen: Pen) -> str:
    r = round(math.sqrt(pen.size) / 2)
    return {
        "circle": f"m{-r} 0a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0",
        "square": f"m{-r} {-r}h{2 * r}v{2 * r}h{-2 * r}z",
        "diamond": "m0 -7l5 7l-5 7l-5 -7z",
    }[pen.shape]
