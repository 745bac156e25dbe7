"""A dot for each sample's estimate: the pile's place shows bias, and its width shows chance."""

from collections import Counter

import numpy as np
import pandas as pd

from slem_widgets.present import colours
from slem_widgets.present.charts.chart import Axis
from slem_widgets.present.markup import render
from slem_widgets.present.wording import number

LEFT, RIGHT, DOT = 8, 432, 6
COLOURS = {"naive": colours.ORANGE, "yours": colours.BLUE, "experiment": colours.PURPLE}


def repeats_svg(table: pd.DataFrame, labels: dict[str, str], truth: float | None) -> str:
    """One row of stacked dots for each labelled column."""
    axis = Axis.spanning("", table[list(labels)].to_numpy(), [0.0, truth or 0.0])

    def across(value: float) -> float:
        return float(np.round(LEFT + axis.share(value) * (RIGHT - LEFT), 1))

    piles = []
    for name, label in labels.items():
        values = table[name].dropna()
        stacks = Counter(round(across(value) / DOT) * DOT for value in values)
        piles.append((label, _summary(values, len(table), truth), COLOURS[name], stacks))
    return render("teaching.piles", piles, truth, axis.ticks(8), across, LEFT, RIGHT, DOT)


def _summary(values: pd.Series, samples: int, truth: float | None) -> str:
    if values.empty:
        return "gives no estimate" if samples else ""
    if len(values) == 1:
        return number(values.iloc[0])
    words = f"mean {number(values.mean())}, SD {number(values.std())}"
    if truth is None:
        return words
    return f"{words}, off by {number(values.mean() - truth, signed=True)}"
