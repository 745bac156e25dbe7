"""A dot for each sample's estimate: the pile's place shows bias, and its width shows chance."""

from collections import Counter

import numpy as np
import pandas as pd

from slem.questions.display import Display
from slem.wording import format_number
from slem_widgets.present.charts.chart import Axis
from slem_widgets.present.markup import render

_DOT = 2  # the width of a stack, as a percentage of the axis


def piles_html(
    table: pd.DataFrame, labels: dict[str, str], truth: float | None, display: Display
) -> str:
    """One row of stacked dots for each labelled column."""
    table, truth = display.scaled(table), truth and display.scaled(truth)
    axis = Axis.spanning("", table[list(labels)].to_numpy(), [display.null, truth or display.null])

    def across(value: float) -> float:
        return float(np.round(100 * axis.share(value), 1))

    piles = []
    for name, label in labels.items():
        values = table[name].dropna()
        stacks = Counter(round(across(value) / _DOT) * _DOT for value in values)
        piles.append((label, _summary(values, len(table), truth), f"slem-{name}", stacks))
    label = f"Effect ({display.label})" if display.label else "Effect"
    return render("chart.piles", piles, truth, axis.ticks(), across, label)


def _summary(values: pd.Series, samples: int, truth: float | None) -> str:
    if values.empty:
        return "gives no estimate" if samples else ""
    if len(values) == 1:
        return format_number(values.iloc[0])
    words = f"{format_number(values.mean())}, SD {format_number(values.std())}"
    if truth is None:
        return words
    return f"{words}, off by {format_number(values.mean() - truth, signed=True)}"
