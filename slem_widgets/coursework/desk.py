"""A workbook for a page of scenarios, whose "Restore" also takes a downloaded study."""

import json
from collections.abc import Callable
from dataclasses import replace

from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.coursework.workbook import Workbook
from slem_widgets.saving.study import DAMAGE, FORMAT, NewerVersionError, Study, study_from_json
from slem_widgets.teaching.attempt import moment_after
from slem_widgets.teaching.scenario_state import ScenarioState


class Desk(Workbook):
    """
    Attributes
    ----------
    arrivals : counts the times that work came whole, from a store or a file, with its own place.
    openers : each brings a study's scenario on screen, if it offers it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.arrivals = 0
        self.openers: list[Callable[[Study], ScenarioState | None]] = []

    def note_arrival(self) -> None:
        self.arrivals += 1
        self.change(lambda work: work)

    def restore(self, content: bytes) -> str:
        if study := _as_study(content):
            return self._load(study)
        news = super().restore(content)
        self.note_arrival()
        return news

    def _load(self, study: Study) -> str:
        screen = next(filter(None, (opener(study) for opener in self.openers)), None)
        if screen is None:
            raise SlemError("This file is a study of something that is not on this page.")
        # A challenge keeps its own sample and world, or a file could bring another student's.
        parts = () if screen.challenge else ("rows", "seed", "parameters")
        sample = {part: study.sample[part] for part in parts if study.sample.get(part) is not None}
        now = screen.attempt
        loaded = replace(now, document=study.document, at=moment_after(now.at), estimate=None)
        screen.restore(replace(loaded, **sample), screen.commits)
        return "The study's drawing is on screen. Undo brings back the one before it."


def is_about(study: Study, scenario: Scenario) -> bool:
    """A study file of version 1 names no scenario, so its variables must tell."""
    same_title = study.sample.get("title", scenario.title) == scenario.title
    return same_title and set(study.document.measured) <= set(scenario.dag)


def _as_study(content: bytes) -> Study | None:
    """None for any other file, which is read as a hand-in."""
    try:
        saved = json.loads(content)
    except DAMAGE:
        return None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        return None
    try:
        return study_from_json(saved)
    except NewerVersionError:
        raise SlemError("This study is from a newer slem-widgets.") from None
    except DAMAGE as error:
        raise SlemError(f"This study is damaged: {str(error).rstrip('.')[:200]}.") from error
