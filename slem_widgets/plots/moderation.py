"""The effect across a moderator's values, with the average effect as a dashed line."""

from typing import Any

import ipywidgets as widgets

from slem import NotIdentifiedError, SlemError
from slem_widgets.plots.chart import Axis, Chart, level_line
from slem_widgets.plots.choices import LevelChoices
from slem_widgets.plots.curves import blank_curve, curve_layers
from slem_widgets.plots.pens import pens
from slem_widgets.plots.plot import Plot
from slem_widgets.plots.query import Query, refusal_note, sentences
from slem_widgets.view import set_class

KINDS = {"among": "among those with each value", "set": "if it were set to each value"}


class ModerationPlot(Plot):
    """`kind="among"` compares people who have each value; `kind="set"` intervenes on it."""

    TITLE = "How the effect varies"
    PENS = pens("band", "zero", "average", "estimate", "estimate points", "truth", "truth points")

    def __init__(self, source: Any, *, kind: str = "among", active: bool = True) -> None:
        if kind not in KINDS:
            raise SlemError(f"kind must be 'among' or 'set', not {kind!r}.")
        super().__init__(source, active=active)
        self.kind_list = widgets.Dropdown(
            options=[(words, name) for name, words in KINDS.items()],
            value=kind,
            description="Effect",
        ).add_class("slem-choice")
        self.on_input(self.kind_list, lambda _: self._refresh())
        self._choices = LevelChoices(self, self._refresh)
        self._start("moderator interventions", self.kind_list, self._choices)

    def _question(self) -> tuple[Query, str, str]:
        for control in (self.kind_list, self._choices):
            set_class(control, "slem-hidden", self.state.moderator is None)
        query = Query.of(self.state, but=self.state.moderator, **self._choices.chosen())
        if self.state.moderator is None:
            raise SlemError("Choose a moderator to see for whom the effect is larger.")
        return query, self.state.moderator, self.kind_list.value

    def _answer(self, question: tuple[Query, str, str]) -> None:
        self._compute_chart(
            lambda: moderation_chart(*question, band=False), lambda: moderation_chart(*question)
        )


def moderation_chart(query: Query, by: str, kind: str, band: bool = True) -> Chart:
    moderator = query.variable(by)
    question = (query.treatment, query.outcome, by)
    asked = {"kind": kind, "level": query.level, "given": query.given, **query.contrast}
    try:
        table = query.table("moderation", by, band=band, **asked)
    except NotIdentifiedError as refusal:
        table = blank_curve(moderator, refusal_note(query.learner, refusal))
    truth = query.ask_truth(
        lambda world: world.moderation(*question, values=list(table["value"]), **asked)
    )
    layers = curve_layers(moderator, table, _contrast_words(query), truth)
    across = Axis.of_levels(moderator) if moderator.discrete else Axis.spanning(by, table["value"])
    if not layers:
        raise SlemError(table.attrs["note"] or f"No rows show how the effect varies with {by}.")
    if "average" in table.attrs:
        layers["average"] = level_line(across, table.attrs["average"], "average effect")
    # Zero stays in view, so that a slight variation does not look like a large one.
    layers["zero"] = level_line(across, 0)
    measure = query.outcome_label.replace(f"P({query.outcome} = ", "P(", 1)
    up = Axis.spanning(f"Effect on {measure}", *(layer.y for layer in layers.values()))
    where = f"among those with each {by}" if kind == "among" else f"if {by} were set"
    title = f"Effect of {query.treatment} {where}"
    linear = query.learner.get_params()["baseline"]
    caveat = "With baseline=True the models have no interactions." if linear else ""
    note = sentences(query.given_note, table.attrs.get("note"), caveat)
    return Chart(title, across, up, layers, note)


def _contrast_words(query: Query) -> str:
    treatment = query.variable(query.treatment)
    if not treatment.discrete:
        return "effect per unit"
    treated = treatment.levels[1] if query.treated is None else query.treated
    return f"{treatment.label(treated)} against {treatment.label(treatment.levels[0])}"
