"""A scenario in large type: the story and the graph, the answer, and one page beside them."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from slem_widgets.panels.question_bar import QuestionBar
from slem_widgets.panels.sliders import Sliders
from slem_widgets.panels.tabs import LazyViews
from slem_widgets.plots.views import DistributionPlot, EffectPlot, ModerationPlot
from slem_widgets.present.markup import render
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.teaching.controls import ScenarioView
from slem_widgets.teaching.drawings import draw_naive, draw_true
from slem_widgets.teaching.feedback import Evidence
from slem_widgets.view import View, box, html

DATA, TRUE_DAG, SAMPLES, WORLD = "The data", "The true DAG", "Samples", "Change the world"
_VIEWS: dict[str, Callable[..., View]] = {
    "Effect": EffectPlot,
    "Moderation": ModerationPlot,
    "Outcomes": DistributionPlot,
    "What if…": Sliders,
    "The question": QuestionBar,
}
# A control shares its page with what answers it.
_SEVERAL = {"What if…": ("Effect", "What if…"), "Outcomes": ("Outcomes", "What if…")}


class _FillWindow(Scripted):
    _esm = module(Path(__file__).with_suffix(".js"))


class Demonstration(ScenarioView):
    """Another arrangement of an explorer's parts. Its `tabs` become pages in the list `pages`."""

    STYLES = ("classroom", "demonstration")

    def __init__(self, explorer: Any, tabs: Mapping[str, Callable[..., View]]) -> None:
        self._explorer = explorer
        self._views = LazyViews(self, _VIEWS | dict(tabs))
        super().__init__(explorer.scenario)

    def build(self) -> None:
        explorer, world, scenario = self._explorer, self._explorer.world, self.scenario
        self._story, self._lesson = html("slem-told"), self.own(html("slem-lesson"))
        self._pile = explorer.repeats_plot
        self._evidence = self.own(Evidence(scenario))
        self._page = box("slem-page")
        self._commits: list[object] = []
        self.pages = widgets.Dropdown(description="Show")
        self.naive = widgets.Button(description="Naive DAG")
        self.true = self.own(widgets.Button(description="True DAG"))
        self.on_input(self.pages, self._turn_to)
        self.on_click(self.naive, partial(draw_naive, scenario))
        if not scenario.challenge:
            self.on_click(self.true, partial(draw_true, scenario))
        self.on_click(self._pile.more, partial(self._turn_to, SAMPLES))

        marking = [explorer.marking] if scenario.challenge else []
        drawing = (self._story, *marking, explorer.editor, explorer.status_line)
        head = (self.pages, self._pile.caption, explorer.saving, explorer.question.large)
        answer = (explorer.headline, box("slem-page-head", *head), self._page)
        mend = world.commit if scenario.challenge else self.true
        steps = (
            self.naive,
            mend,
            world.reveal,
            self._pile.more,
            world.new_sample,
            world.experiment,
        )
        self.add_class("slem-demonstration")
        self.show(
            box("slem-side", *drawing),
            box("slem-side", *answer),
            box("slem-actions", *steps).add_class("slem-steps"),
            _FillWindow(_dom_classes=["slem-hidden"]),
        )
        self.watch("", self._tell, scenario)
        self.watch("", self._list_pages, scenario)

    def put_away(self) -> None:
        """Leave no page at work while the ordinary screen is shown."""
        self._turn_to(self._scenarios_pages()[0])

    def let_go(self) -> None:
        self._explorer = None

    def _tell(self) -> None:
        now = self.scenario
        self._story.value = render("teaching.told", now.definition, now.locked, now.feedback)
        self._lesson.value = render("teaching.lesson", now.definition) if now.revealed else ""

    def _scenarios_pages(self) -> list[str]:
        if self.scenario.locked:
            return [DATA]
        return [TRUE_DAG] * self.scenario.challenge + [SAMPLES, WORLD]

    def _list_pages(self) -> None:
        """A commit brings up the true DAG."""
        titles = (*self._scenarios_pages(), *self._views)
        commits, self._commits = self._commits, [commit.at for commit in self.scenario.commits]
        if titles != self.pages.options or commits != self._commits:
            self.pages.options = titles
            self._turn_to(titles[0])

    def _turn_to(self, title: str) -> None:
        world = self._explorer.world
        own = {
            DATA: [self._evidence, world.size],
            TRUE_DAG: [self._evidence],
            SAMPLES: [self._pile.picture, self._lesson],
            WORLD: [self._pile.picture, world.dials, world.size],
        }
        parts = own.get(title) or [self._views[name] for name in _SEVERAL.get(title, (title,))]
        for view in self._views.made.values():
            view.active = view in parts
        self.pages.value, self._page.children = title, parts
