"""The explorer's plots and numbers, for a reader who has no explorer and may not see the data."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from slem.errors import SlemError
from slem.questions.question import Question
from slem_widgets.present.anonymity import FEWEST
from slem_widgets.present.charts.chart import Axis, Chart
from slem_widgets.present.charts.layers import level_line
from slem_widgets.state.analysis import Analysis

_LEVEL_LINES = ("zero", "average")
_NUMBERS = ["estimate", "ci_low", "ci_high", "band_low", "band_high", "standardised"]


class ForReaders(Analysis):
    """With no estimate for a level so rare that it would be one row's outcome in disguise."""

    @classmethod
    def of(cls, analysis: Analysis, **changes: Any) -> "ForReaders":
        """`changes` are to its document."""
        return cls(replace(analysis.document, **changes), analysis.snapshot, analysis.truth)

    @cached_property
    def arrows(self) -> pd.DataFrame:
        def about_few(question: Question | None) -> bool:
            if question is None:
                return False
            rare = self.rare_levels(question.treatment.name)
            return any(value in rare for value in question.contrast.values)

        arrows = super().arrows.copy()
        hidden = arrows["question"].map(about_few).astype(bool) & ~arrows["total"].astype(bool)
        arrows.loc[hidden, arrows.columns.intersection(_NUMBERS)] = np.nan
        arrows.loc[hidden, "note"] = "Left out, since too few rows have one of these levels."
        return arrows

    def table(self, method: str, by: str | None = None, **more: Any) -> pd.DataFrame:
        table = super().table(method, by, **more).copy()
        if "value" in table:
            rare = self.rare_levels(by or self.question.treatment.name)
            table.loc[table["value"].isin(rare), table.columns.intersection(_NUMBERS)] = np.nan
        return table

    def rare_levels(self, name: str) -> list[Any]:
        levels, codes = self.variables[name].levels, self.snapshot.every_row.column(name)
        return [level for at, level in enumerate(levels) if (codes == at).sum() < FEWEST]


def without_extremes(chart: Chart) -> Chart:
    """On screen a curve's axis ends at the data's least and greatest values, which are two rows'.

    This one ends with the curve. Raises SlemError, with the reason, if nothing is drawn.
    """
    if not chart.layers:
        raise SlemError(chart.note)
    # The shared page draws a WhatIfCurve, whose tails run out to those two values.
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
