"""The effect across a moderator's values, with the average effect as a dashed line."""

from dataclasses import replace
from math import isfinite, nan

import numpy as np

from slem.data.variables import Variable
from slem.errors import NotIdentifiedError, SlemError
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import (
    blank_curve,
    curve_layers,
    gist_of,
    level_line,
    marker_on,
    refusal_notes,
    ribbon,
)
from slem_widgets.present.what_if import named, position_of
from slem_widgets.present.wording import given_note, p_value, versus
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.snapshot import Slide, WhatIf

KINDS = {"among": "as observed", "set": "if set"}
_MOST_ABOVE_RATIO = 2.5


def moderator_of(analysis: Analysis) -> str:
    if analysis.document.moderator is None:
        raise SlemError("Choose a moderator to see for whom the effect is larger.")
    return analysis.document.moderator


def moderation_chart(analysis: Analysis, kind: str) -> Chart:
    question, by = analysis.question, moderator_of(analysis)
    moderator, given, display = analysis.variables[by], analysis.given(but=by), question.display
    refused: tuple[str, ...] = ()
    try:
        table = analysis.table("moderation", by, kind=kind, given=given)
    except NotIdentifiedError as refusal:
        table = blank_curve(moderator, refused := refusal_notes(analysis.document.dag, refusal))
    truth = analysis.ask_truth("moderation", by, kind=kind, given=given, values=[*table["value"]])
    layers = curve_layers(moderator, table, "", truth)
    if not layers:
        reason = refused or (f"No rows show how the effect varies with {by}.",)
        return Chart("How the effect varies", notes=reason)
    if moderator.discrete:
        across = Axis.of_levels(moderator)
    else:
        across = Axis.spanning(named(moderator), [moderator.low, moderator.high])
    if "band" in layers and not moderator.discrete:
        whole = table[["value", "band_low", "band_high"]].dropna()
        layers["whole band"] = ribbon(whole.value, whole.band_low, whole.band_high, "whole curve")
    if not refused:
        average = table.attrs["average"] if given else analysis.sound_effect.estimate
        layers["average"] = level_line(across, average, "average")
    # No effect stays in view, so that a slight variation does not look like a large one.
    layers["zero"] = level_line(across, display.null)
    layers = {n: replace(part, y=display.scaled(np.asarray(part.y))) for n, part in layers.items()}
    cut = bool(display.null) and _cut_bands(layers)
    label = f"Effect ({display.label})" if display.label else f"Effect on {question.subject}"
    up = Axis.spanning(label, *(layer.y for layer in layers.values()))

    arms = f" ({versus(question.contrast)})" if question.contrast.codes else ""
    whom = question.among.words
    where = f"among those with each {by}" if kind == "among" else f"if {by} were set"
    where += f", for {whom}" * bool(whom)
    linear = analysis.options["baseline"] and not refused
    p = table.attrs.get("p_value", nan)
    test = f"p {p_value(p, '= ')}" if isfinite(p) else ""
    notes = (
        test and f"Test of no moderation: {test}.",
        given_note(given),
        "The band runs on beyond the top of the plot." * cut,
        *table.attrs["notes"],
        "This is the usual linear interaction model." * linear,
    )
    gist = gist_of(table, "With your settings" if given else test and f"Moderation: {test}")
    title = f"Effect of {question.treatment.name}{arms} on {question.subject} {where}"
    return Chart(title, across, up, layers, tuple(filter(None, notes)), gist)


def _cut_bands(layers: dict[str, Layer]) -> bool:
    """A ratio's interval can reach the hundreds, which would flatten the curve. True if cut."""
    bands = layers.keys() & {"band", "whole band"}
    others = np.concatenate([np.asarray(layers[name].y) for name in layers.keys() - bands])
    top = _MOST_ABOVE_RATIO * np.nanmax(others)
    cut = [name for name in bands if np.nanmax(np.asarray(layers[name].y)) > top]
    layers |= {name: replace(layers[name], y=np.minimum(layers[name].y, top)) for name in cut}
    return bool(cut)


def with_setting(chart: Chart, moderator: Variable, what_if: WhatIf | Slide) -> Chart:
    """Mark where the moderator's control stands, also beyond the ends of the curve."""
    if (x := position_of(moderator, what_if.interventions)) is None:
        return chart
    curve = chart.layers.get("estimate") or chart.layers.get("estimate points")
    layers = chart.layers | marker_on(curve, moderator, what_if.interventions)
    if not moderator.discrete:
        layers["setting"] = Layer([x, x], [chart.y.low, chart.y.high])
    return replace(chart, layers=layers)
