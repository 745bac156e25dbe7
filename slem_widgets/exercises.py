"""What a lesson is written with: questions that mark themselves, a challenge, and a hand-in.

Nothing is marked until the student asks, so a notebook runs through unanswered and gives
nothing away. Answers last, under each card's `key`, or else under the words of its question.
Text is shown as written, never as HTML.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.coursework.card import Mark, right, wrong
from slem_widgets.coursework.choices import Choice, Prediction, Review
from slem_widgets.coursework.contents import current
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork
from slem_widgets.coursework.lesson import Lesson, start_afresh
from slem_widgets.coursework.lesson_box import carrying
from slem_widgets.coursework.number_card import Number, read_number
from slem_widgets.coursework.own_version import work_that_counts
from slem_widgets.coursework.served_page import served_page
from slem_widgets.coursework.task import Task
from slem_widgets.coursework.workbook import follow
from slem_widgets.explorer import Explorer
from slem_widgets.present.markup import fragment

__all__ = [
    "Challenge",
    "Choice",
    "Lesson",
    "Mark",
    "Number",
    "Prediction",
    "Review",
    "Task",
    "read_number",
    "right",
    "start_afresh",
    "wrong",
]


class Challenge(Explorer):
    """`Explorer(scenario, challenge=True)`, whose drawing and commits are a lesson's answers."""

    _kept_elsewhere = True

    def __init__(self, scenario: Scenario, dag: Any = None, **options: Any) -> None:
        if "path" in options:
            raise SlemError("A Challenge is kept with the lesson's answers, so leave out path.")
        options["challenge"] = True
        super().__init__(scenario, dag, **options)
        self.given, self._contents = scenario, current()
        self._contents.challenges.append(self)
        self._stop_following: Callable[[], None] = lambda: None
        if page := served_page():
            page.keep(self.scenario)
        else:
            self._stop_following = follow(self._contents.workbook, self.scenario)
        self._contents.workbook.listen(self._add_to_still)
        self._contents.announce()

    @property
    def committed(self) -> bool:
        return self._kept is not None and bool(self._kept.commits)

    @property
    def _kept(self) -> ScenarioWork | None:
        return work_that_counts(self._contents.workbook.work, self.given.key)

    def _take_down(self) -> None:
        if hasattr(self, "_stop_following"):
            self._contents.workbook.ignore(self._add_to_still)
            self._contents.challenges.remove(self)
            self._stop_following()
        super()._take_down()

    def _add_to_still(self) -> None:
        kept, marks = self._kept, []
        with suppress(SlemError):  # the scenario has been rewritten since, as the screen says
            marks = [commit.feedback(self.given) for commit in kept.commits] if kept else []
        work = HandIn(scenarios=(kept,) if kept else ())
        self.add_to_still(fragment("exercises.commits", self.given, marks), carrying(work))
