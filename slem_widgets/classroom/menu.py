"""The entries of the classroom's menu, which say what is done."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.coursework.hand_in import HandIn, Place
from slem_widgets.coursework.own_version import work_that_counts
from slem_widgets.teaching.attempt import Attempt


class Menu:
    def __init__(self, scenarios: Any) -> None:
        self.scenarios = _told_apart(_checked(scenarios))
        self._marks: dict[tuple[str, datetime], str] = {}

    def entries(self, work: HandIn, challenge: bool) -> list[str]:
        """A topic such as "A collider" would give a challenge away."""
        entries = []
        for number, scenario in enumerate(self.scenarios, start=1):
            topic = f" ({scenario.topic})" if scenario.topic and not challenge else ""
            entries.append(f"{number}. {scenario.title}{topic}{self._progress(scenario, work)}")
        return entries

    def index_of(self, place: Place | None) -> int | None:
        keys = [scenario.key for scenario in self.scenarios]
        return keys.index(place.key) if place and place.key in keys else None

    def _progress(self, scenario: Scenario, work: HandIn) -> str:
        kept = work_that_counts(work, scenario.key)
        if kept is None:
            return ""
        if not kept.commits:
            return " · started"
        marks = dict.fromkeys(self._mark(scenario, commit) for commit in kept.commits)
        return f" · ✓ {', then '.join(marks)}"

    def _mark(self, scenario: Scenario, commit: Attempt) -> str:
        """Every version of a story has the same arrows, so the common one can mark them all."""
        key = scenario.key, commit.at
        if key not in self._marks:
            try:
                feedback = commit.feedback(scenario)
                self._marks[key] = f"{feedback.points} of {feedback.out_of}"
            except SlemError:  # the scenario has been rewritten since
                self._marks[key] = "committed"
        return self._marks[key]


def _checked(scenarios: Any) -> list[Scenario]:
    listed = list(scenarios) if isinstance(scenarios, Iterable) else [scenarios]
    if not listed or not all(isinstance(scenario, Scenario) for scenario in listed):
        raise SlemError(
            "Classroom takes a list of one or more scenarios, such as "
            "[slem.scenarios.confounding(), slem.scenarios.collider()]."
        )
    return listed


def _told_apart(scenarios: list[Scenario]) -> list[Scenario]:
    """Work is filed by title and question, so a second scenario with the same ones is numbered."""
    seen: Counter[str] = Counter()
    distinct = []
    for scenario in scenarios:
        seen[scenario.key] += 1
        if (count := seen[scenario.key]) > 1:
            scenario = replace(scenario, title=f"{scenario.title} ({count})", original=None)
        distinct.append(scenario)
    return distinct
