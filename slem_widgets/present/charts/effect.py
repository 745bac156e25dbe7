"""The outcome against do(treatment), beside the relation that is merely observed."""

from dataclasses import replace

import numpy as np

from slem.data.censored_time import CensoredTime
from slem.errors import NotIdentifiedError
from slem_widgets.present.anonymity import crowded
from slem_widgets.present.charts.answer import answer_chart
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import (
    beside,
    blank_curve,
    curve_layers,
    gist_of,
    grouped,
    refusal_notes,
)
from slem_widgets.present.charts.risk import risk_chart
from slem_widgets.present.what_if import if_set, named
from slem_widgets.state.analysis import Analysis


def effect_chart(analysis: Analysis) -> Chart:
    """Every value of the treatment, with nothing else intervened on."""
    if not analysis.by_adjustment:
        return answer_chart(analysis)
    question = analysis.question
    treatment, outcome = question.treatment, question.outcome
    if isinstance(outcome, CensoredTime):
        return risk_chart(analysis, outcome)
    try:
        curve = analysis.table("response_curve")
    except NotIdentifiedError as refusal:
        curve = blank_curve(treatment, refusal_notes(analysis.document.dag, refusal))
    notes, unsure = curve.attrs["notes"], curve["ci_low"].isna() & curve["estimate"].notna()
    if unsure.any():  # a bare dot would look the most certain of all
        notes = (f"Too few rows to draw: {', '.join(map(str, curve['value'][unsure]))}.", *notes)
        curve = curve.assign(estimate=curve["estimate"].mask(unsure))
    truth = analysis.ask_truth("response_curve", values=list(curve["value"]))
    layers = curve_layers(treatment, curve, "if set", truth)
    x, y = _observed_means(analysis)
    layers["observed points"] = Layer(beside(treatment, x, -1), y, "as observed")
    if treatment.discrete:
        across = Axis.of_levels(treatment)
    else:
        across = Axis.spanning(named(treatment), [treatment.low, treatment.high])
        layers["observed"] = Layer(x, y)
    if "estimate points" in layers and (pair := question.contrast.codes):
        layers["compared"] = Layer(pair, curve["estimate"].iloc[list(map(int, pair))])
    label = f"Chance of {outcome.name} = {question.level}" if outcome.discrete else named(outcome)
    up = Axis.spanning(label, *(layer.y for layer in layers.values()))
    up = replace(up, percent=outcome.discrete)
    return Chart(if_set(question), across, up, layers, notes, gist_of(curve))


def rows_asked_about(analysis: Analysis) -> np.ndarray:
    """Whether each row of the data belongs to the question's subgroup."""
    rows = analysis.snapshot.every_row
    return analysis.question.is_about(rows.column, rows.size)


def _observed_means(analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
    """The mean outcome at each level of the treatment, or in each tenth of its values."""
    question, rows = analysis.question, analysis.snapshot.every_row
    counted = rows_asked_about(analysis) & (rows.weights > 0)
    x, y = (rows.column(name)[counted] for name in question.names)
    if question.code is not None:
        y = np.where(np.isnan(y), np.nan, y == question.code)
    weights = rows.weights[counted]
    groups = [group for _, group in grouped(x, y, question.treatment.discrete)]
    means = [
        np.average(group, axis=0, weights=weights[group.index])
        for group in groups
        if crowded(weights[group.index])
    ]
    across, up = np.reshape(means, (-1, 2)).T
    return across, up
