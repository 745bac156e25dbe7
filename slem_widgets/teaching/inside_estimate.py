"""Views that open the estimate up: the Super Learner's candidates, and the two models."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
from traitlets import Tuple

from slem.errors import SlemError
from slem.scenarios.two_models import NEAREST
from slem_widgets.panels.clickable import Clickable
from slem_widgets.present.inside_estimate import PEN_OF, TARGETS, Candidates, Shown, both_models
from slem_widgets.present.markup import render
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import explain
from slem_widgets.view import View, box


class ModelsView(View):
    """Controls above a picture, which follows them and the data."""

    STYLES = ("answer", "plots", "inside_estimate")
    charts = Tuple()  # those on screen

    def _start(self, controls: widgets.Widget, watched: str = "") -> None:
        self.picture = Clickable()
        self._frame = widgets.VBox([self.picture])
        self.add_class("slem-inside")
        self.show(controls, self._frame)
        self.watch(f"snapshot stale asked adjusted truth {watched}", self._refresh)

    def _work(self, analysis: Analysis) -> Callable[[], Any]:
        raise NotImplementedError

    def _show(self, found: Any) -> None:
        self.picture.value, self.charts = found

    def _refresh(self) -> None:
        self.cancel()
        self._frame.add_class("slem-stale")
        if not self.state.stale:
            work = self._work(self.state.analysis())
            self.compute("models", work, self._show, fail=self._refuse, dim=self._frame)

    def _refuse(self, error: Exception) -> None:
        self.picture.value = render("parts.prompt", explain(error))
        self.charts = ()
        if not isinstance(error, SlemError):
            raise error


class CandidatesView(ModelsView):
    """A small Super Learner: each candidate's curve over the data, its scores and its weight."""

    found: Candidates | None = None

    def build(self) -> None:
        self._hidden = {NEAREST}  # its zigzag would cover the others
        self.target = widgets.ToggleButtons(options=list(TARGETS))
        self.on_input(self.target, lambda _: self._refresh())
        self._start(self.target)
        self.on_request(self.picture, self._switch)

    def let_go(self) -> None:
        self.found = None

    def _work(self, analysis: Analysis) -> Callable[[], Candidates]:
        return partial(Candidates.of, analysis, self.target.value)

    def _show(self, found: Candidates) -> None:
        self.found = found
        super()._show(found.shown(self._hidden))

    def _switch(self, request: dict[str, Any]) -> None:
        if request["action"] == "switch" and request["key"] in PEN_OF and self.found:
            self._hidden ^= {request["key"]}
            self._show(self.found)


class TwoModelsView(ModelsView):
    """The outcome's model and the treatment's. A spoiled one is held to a straight line."""

    def build(self) -> None:
        self.spoil_outcome = widgets.ToggleButton(description="Spoil the outcome's model")
        self.spoil_treatment = widgets.ToggleButton(description="Spoil the treatment's model")
        for button in (self.spoil_outcome, self.spoil_treatment):
            self.on_input(button, lambda _: self._refresh())
        self._start(box("slem-halves", self.spoil_outcome, self.spoil_treatment), "comparisons")

    def _work(self, analysis: Analysis) -> Callable[[], Shown]:
        spoiled = self.spoil_outcome.value, self.spoil_treatment.value
        return partial(both_models, analysis, self.state.comparisons, *spoiled)
