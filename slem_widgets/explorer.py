"""The explorer: every view, laid out around one state."""

from difflib import get_close_matches
from typing import Any

import ipywidgets as widgets

from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.coursework.kept_challenge import KeptChallenge
from slem_widgets.editor.dag_editor import DAGEditor
from slem_widgets.export.methods import ExportMethods
from slem_widgets.export.panel import ExportPanel
from slem_widgets.panels.assumptions import AssumptionsPanel
from slem_widgets.panels.benefits import BalancePanel, BenefitsPanel
from slem_widgets.panels.design import DesignPanel
from slem_widgets.panels.headline import DetailsPanel, Headline
from slem_widgets.panels.mediation import MediationPanel
from slem_widgets.panels.pins import PinLine
from slem_widgets.panels.plot_switch import PlotSwitch
from slem_widgets.panels.question_bar import QuestionBar
from slem_widgets.panels.sliders import Sliders
from slem_widgets.panels.status import StatusLine
from slem_widgets.panels.tables import ModelsPanel, PathsPanel
from slem_widgets.panels.tabs import Tabs
from slem_widgets.plots.views import DistributionPlot, EffectPlot, ModerationPlot, OverlapPlot
from slem_widgets.runtime.cells import replace_earlier_runs
from slem_widgets.runtime.hosts import served_with
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.files import PathLike, as_path
from slem_widgets.saving.panel import SavingPanel
from slem_widgets.state.observable import Forwarded
from slem_widgets.teaching.controls import ScenarioControls, Story
from slem_widgets.teaching.demonstration import Demonstration
from slem_widgets.teaching.drawings import made_naive
from slem_widgets.teaching.feedback import ChallengePanel
from slem_widgets.teaching.repeats_plot import RepeatsPlot
from slem_widgets.teaching.scenario_state import ScenarioState, opening_arguments
from slem_widgets.view import View, box, set_class

