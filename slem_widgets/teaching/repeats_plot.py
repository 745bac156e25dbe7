"""The estimates from repeated samples, piled up, with the button that draws more."""

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.present.charts.repeats import piles_html
from slem_widgets.present.markup import render
from slem_widgets.state.analysis import true_effect
from slem_widgets.teaching.controls import ScenarioView
from slem_widgets.view import box, html

BATCH = 20


class RepeatsPlot(ScenarioView):
    def build(self) -> None:
        self.more, self.caption, self.picture = widgets.Button(), html(), html("slem-pile")
        self._truth: tuple[object, float | None] = (None, None)
        self.on_click(self.more, self._start_or_stop)
        self.show(self.picture, box("slem-pile-bar", self.caption, self.more))
        self.watch("truth units", self._draw_piles, self.scenario, self.scenario.repeats)

    @property
    def _running(self) -> bool:
        return len(self.scenario.repeats.waiting) > 1

    def _start_or_stop(self) -> None:
        if self._running:
            self.scenario.repeats.stop()
        else:
            self.scenario.repeat(BATCH)

    def _draw_piles(self) -> None:
        state, scenario, table = self.state, self.scenario, self.scenario.repeats.table
        try:
            if scenario.locked:
                raise SlemError("Commit to your DAG first.")
            display = state.document.question(state.variables).display
        except SlemError as nothing_to_pile:
            self.picture.value = render("parts.prompt", nothing_to_pile)
            self.caption.value = ""
            self.more.add_class("slem-hidden")
            return
        self.more.remove_class("slem-hidden")
        self.more.description = "Stop" if self._running else f"Draw {BATCH} more samples"
        self.caption.value = render("chart.samples", len(table))
        naive = scenario.asked and scenario.asked.naive_analysis
        labels = {"naive": "Naive" if naive else "Unadjusted", "yours": "Your DAG"}
        if state.adjusted is not None:
            labels["yours"] = "Your adjustment"
        if scenario.experiment:
            labels["experiment"] = "Experiment"
        self.picture.value = piles_html(table, labels, self._true_effect(), display)

    def _true_effect(self) -> float | None:
        state = self.state
        if (state.truth, state.asked) != self._truth[0]:
            effect = true_effect(state.truth, state.document, state.variables)
            self._truth = ((state.truth, state.asked), effect)
        return self._truth[1]
