"""The Design tab: the columns that say how the rows were sampled and followed."""

from functools import partial
from typing import Any

import ipywidgets as widgets

from slem_widgets.panels.lists import NOTHING, fill
from slem_widgets.present.markup import render
from slem_widgets.present.question_options import Options
from slem_widgets.view import View, box, html

_PARTS = {
    "weights": (
        "Weights",
        "A survey's sampling weights. Every number then describes its population.",
    ),
    "strata": ("Strata", "The strata within which the survey sampled."),
    "groups": ("Groups", "The person, cluster or sampling unit that each row belongs to."),
    "events": (
        "Event or time",
        "For a time to an event, the outcome's other half: whether it happened, or when.",
    ),
}


class DesignPanel(View):
    """`lists` has a list of the columns for each keyword of `DAGLearner.fit`."""

    STYLES = ("answer",)

    def build(self) -> None:
        self.lists, rows = {}, []
        for part, (label, meaning) in _PARTS.items():
            self.lists[part] = widgets.Dropdown(description=label)
            self.on_input(self.lists[part], partial(self._choose, part))
            rows.append(
                box("slem-part", self.lists[part], html(text=render("parts.note", meaning)))
            )
        self.add_class("slem-design")
        self.show(*rows)
        self.watch("columns design outcome", self._draw_lists)

    def _draw_lists(self) -> None:
        state = self.state
        chosen = state.design | {"events": state.document.follow_up_of(state.outcome)}
        columns = (("none", None), *((name, name) for name in state.columns))
        for part, dropdown in self.lists.items():
            fill(dropdown, Options(columns, chosen.get(part)))
        self.lists["events"].disabled = state.outcome is None

    def _choose(self, part: str, value: Any) -> None:
        state, value = self.state, None if value is NOTHING else value
        if part == "events":
            value = self._events_with(value)
        try:
            state.change(design=state.design | {part: value})
        finally:  # what was refused must not stay on show
            self._draw_lists()

    def _events_with(self, column: str | None) -> dict[str, str]:
        state, outcome = self.state, self.state.outcome
        pairs = [pair for pair in state.document.events.items() if outcome not in pair]
        if column is not None:  # of the two, the event is the one with fewer values
            event, time = sorted((column, outcome), key=lambda name: state.data[name].nunique())
            pairs.append((time, event))
        return dict(pairs)