TABS = {
    "Details": DetailsPanel,
    "Paths": PathsPanel,
    "Assumptions": AssumptionsPanel,
    "Mediation": MediationPanel,
    "Who benefits": BenefitsPanel,
    "Overlap": OverlapPlot,
    "Balance": BalancePanel,
    "Models": ModelsPanel,
    "Design": DesignPanel,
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
    renamed : dict, optional
        {name in the study file: column}, for columns renamed since it was saved.
    presentation : bool
        Large type, for a projector. By default, only on a page served with `--presentation`.
        A scenario then opens on its naive DAG, unless it is given a DAG, a path or a question.
    challenge : bool
        Hide a scenario's DAG until the student has drawn one and committed to it. On a page
        served with `--challenge`, always.
    **options
        `units`, such as {"Weight gain": "kg"}, and the other arguments of `DAGLearner`.
        `groups`, `weights`, `strata` and `events` go to `DAGLearner.fit`. The keywords of
        `DAGLearner.effect`, such as `instrument` and `horizon`, complete the question.

    Examples
    --------
    >>> from slem.datasets import linear
    >>> study = linear(2000)
    >>> explorer = Explorer(study.data, study.dag, "X", "Y", baseline=True)
    >>> explorer.interventions = {"X": 1}
    >>> treated = explorer.result["Y"].mean()
    >>> explorer.interventions = {"X": 0}
    >>> float((treated - explorer.result["Y"].mean()).round(1))
    -0.7
    >>> explorer.close()
    """

    STYLES = ("explorer",)
    _owns_state = True
    _kept_elsewhere = False  # by a classroom, so it has no draft and no line about saving
    _own_versions = False
    _kept: KeptChallenge | None = None

    edges = Forwarded()
    var_types = Forwarded()
    interventions = Forwarded()
    treatment = Forwarded()
    outcome = Forwarded()
    moderator = Forwarded()
    control = Forwarded()
    treated = Forwarded()
    level = Forwarded()
    among = Forwarded()
    scale = Forwarded()
    instrument = Forwarded()
    horizon = Forwarded()
    waves = Forwarded()
    design = Forwarded()
    units = Forwarded()
    adjusted = Forwarded()
    pins = Forwarded()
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
        presentation: bool | None = None,
        challenge: bool = False,
        **options: Any,
    ) -> None:
        for name in options:  # the state, which checks the rest, knows nothing of these two
            if near := get_close_matches(name, ("challenge", "presentation"), cutoff=0.75):
                raise SlemError(f"{name!r} is not an option. Did you mean {near[0]!r}?")
        self._definition = data if isinstance(data, Scenario) else None
        self._challenge = challenge = challenge or served_with("challenge")
        self._opens_large = served_with("presentation") if presentation is None else presentation
        question = {"treatment": treatment, "outcome": outcome, "moderator": moderator}
        opening = {"data": data, "dag": dag, **question}
        if self._definition:
            opening = opening_arguments(data, dag, challenge, **question)
            if (
                self._opens_large
                and not (challenge or treatment or outcome or path)
                and dag is None
            ):
                opening = made_naive(opening, data)
        elif served_with("challenge"):
            raise SlemError(
                "--challenge needs a scenario to mark drawings against, and this Explorer has only "
                "data. Give it one, such as slem.scenarios.confounding(), or leave out --challenge."
            )
        elif challenge:
            raise SlemError("A challenge needs a scenario, such as slem.scenarios.confounding().")
        from_file = path is not None and as_path(path).exists()
        self._drafts = not (challenge or self._kept_elsewhere)
        self.autosave = Autosave(path, drafts=self._drafts, **opening | options)
        super().__init__(self.autosave.state)
        forwarded = [name for name, trait in self.traits().items() if isinstance(trait, Forwarded)]
        self.state.observe(self._forward, forwarded)
        replace_earlier_runs(self)
        if challenge and not self._kept_elsewhere:
            self._kept = KeptChallenge(self, self.scenario, self._own_versions, from_file)

    def wait(self) -> "Explorer":
        """Block until everything on screen is current."""
        self.state.wait()
        return self

    def build(self) -> None:
        state = self.state
        state.presentation = self._opens_large
        self.saving = SavingPanel(self.autosave)
        set_class(self.saving, "slem-hidden", not (self._drafts or self.autosave.path))
        self.question = QuestionBar(state)
        self.editor = DAGEditor(state)
        self.status_line = StatusLine(state)
        self.headline = Headline(state)
        self.sliders = Sliders(state)
        self.effect_plot = EffectPlot(state)
        self.moderation_plot = ModerationPlot(state)
        self.distribution_plot = DistributionPlot(state)
        simulated = self._definition is not None  # a scenario's rows are a simple sample
        self._tabs = {t: tab for t, tab in TABS.items() if not (simulated and tab is DesignPanel)}
        self.tabs = self.own(Tabs(state, self._tabs))

        above: list[View] = []
        under_graph: list[View] = []
        others: dict[str, View] = {}
        self.scenario: Any = self._definition and ScenarioState(
            state, self._definition, self._challenge
        )
        if self.scenario:
            self.autosave.follow(self.scenario)
            self.story, self.world = Story(self.scenario), ScenarioControls(self.scenario)
            self.repeats_plot = others["Samples"] = RepeatsPlot(self.scenario)
            above, under_graph = [self.story], [self.world]
            if self._challenge:
                self.marking = ChallengePanel(self.scenario)
                above.append(self.marking)
        self.second_plot = PlotSwitch(state, self.moderation_plot, self.distribution_plot, others)

        footnote = box("slem-footnote", self.status_line, self.saving)
        main = box(
            "slem-main",
            self.headline.add_class("slem-answer"),
            box("slem-graph", self.editor.embed(), PinLine(state), *under_graph, footnote),
            box("slem-plots", self.effect_plot, self.second_plot),
            self.sliders,
        )
        self.add_class("slem-explorer")
        self._screen = self.own(box("slem-screen", *above, self.question, main))
        self.demonstration: Demonstration | None = None
        self.watch("presentation", self._arrange)

    def _arrange(self) -> None:
        demonstrating = bool(self.scenario and self.state.presentation)
        for plot in (self.effect_plot, self.moderation_plot, self.distribution_plot):
            plot.active = not demonstrating
        if demonstrating:
            self.demonstration = self.demonstration or self.own(Demonstration(self, self._tabs))
            self.tabs.put_away()
            self.show(self.demonstration)
        else:
            if self.demonstration:
                self.demonstration.put_away()
            self.show(self._screen, self.tabs)

    def _take_down(self) -> None:
        kept, self._kept = self._kept, None
        if kept:
            kept.stop()
        super()._take_down()

    def let_go(self) -> None:
        # A notebook's Out[...] keeps every explorer that a cell has shown, closed or not.
        self.children = ()
        for name, part in list(vars(self).items()):
            if isinstance(part, widgets.Widget):
                delattr(self, name)

    def _forward(self, change: Any) -> None:
        self._notify_trait(change["name"], change["old"], change["new"])
