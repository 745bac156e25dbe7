"""The outcome against do(treatment), beside the relation that is merely observed."""

from dataclasses import replace

import numpy as np

from slem.errors import NotIdentifiedError
from slem.questions.interventions import read_setting
from slem.questions.question import Question
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import (
    beside,
    blank_curve,
    boxes,
    curve_layers,
    histogram_edges,
    skyline,
)
from slem_widgets.present.what_if import common_value
from slem_widgets.present.wording import given_note, refusal_note, sentences
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.snapshot import WhatIf

_OBSERVED_BINS = 10
_TAIL_POINTS = 4
_DATA_STRIP = 0.2  # the room under the curves for where the data lie, as a share of their range


def effect_chart(analysis: Analysis) -> Chart:
    question, given = analysis.question, analysis.given()
    treatment, asked = question.treatment, {"level": question.level, "given": given}
    try:
        curve = analysis.table("response_curve", **asked)
    except NotIdentifiedError as refusal:
        curve = blank_curve(treatment, refusal_note(analysis.document.dag, refusal))
    truth = analysis.ask_truth("response_curve", values=list(curve["value"]), **asked)
    layers = curve_layers(treatment, curve, "if set (do)", truth)
    x, y = _observed_means(analysis)
    layers["observed points"] = Layer(beside(treatment, x, -1), y, "as observed")
    if treatment.discrete:
        across = Axis.of_levels(treatment)
    else:
        across = Axis.spanning(treatment.name, [treatment.low, treatment.high])
        layers["observed"] = Layer(x, y)
    if "estimate" in layers:
        layers["tails"] = _tails(analysis, curve["value"].min(), curve["value"].max())
    up = Axis.spanning(question.measure, *(layer.y for layer in layers.values()))
    strip = _DATA_STRIP * (up.high - up.low)
    floor = max(up.low, 0) if question.outcome.discrete else up.low
    up = replace(up, low=up.low - strip, floor=floor)
    layers["data"] = _where_data_lie(analysis, up.low, 0.8 * strip)
    title = f"{question.outcome.name} if {treatment.name} were set"
    return Chart(title, across, up, layers, sentences(given_note(given), curve.attrs.get("note")))


def with_marker(chart: Chart, question: Question, what_if: WhatIf) -> Chart:
    """Ring the place where the treatment's control stands."""
    (treatment, outcome), held = question.names, what_if.interventions
    if treatment not in held or outcome in held or outcome in what_if.simulation.refused:
        return chart
    if (x := common_value(read_setting(question.treatment, held[treatment]))) is None:
        return chart
    y = what_if.simulation.mean(outcome, level=question.level)
    across, up = _holding(chart.x, x), _holding(chart.y, y)
    layers = {**chart.layers, "marker": Layer([x], [y], "your setting")}
    return replace(chart, x=across, y=up, layers=layers)


def _holding(axis: Axis, value: float) -> Axis:
    if axis.low <= value <= axis.high or not np.isfinite(value):
        return axis
    room = 0.06 * (max(axis.high, value) - min(axis.low, value))
    return replace(axis, low=min(axis.low, value - room), high=max(axis.high, value + room))


def _tails(analysis: Analysis, first: float, last: float) -> Layer:
    """The slider reaches past the bulk of the data. There the curve is thin and has no band."""
    treatment = analysis.question.treatment
    x = np.r_[
        np.linspace(treatment.low, first, _TAIL_POINTS),
        np.linspace(last, treatment.high, _TAIL_POINTS),
    ]
    values, order = np.unique(x, return_inverse=True)
    asked = {"level": analysis.question.level, "given": analysis.given()}
    curve = analysis.table("response_curve", values=values.tolist(), **asked)
    y = curve["estimate"].to_numpy(float)[order]
    return Layer(np.insert(x, _TAIL_POINTS, np.nan), np.insert(y, _TAIL_POINTS, np.nan))


def _observed_means(analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
    """The mean outcome at each level of the treatment, or in each tenth of its values."""
    question, data = analysis.question, analysis.learner.data_
    x, y = question.treatment.read(data), question.outcome.read(data)
    complete = np.isfinite(x) & np.isfinite(y)
    x, y = x[complete], y[complete] if question.code is None else y[complete] == question.code
    groups = x
    if not question.treatment.discrete and len(np.unique(x)) > _OBSERVED_BINS:
        bins = int(np.clip(len(x) // 20, 3, _OBSERVED_BINS))
        groups = np.searchsorted(np.quantile(x, np.linspace(0, 1, bins + 1)[1:-1]), x)
    _, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return np.bincount(group, x) / counts, np.bincount(group, y) / counts


def _where_data_lie(analysis: Analysis, base: float, height: float) -> Layer:
    treatment = analysis.question.treatment
    values = treatment.read(analysis.learner.data_)
    values = values[np.isfinite(values)]
    if treatment.discrete:
        counts = np.bincount(values.astype(int), minlength=len(treatment.levels))
        tops = base + height * counts / counts.max()
        return boxes(np.arange(len(counts)), base, tops, 0.5, "where data lie")
    counts, edges = np.histogram(
        values, histogram_edges(treatment, treatment.low, treatment.high, 30)
    )
    return skyline(edges, height * counts / counts.max(), "where data lie", base)
