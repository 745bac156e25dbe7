"""The estimates from repeated samples, piled up, with the button that draws more."""

import ipywidgets as widgets

from slem_widgets.present.charts.repeats import piles_html
from slem_widgets.present.markup import render
from slem_widgets.state.analysis import true_effect
from slem_widgets.teaching.controls import ScenarioView
from slem_widgets.view import box, html, set_class

BATCH = 20
_WAITING = {True: "Commit to your DAG first.", False: "Choose a treatment and an outcome."}


class RepeatsPlot(ScenarioView):
    def build(self) -> None:
        self.more, self.caption, self.picture = widgets.Button(), html(), html("slem-pile")
        self._truth: tuple[object, float | None] = (None, None)
        self.on_click(self.more, self._start_or_stop)
        self._bar = box("slem-pile-bar", self.caption, self.more)
        self.show(self.picture, self._bar)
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
        scenario, table = self.scenario, self.scenario.repeats.table
        asked = None if scenario.locked else scenario.asked
        set_class(self._bar, "slem-hidden", asked is None)
        if asked is None:
            self.picture.value = render("parts.prompt", _WAITING[scenario.locked])
            return
        self.more.description = "Stop" if self._running else f"Draw {BATCH} more samples"
        self.caption.value = render("chart.samples", len(table))
        labels = {"naive": "Naive" if asked.naive else "Unadjusted", "yours": "Your DAG"}
        if self.state.adjusted is not None:
            labels["yours"] = "Your adjustment"
        if scenario.experiment:
            labels["experiment"] = "Experiment"
        display = self.state.document.question(self.state.variables).display
        self.picture.value = piles_html(table, labels, self._true_effect(), display)

    def _true_effect(self) -> float | None:
        state = self.state
        if (state.truth, state.asked) != self._truth[0]:
            effect = true_effect(state.truth, state.document)
            self._truth = ((state.truth, state.asked), effect)
        return self._truth[1]
