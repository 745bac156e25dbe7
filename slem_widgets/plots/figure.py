"""A bqplot figure whose marks are made once, and then only given new coordinates."""

from dataclasses import replace

import bqplot as bq
import ipywidgets as widgets
import numpy as np

from slem_widgets.plots.courier import Carried
from slem_widgets.present.charts.chart import Axis, Chart, Layer, Pen
from slem_widgets.present.charts.pens import PENS

NOTHING = Layer([], [])


class _Lines(Carried, bq.Lines):
    pass


class _Scatter(Carried, bq.Scatter):
    pass


class ChartFigure:
    """One mark per pen. `draw` sends the browser only what differs from the last chart.

    The axes' labels, and level names down the side, are left to HTML, which can wrap them.
    """

    def __init__(self, pens: tuple[str, ...]) -> None:
        scales = {"x": bq.LinearScale(min=0, max=1), "y": bq.LinearScale(min=0, max=1)}
        self.marks = {name: _mark(pen, scales) for name, pen in PENS.items() if name in pens}
        self._x = bq.Axis(scale=scales["x"], grid_lines="none")
        self._y = bq.Axis(scale=scales["y"], side="left")
        self._drawn = Chart("", Axis(high=0), Axis(high=0))
        self.figure = bq.Figure(
            marks=list(self.marks.values()),
            axes=[self._x, self._y],
            scale_x=scales["x"],
            scale_y=scales["y"],
            padding_y=0,
            animation_duration=0,
            display_toolbar=False,
            layout=widgets.Layout(width="auto", height="100%", min_width="0", margin="0"),
        )

    def draw(self, chart: Chart) -> None:
        if not chart.layers:  # then the figure is hidden, and its axes may stay as they are
            chart = replace(self._drawn, layers={})
        if chart.x != self._drawn.x:
            _set_axis(self._x, chart.x, chart.x.ticks(3 if chart.y.levels else 6))
        if chart.y != self._drawn.y:
            ticks = [(at, "" if chart.y.levels else text) for at, text in chart.y.ticks(7)]
            _set_axis(self._y, chart.y, ticks)
            # The stylesheet lines up level names with the top and bottom margins.
            left = 6 + 9 * max((len(text) for _, text in ticks), default=0)
            self.figure.fig_margin = {"top": 8, "right": 16, "bottom": 24, "left": max(left, 14)}
        for name, mark in self.marks.items():
            layer = chart.layers.get(name, NOTHING)
            if layer is not self._drawn.layers.get(name, NOTHING):
                _set_coordinates(mark, layer)
        self._drawn = chart


def _mark(pen: Pen, scales: dict[str, bq.Scale]) -> Carried:
    shared = {
        "scales": scales,
        "colors": [pen.colour],
        "stroke_width": pen.width,
        "enable_hover": False,
        # The axes are set from the chart, so new coordinates need not redraw the other marks.
        "preserve_domain": {"x": True, "y": True},
    }
    if pen.shape == "line":
        return _Lines(line_style=pen.dash, **shared)
    if pen.shape == "area":
        return _Lines(fill="inside", fill_opacities=[pen.opacity], **shared)
    hollow = pen.opacity == 0
    return _Scatter(
        marker=pen.shape,
        default_size=pen.size,
        fill=not hollow,
        opacities=[pen.opacity or 1.0],
        **shared,
    )


def _set_coordinates(mark: bq.Mark, layer: Layer) -> None:
    x, y = layer.coordinates(keep_gaps=isinstance(mark, bq.Lines))
    with mark.hold_sync():
        for name, values in [("x", x), ("y", y)]:
            if not np.array_equal(getattr(mark, name), values, equal_nan=True):
                setattr(mark, name, values)


def _set_axis(widget: bq.Axis, axis: Axis, ticks: list[tuple[float, str]]) -> None:
    # bqplot writes tick text a frame late, with the labels it had then, so these go first.
    widget.tick_labels = {_as_javascript_prints(value): text for value, text in ticks}
    with widget.scale.hold_sync():
        widget.scale.min, widget.scale.max = axis.low, axis.high
    with widget.hold_sync():
        # Neither limit is reached, but the change replaces any text still waiting for its frame.
        widget.num_ticks = 101 if widget.num_ticks == 100 else 100
        widget.tick_values = np.array([value for value, _ in ticks], dtype=float)


def _as_javascript_prints(value: float) -> str:
    """bqplot looks a tick's label up under the tick's value as text."""
    return np.format_float_positional(value, trim="-")
