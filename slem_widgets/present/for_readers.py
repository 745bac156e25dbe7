"""The explorer's plots and numbers, for a reader who has no explorer and may not see the data."""

from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from slem.data.censored_time import CensoredTime
from slem.errors import SlemError
from slem.model.censoring import in_arm
from slem.questions.question import Question
from slem_widgets.present.anonymity import FEWEST, crowded, crowded_times
from slem_widgets.present.charts.chart import Axis, Chart
from slem_widgets.present.charts.layers import level_line
from slem_widgets.present.markup import Table, Term, fragment
from slem_widgets.state.analysis import Analysis

_LEVEL_LINES = ("zero", "average")
_NUMBERS = [
    *("estimate", "ci_low", "ci_high", "band_low", "band_high", "standardised"),
    *("share", "share_low", "share_high", "rho", "before", "after"),
]
_STRAIGHTENED = f"Each curve rises evenly over at least {FEWEST} events, so no step is one row's."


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
        numbers = table.columns.intersection(_NUMBERS)
        if method == "risk_curves":
            self._straighten(table)
        elif method == "heterogeneity":
            for end in ("lowest", "highest"):
                places = table[f"{end}_at"].items()
                table.loc[[at in self.rare_levels(name) for name, at in places], end] = np.nan
        elif method == "balance":
            terms = zip(table["variable"], table["level"], strict=True)
            table.loc[[self._tells_of_few(*term) for term in terms], numbers] = np.nan
        for column in table.columns.intersection(["value", "arm"]):
            rare = self.rare_levels(by or self.question.treatment.name)
            table.loc[table[column].isin(rare), numbers] = np.nan
        return table

    def rare_levels(self, name: str) -> list[Any]:
        rows, levels = self.snapshot.every_row, self.variables[name].levels
        each = (rows.weights[rows.column(name) == at] for at in range(len(levels)))
        return [level for level, weights in zip(levels, each, strict=True) if not crowded(weights)]

    def _tells_of_few(self, name: str, level: Any) -> bool:
        """A level's share does so too if the few are all the other rows."""
        rare = self.rare_levels(name)
        return level in rare or bool(rare) and len(rare) == len(self.variables[name].levels) - 1

    def _straighten(self, curves: pd.DataFrame) -> None:
        """A step in a curve of risk would be one row's time, so each piece spans several events."""
        question, rows = self.question, self.snapshot.every_row
        treatment, outcome = question.treatment, question.outcome
        assert isinstance(outcome, CensoredTime)
        times, events = outcome.follow_up(rows.data)
        struck = (events == 1) & question.among.in_ranges(rows.column, rows.size)
        for arm, curve in curves.groupby("arm", observed=True):
            own = struck & in_arm(treatment, rows.column(treatment.name), treatment.code(arm))
            kept = crowded_times(curve["time"].to_numpy(), times[own], rows.weights[own])
            ends = curve.loc[curve["time"].isin(kept), curves.columns.intersection(_NUMBERS)]
            if len(kept) > 1 and not crowded(rows.weights[own & (times <= kept[0])]):
                ends.iloc[0] = 0.0
            for name in ends:
                curves.loc[curve.index, name] = np.interp(curve["time"], kept, ends[name])
        curves.attrs["notes"] = (*curves.attrs["notes"], _STRAIGHTENED)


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


def written_out(table: Table) -> Table:
    """Paper has no pop-ups, so what a cell's would say stands under it."""

    def parts(cell: object) -> tuple[object, ...]:
        if isinstance(cell, tuple):
            return tuple(chain.from_iterable(map(parts, cell)))
        if isinstance(cell, Term) and cell.explanation:
            return str(cell), fragment("parts.small", cell.explanation)
        return (cell,)

    return replace(table, rows=[replace(row, cells=[*map(parts, row.cells)]) for row in table.rows])
