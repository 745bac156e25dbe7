"""A student's work while it goes on, wherever it is stored."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from slem.errors import SlemError
from slem.scenarios import plain_name
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork
from slem_widgets.runtime.scheduler import Scheduler
from slem_widgets.teaching.attempt import UNTOUCHED, Attempt
from slem_widgets.teaching.scenario_state import ScenarioState

LONGEST_NAME = 100


class Workbook:
    """Cards, challenges and stores all `take` what they have, and `listen` for the rest.

    `problem` says why a store cannot keep the work. `from_draft` says that the notebook was blank,
    so that the work may be somebody else's. Listeners run one at a time, as an explorer's
    observers do, so never call `take` from within an explorer's turn.
    """

    if_another_student = ""  # how to make way for a file with another name

    def __init__(self) -> None:
        self.work = HandIn()
        self.problem, self.from_draft = "", False
        self._listeners: list[Callable[[], None]] = []
        self._scheduler = Scheduler(logging.getLogger(__name__).error)

    def listen(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def ignore(self, listener: Callable[[], None]) -> None:
        self._listeners = [other for other in self._listeners if other != listener]

    def change(self, edit: Callable[[HandIn], HandIn]) -> None:
        with self._scheduler.turn():
            self.work = edit(self.work)
            for listener in self._listeners:
                self._scheduler.after_turn(listener)

    def take(self, other: HandIn) -> None:
        self.change(lambda work: work.merged(other))

    def forget(self) -> None:
        self.from_draft = False
        self.change(lambda _: HandIn())

    def rename(self, student: str) -> None:
        self.change(lambda work: replace(work, student=" ".join(student.split())[:LONGEST_NAME]))

    def restore(self, content: bytes) -> str:
        """Add a hand-in file's work to this, and say what came of it."""
        found, before = HandIn.read(content), self.work
        names = {plain_name(found.student), plain_name(before.student)} - {""}
        if len(names) > 1 and (before.lessons or before.scenarios):
            raise SlemError(
                f"This file is by “{found.student}”, and the work here is by “{before.student}”. "
                "If both are you, type the file's name here and restore it again. "
                f"{self.if_another_student}"
            )
        self.take(found)
        if (self.work.lessons, self.work.scenarios) == (before.lessons, before.scenarios):
            return "All the work in that file was here already."
        return "Restored. Any newer work here has been kept."


def follow(workbook: Workbook, scenario: ScenarioState, version: str = "") -> Callable[[], None]:
    """Keep a scenario's screen and the workbook in step, until the function returned is called."""
    return _Follower(workbook, scenario, version).stop


class _Follower:
    def __init__(self, workbook: Workbook, scenario: ScenarioState, version: str) -> None:
        self._workbook, self._scenario = workbook, scenario
        self._identity = scenario.definition.key, version, scenario.challenge
        self._seen: ScenarioWork | None = None
        self._following = True
        self._put_back()
        workbook.listen(self._put_back)
        scenario.observe(self._record_unless_dragged, "attempt")
        scenario.observe(self._record, "commits")
        scenario.state.observe(self._record, "rested")

    def stop(self) -> None:
        self._record()
        self._following = False
        self._workbook.ignore(self._put_back)

    def _record_unless_dragged(self, _: object) -> None:
        """A slider is kept when it rests, so that storing never slows a drag."""
        if self._scenario.state.stale or not self._scenario.scheduler.has("rest"):
            self._record()

    def _record(self, _: object = None) -> None:
        attempt, commits = self._scenario.attempt, self._scenario.commits
        if not self._following or (attempt.at == UNTOUCHED and not commits):
            return
        shown = ScenarioWork(*self._identity, attempt, commits)
        if shown != self._workbook.work.work_on(*self._identity):
            self._workbook.take(HandIn(scenarios=(shown,)))

    def _put_back(self) -> None:
        scenario, kept = self._scenario, self._workbook.work.work_on(*self._identity)
        if kept == self._seen or scenario.state.closed or not self._following:
            return
        self._seen = kept
        if kept is None:  # it has been forgotten, and the screen would only bring it back
            scenario.restore(replace(scenario.opening, seed=scenario.definition.seed))
            return
        # The screen may be ahead of the workbook, which hears of an edit only after its turn.
        both = kept.merged(ScenarioWork(*self._identity, scenario.attempt, scenario.commits))
        if _times(both.current, *both.commits) != _times(scenario.attempt, *scenario.commits):
            try:
                scenario.restore(both.current, both.commits)
            except SlemError as error:
                scenario.scheduler.report(SlemError(f"Your earlier work no longer fits. {error}"))


def _times(*attempts: Attempt) -> list[datetime]:
    return [attempt.at for attempt in attempts]
