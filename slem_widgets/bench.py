"""A few of the explorer's views around a scenario, small enough to share a screen with text."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem.formats.reading import DagLike
from slem.scenarios import Scenario
from slem_widgets.editor.dag_editor import DAGEditor
from slem_widgets.export.still_keeper import ShownWithStill
from slem_widgets.panels.adjustment import AdjustmentSection
from slem_widgets.panels.assumptions import SensitivitySection
from slem_widgets.panels.benefits import BalancePanel
from slem_widgets.panels.changes import ChangesSection
from slem_widgets.panels.design import DesignPanel
from slem_widgets.panels.headline import DetailsPanel, Headline
from slem_widgets.panels.independence import IndependenceSection
from slem_widgets.panels.mediation import MediationPanel
from slem_widgets.panels.pins import PinsSection
from slem_widgets.panels.question_bar import QuestionBar
from slem_widgets.panels.sliders import Sliders
from slem_widgets.panels.status import StatusLine
from slem_widgets.panels.tables import ModelsPanel
from slem_widgets.plots.views import EffectPlot, ModerationPlot, OverlapPlot
from slem_widgets.present.inside_estimate import as_image
from slem_widgets.runtime.cells import replace_earlier_runs
from slem_widgets.runtime.hosts import served_with
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.teaching.controls import ScenarioControls, ScenarioView
from slem_widgets.teaching.inside_estimate import CandidatesView, ModelsView, TwoModelsView
from slem_widgets.teaching.repeats_plot import RepeatsPlot
from slem_widgets.teaching.scenario_state import ScenarioState, opening_arguments
from slem_widgets.view import View, box

_Parts = dict[str, Callable[..., View]]

_ABOVE: _Parts = {"world": ScenarioControls, "question": QuestionBar}
_SIDE_BY_SIDE: _Parts = {
    "graph": DAGEditor,
    "answer": partial(Headline, compared=True),
    "what if": Sliders,
    "effect plot": EffectPlot,
    "moderation plot": ModerationPlot,
    "overlap": OverlapPlot,
    "test": IndependenceSection,
    "sensitivity": SensitivitySection,
    "design": DesignPanel,
}
_BELOW: _Parts = {
    "pile": RepeatsPlot,
    "mediation": MediationPanel,
    "details": DetailsPanel,
    "adjustment": AdjustmentSection,
    "changes": ChangesSection,
    "pins": PinsSection,
    "balance": BalancePanel,
    "models": ModelsPanel,
    "candidates": CandidatesView,
    "two models": TwoModelsView,
}
PARTS = _ABOVE | _SIDE_BY_SIDE | _BELOW
_SHOWING_THE_EXPERIMENT = {"answer", "details", "pile", "two models"}
_STYLED_AS_ASSUMPTIONS = ("test", "sensitivity", "adjustment", "changes", "pins")


class Bench(ShownWithStill):
    """`Bench(scenario, "graph", "answer")` shows only the named parts of the explorer.

    `PARTS` has their names. "world" (the sample, experiment, truth and sliders) and "question" go
    on top, and the wide ones, such as "pile", underneath. Of the others, the first named goes on
    the left and the rest on the right. `dag`, `**options`, `state` and `scenario` are as in
    `Explorer`. A fitted `DAGLearner` may stand for the scenario, but for "world" and "pile".
    """

    STYLES = ("answer", "assumptions", "bench")
    _owns_state = True

    def __init__(
        self,
        scenario: Scenario | DAGLearner,
        *parts: str,
        dag: DagLike | None = None,
        **options: Any,
    ) -> None:
        known = list(PARTS)
        self._definition = scenario if isinstance(scenario, Scenario) else None
        real = isinstance(scenario, DAGLearner) and {"world", "pile"}.isdisjoint(parts)
        if not (self._definition or real):
            raise SlemError("A bench needs a scenario, such as slem.scenarios.confounding().")
        if not parts or any(part not in known for part in parts):
            raise SlemError(f"Name the parts to show, from {known}, not {list(parts)}.")
        if served_with("challenge"):
            raise SlemError(
                "A Bench would give the answer away. Use an Explorer, or leave out --challenge."
            )
        self.still_parts = parts
        self._names = dict.fromkeys(parts)
        opening: dict[str, Any] = {"data": scenario, "dag": dag}
        if self._definition:
            opening = opening_arguments(self._definition, dag)
        super().__init__(ExplorerState(**opening | options))
        replace_earlier_runs(self)

    def build(self) -> None:
        self.state.presentation = served_with("presentation")
        # The headline's naive row would show the trap before it is tried.
        self.scenario: Any = self._definition and ScenarioState(
            self.state, self._definition, naive="pile" in self._names
        )
        self.parts = {name: self._part(name).embed() for name in self._names}
        paired = [view for name, view in self.parts.items() if name in _SIDE_BY_SIDE]
        columns = [widgets.VBox(views) for views in (paired[:1], paired[1:]) if views]
        above = [self.parts[name] for name in _ABOVE if name in self.parts]
        below = [self.parts[name] for name in _BELOW if name in self.parts]
        main = box("slem-columns", *columns)
        self.add_class("slem-bench")
        if "world" in self.parts and _SHOWING_THE_EXPERIMENT.isdisjoint(self.parts):
            self.parts["world"].experiment.layout.display = "none"
        self.show(*above, main, *below, StatusLine(self.state))
        self._pictured = [view for view in below if isinstance(view, ModelsView)]
        for view in self._pictured:
            view.observe(self._add_pictures, "charts")

    def _add_pictures(self, _: object) -> None:
        charts = [chart for view in self._pictured for chart in view.charts]
        self.add_to_still(as_image(charts), {})

    def _part(self, name: str) -> View:
        make = PARTS[name]
        follows_scenario = isinstance(make, type) and issubclass(make, ScenarioView)
        view = make(self.scenario if follows_scenario else self.state)
        return view.add_class("slem-assumptions") if name in _STYLED_AS_ASSUMPTIONS else view
