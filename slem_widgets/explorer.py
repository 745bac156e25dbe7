"""The explorer: every view, laid out around one state."""

from typing import Any

import ipywidgets as widgets

from slem.scenarios import Scenario
from slem_widgets.cells import replace_earlier_runs
from slem_widgets.classroom.controls import ScenarioControls
from slem_widgets.classroom.feedback import ChallengePanel
from slem_widgets.classroom.model import ScenarioState, opening_arguments
from slem_widgets.classroom.pile import PilePlot
from slem_widgets.editor import DAGEditor
from slem_widgets.export import ExportMethods
from slem_widgets.observable import Forwarded
from slem_widgets.panels.assumptions import AssumptionsPanel
from slem_widgets.panels.export import ExportPanel
from slem_widgets.panels.headline import Headline
from slem_widgets.panels.mediation import MediationPanel
from slem_widgets.panels.question import QuestionBar
from slem_widgets.panels.sliders import Sliders
from slem_widgets.panels.status import StatusLine
from slem_widgets.panels.tables import ModelsPanel, PathsPanel
from slem_widgets.panels.tabs import Tabs
from slem_widgets.plots import DistributionPlot, EffectPlot, ModerationPlot, OverlapPlot
from slem_widgets.saving import Keeper, SavingPanel
from slem_widgets.saving.files import PathLike
from slem_widgets.view import View

TABS = {
    "Paths": PathsPanel,
    "Assumptions": AssumptionsPanel,
    "Mediation": MediationPanel,
    "Overlap": OverlapPlot,
    "Models": ModelsPanel,
    "Export": ExportPanel,
}


class Explorer(ExportMethods, View):
    """Draw a DAG, drag a slider, see the effect.

    Parameters
    ----------
    data : DataFrame, fitted DAGLearner or Scenario
        A scenario adds the teaching controls, which `explorer.scenario` also drives.
    dag : DiGraph, list of (cause, effect) pairs, or DAG text, optional
        Without one, the columns are ready to be placed.
    treatment, outcome, moderator : str, optional
        The question to open with.
    path : str or Path, optional
        A study file. Every edit is saved to it, and if it exists the explorer opens from it.
    presentation : bool
        Large type, for a projector.
    challenge : bool
        Hide a scenario's DAG until the student has drawn one and committed to it.
    **options
        `groups` goes to `DAGLearner.fit`, and the others to `DAGLearner`.

    Examples
    --------
    >>> study = slem.datasets.nhefs()
    >>> explorer = Explorer(study.data, study.dag, "Quit smoking", "Weight gain")
    >>> explorer.interventions = {"Quit smoking": "yes"}
    >>> explorer.result["Weight gain"].mean()
    """

    edges = Forwarded()
    var_types = Forwarded()
    interventions = Forwarded()
    treatment = Forwarded()
    outcome = Forwarded()
    moderator = Forwarded()
    adjusted = Forwarded()
    presentation = Forwarded()
    dag = Forwarded(read_only=True)
    learner = Forwarded(read_only=True)
    result = Forwarded(read_only=True)
    estimate = Forwarded(read_only=True)
    status = Forwarded(read_only=True)

    def __init__(
        self,
        data: Any,
        dag: Any = None,
        treatment: str | None = None,
        outcome: str | None = None,
        moderator: str | None = None,
        *,
        path: PathLike | None = None,
        presentation: bool = False,
        challenge: bool = False,
        **options: Any,
    ) -> None:
        scenario = data if isinstance(data, Scenario) else None
        data, dag, treatment, outcome, moderator = opening_arguments(
            data, dag, (treatment, outcome, moderator), challenge
        )
        keeper = Keeper(path)
        question = {"treatment": treatment, "outcome": outcome, "moderator": moderator}
        state = keeper.open(data, dag, **question, **options)
        try:
            # Holding the guard keeps the first fit's results back until every view exists.
            with state.in_background(), state.guard():
                state.presentation = presentation
                super().__init__(state)
                self.saving = SavingPanel(state, keeper)
                self._lay_out()
                self.scenario: Any = None
                if scenario:
                    self._add_teaching_views(ScenarioState(state, scenario, challenge))
        except BaseException:
            state.close()
            raise
        forwarded = [name for name, trait in self.traits().items() if isinstance(trait, Forwarded)]
        state.observe(self._forward, forwarded)
        replace_earlier_runs(self)

    def wait(self) -> "Explorer":
        """Block until everything on screen is current, bands included."""
        self.state.wait()
        return self

    def close(self) -> None:
        """Stop all work and free the widgets, the data and the fitted models."""
        super().close()
        if hasattr(self, "state"):
            self.state.close()
            # A notebook's Out[...] keeps every explorer that a cell has shown, closed or not.
            self.children = ()
            for name, part in list(vars(self).items()):
                if isinstance(part, widgets.Widget) and name != "saving":
                    delattr(self, name)

    def _lay_out(self) -> None:
        state = self.state
        self.question = QuestionBar(state)
        self.editor = DAGEditor(state)
        self.status_line = StatusLine(state)
        self.headline = Headline(state)
        self.sliders = Sliders(state)
        self.effect_plot = EffectPlot(state)
        self.moderation_plot = ModerationPlot(state)
        self.distribution_plot = DistributionPlot(state)
        self.tabs = Tabs(state, TABS)

        graph = [self.editor, self.status_line, self.saving]
        answer = [self.headline, self.sliders]
        plots = [self.effect_plot, self.moderation_plot, self.distribution_plot]
        for view in (self.question, *graph, *answer, *plots, self.tabs):
            view.embed()
        self._answer = _box("slem-answer", *answer)
        main = _box("slem-main", _box("slem-graph", *graph), self._answer)
        self.add_class("slem-explorer")
        self.show(self.question, main, _box("slem-plots", *plots), self.tabs)

    def _add_teaching_views(self, scenario: ScenarioState) -> None:
        self.scenario = scenario
        above: list[View] = [ScenarioControls(scenario)]
        if scenario.challenge:
            above.append(ChallengePanel(scenario))
        self.pile = PilePlot(scenario)
        for view in (*above, self.pile):
            view.embed()
        self._answer.children = (self.headline, self.pile, self.sliders)
        self.children = (*above, *self.children)

    def _forward(self, change: Any) -> None:
        self._notify_trait(change["name"], change["old"], change["new"])


def _box(name: str, *children: widgets.Widget) -> widgets.Box:
    return widgets.Box(children).add_class(name)
