"""A challenge whose drawing and commits are among a notebook's, or a served page's, answers."""

from contextlib import suppress
from dataclasses import replace

from slem.errors import SlemError
from slem_widgets.coursework.contents import current
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork
from slem_widgets.coursework.lesson_box import carrying
from slem_widgets.coursework.own_version import VersionFollower, work_that_counts
from slem_widgets.coursework.served_page import served_page
from slem_widgets.export.still_keeper import ShownWithStill
from slem_widgets.present.markup import fragment
from slem_widgets.teaching.attempt import moment_after
from slem_widgets.teaching.scenario_state import ScenarioState


class KeptChallenge:
    """`view` shows `screen`. With `from_file`, its drawing outranks the one that is kept here."""

    def __init__(
        self, view: ShownWithStill, screen: ScenarioState, own_version: bool, from_file: bool
    ) -> None:
        self.scenario, self._view = screen.definition, view
        self._contents, self._follower = current(), None
        self._contents.challenges.append(self)
        if page := served_page():
            page.keep(screen, own_version)
        else:
            if from_file and self._kept:
                screen.restore(replace(screen.attempt, at=moment_after(self._kept.current.at)))
            self._follower = VersionFollower(self._contents.workbook, screen, own_version)
        self._contents.workbook.listen(self._add_to_still)
        self._contents.announce()

    @property
    def committed(self) -> bool:
        return self._kept is not None and bool(self._kept.commits)

    def close(self) -> None:
        self._view.close()

    def stop(self) -> None:
        self._contents.workbook.ignore(self._add_to_still)
        self._contents.challenges.remove(self)
        if self._follower:
            self._follower.stop()

    @property
    def _kept(self) -> ScenarioWork | None:
        return work_that_counts(self._contents.workbook.work, self.scenario.key)

    def _add_to_still(self) -> None:
        kept, marks = self._kept, []
        with suppress(SlemError):  # the scenario has been rewritten since, as the screen says
            marks = [commit.feedback(self.scenario) for commit in kept.commits] if kept else []
        work = HandIn(scenarios=(kept,) if kept else ())
        self._view.add_to_still(fragment("exercises.commits", self.scenario, marks), carrying(work))
