"""A served page has one desk, so one name and one hand-in, however much its notebook shows."""

from dataclasses import replace

import ipywidgets as widgets
from IPython.display import display

from slem_widgets.coursework.browser_store import BrowserStore
from slem_widgets.coursework.desk import Desk, is_about
from slem_widgets.coursework.hand_in_bar import HandInBar
from slem_widgets.coursework.own_version import VersionFollower
from slem_widgets.present.markup import stylesheet
from slem_widgets.runtime.cells import running_cell
from slem_widgets.runtime.hosts import in_voila, served_course, served_with
from slem_widgets.teaching.attempt import UNTOUCHED
from slem_widgets.teaching.scenario_state import ScenarioState
from slem_widgets.view import box, html

_page: "ServedPage | None" = None


class ServedPage:
    """Its desk is empty until the page has loaded, which is after the notebook has run."""

    def __init__(self) -> None:
        self.desk = Desk()
        self.desk.if_another_student = "If not, press Start afresh first."
        course = served_course() or "classroom"
        parts = HandInBar(self.desk, course), BrowserStore(self.desk, course)
        style = html("slem-hidden", text=stylesheet("shared", "touch", "bar"))
        self._bar = box("slem-bar", *parts, style).add_class("slem-view")
        self._bar_is_placed = False
        self._waiting: list[tuple[ScenarioState, bool]] = []
        self.desk.listen(self._follow_once_loaded)

    def place_bar(self) -> widgets.Box:
        """The bar, for a caller who will show it."""
        self._bar_is_placed = True
        return self._bar

    def show_bar(self) -> None:
        """Above whatever this cell shows, unless the page has it already."""
        if not self._bar_is_placed:
            display(self.place_bar())

    def keep(self, challenge: ScenarioState, own_version: bool) -> None:
        self.show_bar()
        self._waiting.append((challenge, own_version or served_with("own_versions")))
        self._follow_once_loaded()

    def _follow_once_loaded(self) -> None:
        while self.desk.arrivals and self._waiting:
            self._follow(*self._waiting.pop())

    def _follow(self, challenge: ScenarioState, own_version: bool) -> None:
        if challenge.state.closed:
            return
        # What the notebook's own code drew is where a student starts, and is not newer work.
        if challenge.attempt.at != UNTOUCHED:
            challenge.restore(replace(challenge.attempt, at=UNTOUCHED), challenge.commits)
        scenario = challenge.definition
        self.desk.openers.append(lambda study: challenge if is_about(study, scenario) else None)
        VersionFollower(self.desk, challenge, own_version)


def served_page() -> ServedPage | None:
    global _page
    if _page is None and in_voila() and running_cell():
        _page = ServedPage()
    return _page
