"""The effect across a moderator's values, with the average effect as a dashed line."""

from math import isfinite, nan

from slem.errors import NotIdentifiedError, SlemError
from slem_widgets.present.charts.chart import Axis, Chart
from slem_widgets.present.charts.layers import blank_curve, curve_layers, level_line
from slem_widgets.present.wording import given_note, p_value, refusal_note, sentences, versus
from slem_widgets.state.analysis import Analysis

KINDS = {"among": "among those with each value", "set": "if it were set to each value"}


def moderator_of(analysis: Analysis) -> str:
    if analysis.document.moderator is None:
        raise SlemError("Choose a moderator to see for whom the effect is larger.")
    return analysis.document.moderator


def moderation_chart(analysis: Analysis, kind: str) -> Chart:
    question, by = analysis.question, moderator_of(analysis)
    moderator, given = analysis.variables[by], analysis.given(but=by)
    asked = {"kind": kind, "given": given, **question.keywords}
    refused = ""
    try:
        table = analysis.table("moderation", by, **asked)
    except NotIdentifiedError as refusal:
        table = blank_curve(moderator, refused := refusal_note(analysis.document.dag, refusal))
    truth = analysis.ask_truth("moderation", by, values=list(table["value"]), **asked)
    label = versus(question.contrast) or "effect per unit"
    layers = curve_layers(moderator, table, label, truth)
    across = Axis.of_levels(moderator) if moderator.discrete else Axis.spanning(by, table["value"])
    if not layers:
        raise SlemError(refused or f"No rows show how the effect varies with {by}.")
    if "average" in table.attrs:
        layers["average"] = level_line(across, table.attrs["average"], "average effect")
    # Zero stays in view, so that a slight variation does not look like a large one.
    layers["zero"] = level_line(across, 0)
    measure = f"P({question.level})" if question.outcome.discrete else question.measure
    up = Axis.spanning(f"Effect on {measure}", *(layer.y for layer in layers.values()))
    where = f"among those with each {by}" if kind == "among" else f"if {by} were set"
    linear = (
        "With baseline=True, this is the usual interaction model." * analysis.options["baseline"]
    )
    test = _test_in_words(table.attrs.get("p_value", nan))
    note = sentences(test, given_note(given), table.attrs["note"], "" if refused else linear)
    return Chart(f"Effect of {question.treatment.name} {where}", across, up, layers, note)


def _test_in_words(p: float) -> str:
    return f"Test of no moderation: p {p_value(p, '= ')}." if isfinite(p) else ""
