"""Which version of a challenge a student has, as their name comes and changes.

Until its first commit a challenge follows the name, and the drawing goes along. After that it
stays, so a corrected name loses no mark and a new name gains no second first try.
"""

from dataclasses import replace

from slem.errors import SlemError
from slem.scenarios import plain_name
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork
from slem_widgets.coursework.workbook import Workbook, follow
from slem_widgets.teaching.scenario_state import ScenarioState

NAME_FIRST = "Type your name or number above, to get your own version of this challenge."


def work_that_counts(work: HandIn, key: str) -> ScenarioWork | None:
    """Of a challenge's versions, the one committed first, or else the one drawn on last."""
    versions = [each for each in work.scenarios if each.key == key and each.challenge]
    if committed := [each for each in versions if each.commits]:
        return min(committed, key=lambda each: each.commits[0].at)
    return max(versions, key=lambda each: each.current.at, default=None)


class VersionFollower:
    """`follow` for a challenge. Without `own`, a new challenge is the common version."""

    def __init__(self, workbook: Workbook, screen: ScenarioState, own: bool) -> None:
        self._workbook, self._screen, self._own = workbook, screen, own
        self._common, self._version = screen.definition, ""
        self._unfollow = follow(workbook, screen)
        workbook.listen(self._choose)
        self._choose()

    def stop(self) -> None:
        self._workbook.ignore(self._choose)
        self._unfollow()

    def _choose(self) -> None:
        screen, work = self._screen, self._workbook.work
        if screen.state.closed:
            return
        kept = work_that_counts(work, self._common.key)
        settled = kept if kept and kept.commits else None
        version = settled.version if settled else plain_name(work.student) if self._own else ""
        drawn_elsewhere = kept and kept.version != version and kept.current.at > screen.attempt.at
        if version != self._version or drawn_elsewhere:
            self._switch(version, kept)
        obstacle = NAME_FIRST if self._own and not (version or settled) else ""
        if obstacle != screen.obstacle:
            with screen.state.by_mouse():
                screen.obstacle = screen.state.error = obstacle

    def _switch(self, version: str, kept: ScenarioWork | None) -> None:
        screen, self._version = self._screen, version
        scenario = self._common.version(version) if version else self._common
        attempt = kept.current if kept else screen.attempt
        if kept is None or kept.version != version:
            attempt = replace(attempt, seed=scenario.seed)
        self.stop()
        try:
            screen.restore(attempt, kept.commits if kept else (), scenario)
        except SlemError:  # the scenario has been rewritten since, as `follow` goes on to say
            screen.restore(replace(screen.attempt, seed=scenario.seed), (), scenario)
        self._unfollow = follow(self._workbook, screen, version)
        self._workbook.listen(self._choose)
