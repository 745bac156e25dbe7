"""The estimates from repeated samples, piled up, with the button that draws more."""

import ipywidgets as widgets

from slem_widgets.present.charts.repeats import repeats_svg
from slem_widgets.present.markup import render
from slem_widgets.present.wording import scale
from slem_widgets.state.analysis import true_effect
from slem_widgets.teaching.controls import ScenarioView
from slem_widgets.view import box, html, set_class

BATCH = 20


class RepeatsPlot(ScenarioView):
    def build(self) -> None:
        self.more, self.caption, self.picture = widgets.Button(), html(), html("slem-pile")
        self._truth: tuple[object, float | None] = (None, None)
        self.on_click(self.more, self._start_or_stop)
        self.show(box("slem-pile-bar", self.caption, self.more), self.picture)
        self.watch("truth", self._draw_piles, self.scenario, self.scenario.repeats)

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
        set_class(self, "slem-absent", asked is None)
        if asked is None:
            return
        self.more.description = "Stop" if self._running else f"Draw {BATCH} more samples"
        self.caption.value = render("teaching.samples", len(table))
        labels = {"naive": "Naive" if asked.naive else "Unadjusted", "yours": "Your DAG"}
        if self.state.adjusted is not None:
            labels["yours"] = "Your adjustment"
        if scenario.experiment:
            labels["experiment"] = "Experiment"
        times, truth = scale(self.state.variables[asked.outcome]), self._true_effect()
        self.picture.value = repeats_svg(times * table, labels, truth and times * truth)

    def _true_effect(self) -> float | None:
        state = self.state
        if (state.truth, state.asked) != self._truth[0]:
            effect = true_effect(state.truth, state.document, state.variables)
            self._truth = ((state.truth, state.asked), effect)
        return self._truth[1]
