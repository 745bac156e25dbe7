"""The explorer: every view, laid out around one state."""

from typing import Any

import ipywidgets as widgets

from slem_widgets.cells import replace_earlier_runs
from slem_widgets.editor import DAGEditor
from slem_widgets.observable import Forwarded
from slem_widgets.panels.assumptions import AssumptionsPanel
from slem_widgets.panels.headline import Headline
from slem_widgets.panels.mediation import MediationPanel
from slem_widgets.panels.question import QuestionBar
from slem_widgets.panels.sliders import Sliders
from slem_widgets.panels.status import StatusLine
from slem_widgets.panels.tables import ModelsPanel, PathsPanel
from slem_widgets.panels.tabs import Tabs
from slem_widgets.plots import DistributionPlot, EffectPlot, ModerationPlot, OverlapPlot
from slem_widgets.state import ExplorerState
from slem_widgets.view import View

TABS = {
    "Paths": PathsPanel,
    "Assumptions": AssumptionsPanel,
    "Mediation": MediationPanel,
    "Overlap": OverlapPlot,
    "Models": ModelsPanel,
}


class Explorer(View):
    """Draw a DAG, drag a slider, see the effect.

    Parameters
    ----------
    data : DataFrame or fitted DAGLearner
    dag : DiGraph, list of (cause, effect) pairs, or DAG text, optional
        Without one, the columns are ready to be placed.
    treatment, outcome, moderator : str, optional
        The question to open with.
    presentation : bool
        Large type, for a projector.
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
        presentation: bool = False,
        **options: Any,
    ) -> None:
        state = ExplorerState(data, dag, treatment, outcome, moderator, **options)
        try:
            # Holding the guard keeps the first fit's results back until every view exists.
            with state.in_background(), state.guard():
                state.presentation = presentation
                super().__init__(state)
                self._lay_out()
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
        self.tabs = Tabs(state, {title: view(state, active=False) for title, view in TABS.items()})

        graph = [self.editor, self.status_line]
        answer = [self.headline, self.sliders]
        plots = [self.effect_plot, self.moderation_plot, self.distribution_plot]
        for view in (self.question, *graph, *answer, *plots, self.tabs, *self.tabs.views.values()):
            view.embed()
        main = _box("slem-main", _box("slem-graph", *graph), _box("slem-answer", *answer))
        self.add_class("slem-explorer")
        self.show(self.question, main, _box("slem-plots", *plots), self.tabs)

    def _forward(self, change: Any) -> None:
        self._notify_trait(change["name"], change["old"], change["new"])


def _box(name: str, *children: widgets.Widget) -> widgets.Box:
    return widgets.Box(children).add_class(name)
