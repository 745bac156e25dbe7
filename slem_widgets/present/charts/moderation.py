"""The effect across a moderator's values, with the average effect as a dashed line."""

from slem.errors import NotIdentifiedError, SlemError
from slem_widgets.present.charts.chart import Axis, Chart
from slem_widgets.present.charts.layers import blank_curve, curve_layers, level_line
from slem_widgets.present.wording import given_note, refusal_note, sentences, versus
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
    try:
        table = analysis.table("moderation", by, **asked)
    except NotIdentifiedError as refusal:
        table = blank_curve(moderator, refusal_note(analysis.document.dag, refusal))
    truth = analysis.ask_truth("moderation", by, values=list(table["value"]), **asked)
    label = versus(question.contrast) or "effect per unit"
    layers = curve_layers(moderator, table, label, truth)
    across = Axis.of_levels(moderator) if moderator.discrete else Axis.spanning(by, table["value"])
    if not layers:
        raise SlemError(table.attrs["note"] or f"No rows show how the effect varies with {by}.")
    if "average" in table.attrs:
        layers["average"] = level_line(across, table.attrs["average"], "average effect")
    # Zero stays in view, so that a slight variation does not look like a large one.
    layers["zero"] = level_line(across, 0)
    measure = f"P({question.level})" if question.outcome.discrete else question.measure
    up = Axis.spanning(f"Effect on {measure}", *(layer.y for layer in layers.values()))
    where = f"among those with each {by}" if kind == "among" else f"if {by} were set"
    linear = analysis.options["baseline"]
    caveat = "With baseline=True the models have no interactions." if linear else ""
    note = sentences(given_note(given), table.attrs.get("note"), caveat)
    return Chart(f"Effect of {question.treatment.name} {where}", across, up, layers, note)
