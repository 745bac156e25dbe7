"""The explorer's plots, for a reader who has no explorer and may not see the data."""

from dataclasses import replace

import numpy as np

from slem.errors import SlemError
from slem_widgets.present.charts.chart import Axis, Chart
from slem_widgets.present.charts.layers import level_line
from slem_widgets.state.analysis import Analysis

_LEVEL_LINES = ("zero", "average")


def as_observed(analysis: Analysis) -> Analysis:
    """The same analysis with every control off."""
    return replace(analysis, document=replace(analysis.document, interventions={}))


def without_extremes(chart: Chart) -> Chart:
    """On screen a curve's axis ends at the data's least and greatest values, which are two rows'.

    This one ends with the curve. Raises SlemError, with the reason, if nothing is drawn.
    """
    if not chart.layers:
        raise SlemError(chart.note)
    layers = {name: layer for name, layer in chart.layers.items() if name != "tails"}
    across = chart.x
    if not across.levels:
        drawn = (layer.x for name, layer in layers.items() if name not in _LEVEL_LINES)
        across = Axis.spanning(across.label, *drawn)
    for name in layers.keys() & _LEVEL_LINES:
        layers[name] = level_line(across, np.asarray(layers[name].y)[0], layers[name].label)
    up = Axis.spanning(chart.y.label, *(layer.y for layer in layers.values()))
    return replace(chart, x=across, y=replace(up, percent=chart.y.percent), layers=layers)


def on_common_axes(charts: list[Chart]) -> list[Chart]:
    """So that nothing jumps from one to the next."""

    def widest(axes: list[Axis]) -> Axis:
        low, high = min(axis.low for axis in axes), max(axis.high for axis in axes)
        return replace(axes[0], low=low, high=high)

    across, up = widest([chart.x for chart in charts]), widest([chart.y for chart in charts])
    return [replace(chart, x=across, y=up) for chart in charts]
