"""A chart as SVG, for the report, and the key that goes under a chart everywhere."""

import math
from functools import cache

import numpy as np

from slem_widgets.present.charts.chart import Chart, Pen, shorten
from slem_widgets.present.charts.pens import PENS
from slem_widgets.present.markup import fragment

WIDTH, HEIGHT = 440, 280
LEFT, RIGHT, TOP = 62, WIDTH - 14, 10
_SWATCHES = {"line": ([0, 20], [7, 7]), "area": ([3, 3, 17, 17, 3], [12, 2, 2, 12, 12])}


def caption(chart: Chart) -> str:
    key = [(_swatch(name), layer.label) for name, layer in chart.layers.items() if layer.label]
    return fragment("chart.caption", key, chart.note)


def chart_svg(chart: Chart) -> str:
    bottom = HEIGHT - (78 if chart.x.slanted else 44)

    def across(values: np.ndarray | float) -> np.ndarray:
        return (LEFT + chart.x.share(values) * (RIGHT - LEFT)).round(1)

    def down(values: np.ndarray | float) -> np.ndarray:
        return (bottom - chart.y.share(values) * (bottom - TOP)).round(1)

    marks = []
    for name, pen in PENS.items():
        if name in chart.layers:
            x, y = chart.layers[name].coordinates(keep_gaps=pen.joined)
            marks.append(_mark(pen, across(x), down(y)))
    labels = shorten(chart.x.label, 56), shorten(chart.y.label, 36)
    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "top": TOP}
    return fragment("chart.picture", chart, labels, marks, across, down, bottom=bottom, **frame)


@cache
def _swatch(name: str) -> str:
    x, y = np.array(_SWATCHES.get(PENS[name].shape, ([10], [7])), dtype=float)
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
