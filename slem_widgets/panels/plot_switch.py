"""One place for several plots, which shows the one that answers the control in hand."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets

from slem_widgets.plots.plot import Plot
from slem_widgets.state.observable import same
from slem_widgets.view import View, box, plain, set_class

MODERATION, OUTCOMES = "Moderation", "Outcomes"


class PlotSwitch(View):
    """`buttons.value` is the title of the plot on show. `others` are further plots by title."""

    def __init__(
        self, source: Any, moderation: View, outcomes: View, others: Mapping[str, View]
    ) -> None:
        self.plots = {MODERATION: moderation, OUTCOMES: outcomes, **others}
        super().__init__(source)

    def build(self) -> None:
        self.buttons = plain(widgets.ToggleButtons)(options=list(self.plots))
        self._held = self.state.interventions
        self.on_input(self.buttons, self._reveal)
        self.add_class("slem-switch")
        stack = box("slem-stack", *self.plots.values())
        self.show(self.buttons, stack)
        self.watch("moderator", self._follow_question)
        self.watch("interventions", self._follow_hand)

    def _follow_question(self) -> None:
        self._reveal(MODERATION if self.state.moderator else list(self.plots)[-1])

    def _follow_hand(self) -> None:
        state, before, self._held = self.state, self._held, self.state.interventions
        moved = {name for name, to in self._held.items() if not same(to, before.get(name))}
        if state.moderator in moved or (before and not self._held and state.moderator):
            self._reveal(MODERATION)
        elif moved - {state.treatment}:  # the effect plot answers the treatment's control
            self._reveal(OUTCOMES)

    def _reveal(self, title: str) -> None:
        self.buttons.value = title
        for name, plot in self.plots.items():
            set_class(plot, "slem-behind", name != title)
            if isinstance(plot, Plot):
                plot.set_covered(name != title)
