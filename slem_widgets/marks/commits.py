"""Marking a commit afresh, and estimating again what it led to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from math import isfinite
from typing import Any

from slem.errors import NotIdentifiedError, SlemError
from slem.inference.estimate import Estimate
from slem.questions.display import Display
from slem.scenarios import Feedback, Scenario
from slem_widgets.teaching.attempt import Attempt
from slem_widgets.teaching.scenario_state import FEWEST_ROWS, MOST_ROWS

MOST_EXTRA_ARROWS = 40  # past the story's own. Finding which mattered takes ever longer.


@dataclass
class ChallengeMark:
    """One student's commits. Without `feedback` they could not be marked, and `notes` say why.

    `estimate` and `truth` are in the engine's units, which `display` turns into people's.
    """

    version: str
    first: Attempt
    last: Attempt
    notes: list[str] = field(default_factory=list)
    feedback: Feedback | None = None
    last_feedback: Feedback | None = None
    truth: float | None = None
    estimate: float | None = None
    display: Display | None = None


def analysis_of(attempt: Attempt) -> str:
    """The same text for attempts that differ only in where the variables were put, and when."""
    study, *sample = attempt.work
    variables = {name: entry | {"position": None} for name, entry in study["variables"].items()}
    return repr((study | {"variables": sorted(variables.items())}, sample))


def filled_in(
    marks: Sequence[ChallengeMark], scenario: Scenario, learner_options: dict[str, Any]
) -> Sequence[ChallengeMark]:
    version = cache(partial(_Version, scenario, learner_options))
    for mark in marks:
        try:
            version(mark.version).fill_in(mark)
        except Exception as error:  # one odd file must not cost the class its marks
            mark.notes.append(f"{'No estimate' if mark.feedback else 'Not marked'}: {error}")
    return marks


class _Version:
    """Its students share a truth, and those who drew alike share an estimate."""

    def __init__(self, common: Scenario, learner_options: dict[str, Any], name: str) -> None:
        self._scenario, self._options = common.version(name), learner_options
        self._truth = self._scenario.true_effect()
        self._estimates: dict[str, Estimate | None] = {}

    def fill_in(self, mark: ChallengeMark) -> None:
        mark.feedback = self._feedback(mark.first)
        with suppress(SlemError):  # it earns nothing, so it may be left blank
            mark.last_feedback = self._feedback(mark.last)
        found = self._estimate(mark.first)
        if found is None or not isfinite(found.estimate):
            return
        mark.estimate, mark.truth, mark.display = float(found.estimate), self._truth, found.display
        seen = None if self._options else mark.first.estimate  # other learners may well differ
        if seen is not None and (seen < found.ci_low or seen > found.ci_high):
            mark.notes.append(
                f"The file gives another estimate, {found.display.amount(seen)}. If you changed "
                "the scenario, use --notebook."
            )

    def _feedback(self, commit: Attempt) -> Feedback:
        if len(commit.document.dag.edges) > len(self._scenario.dag.edges) + MOST_EXTRA_ARROWS:
            raise SlemError(f"it has over {MOST_EXTRA_ARROWS} arrows more than the story.")
        return commit.feedback(self._scenario)

    def _estimate(self, commit: Attempt) -> Estimate | None:
        if not FEWEST_ROWS <= commit.rows <= MOST_ROWS:
            raise SlemError("the sample's size is not one that can be chosen.")
        if (analysis := analysis_of(commit)) not in self._estimates:
            try:
                self._estimates[analysis] = commit.estimated(self._scenario, **self._options)
            except NotIdentifiedError:  # which was then their answer
                self._estimates[analysis] = None
        return self._estimates[analysis]
