"""What a served page keeps, with a dict in place of the browser. tests/browser has the real one."""

import json
from dataclasses import replace

import ipywidgets
import pytest

from slem import SlemError, scenarios
from slem_widgets import Classroom, Explorer
from slem_widgets.coursework import served_page
from slem_widgets.coursework.browser_store import BrowserStore
from slem_widgets.coursework.hand_in import HandIn
from slem_widgets.explorer import TABS
from slem_widgets.runtime.hosts import SERVED_COURSE, SERVED_OPTIONS

TUTOR, CLUB = scenarios.confounding(), scenarios.collider()
NAIVE, TRUE = [("Tutoring", "Exam mark")], sorted(TUTOR.dag.edges)


class Browser:
    def __init__(self, monkeypatch):
        self.stored, self.writes, self.told = None, 0, []
        self.widgets, self._tabs, self._patch = [], [], monkeypatch.setattr
        self._patch(served_page, "display", lambda bar: None)
        self._patch(BrowserStore, "send", lambda tab, message: self._hear(tab, message))

    def run(self, kind, *arguments, **options):
        """A new tab, whose notebook has run and whose page has yet to load."""
        self.page = served_page.ServedPage()
        self._patch(served_page, "_page", self.page)
        self.widgets.append(kind(*arguments, baseline=True, **options))
        return self.widgets[-1]

    def load(self):
        self._tabs.append(self.page.place_bar().children[1])
        self._report(self._tabs[-1])

    def open(self, *arguments, **options):
        room = self.run(Classroom, *arguments or [[TUTOR, CLUB]], **options)
        self.load()
        return room

    def reload(self, *arguments, **options):
        self.close()
        return self.open(*arguments, **options)

    def close(self):
        self._tabs = []
        for widget in self.widgets:
            widget.close()

    def _report(self, tab):
        tab._handle_custom_msg({"found": self.stored}, [])

    def _hear(self, writer, message):
        self.told.append(message)
        if writer in self._tabs and message.get("text", self.stored) != self.stored:
            self.stored, self.writes = message["text"], self.writes + 1
            for tab in self._tabs:
                if tab is not writer:
                    self._report(tab)


@pytest.fixture
def browser(monkeypatch):
    made = Browser(monkeypatch)
    yield made
    made.close()


def live_widgets():
    return dict(ipywidgets.widgets.widget._instances)


def commit(room, edges):
    room.explorer.edges = edges
    return room.explorer.scenario.commit()


def test_drawings_marks_and_place_come_back_and_the_menu_says_what_is_done(browser):
    room = browser.open()
    room.explorer.scenario.rows = 200
    room.challenge.value = True
    commit(room, NAIVE)
    commit(room, TRUE)
    room.menu.index = 1
    room.explorer.edges = [("Running club", "Knee pain")]

    room = browser.reload()
    assert (room.menu.index, room.challenge.value, room.explorer.scenario.locked) == (1, True, True)
    assert room.explorer.edges == [("Running club", "Knee pain")]
    assert room.menu.options == (
        f"1. {TUTOR.title} · ✓ 0 of 3, then 3 of 3",
        f"2. {CLUB.title} · started",
    )
    room.menu.index = 0
    assert sorted(room.explorer.edges) == TRUE and room.explorer.scenario.feedback.points == 3
    assert room.explorer.scenario.revealed
    room.challenge.value = False
    assert room.explorer.scenario.rows == 200


def test_a_commit_is_kept_before_its_mark_is_shown(browser):
    room = browser.open(challenge=True)
    screen, kept_by_then = room.explorer.scenario, []
    screen.listen(lambda: kept_by_then.append(browser.stored), "feedback")
    with screen.state.by_mouse():
        screen.commit()
    assert len(HandIn.read(kept_by_then[0]).scenarios[0].commits) == 1


def test_nothing_that_gives_a_challenge_away_reaches_the_page_or_its_storage(browser):
    scenario = scenarios.m_bias()
    room = browser.open([scenario])
    room.challenge.value = True
    browser.close()
    before = live_widgets()
    room = browser.run(Classroom, [scenario], own_versions=True)
    assert len(room.children) == 1  # the page has yet to say that this is a challenge
    browser.load()
    room.desk.rename("student 1")
    room.explorer.edges = [("Choir", "Memory")]
    for title in TABS.keys() - {"Design"}:
        room.explorer.tabs.select(title)
        room.explorer.wait()
    made = [widget for key, widget in live_widgets().items() if key not in before]
    states = [widget.get_state(widget.keys) for widget in made]
    sent = json.dumps([states, browser.stored], default=str).replace("\\", "")
    strengths = [f'"{name}":' for name in scenario.world.parameters]
    secrets = ["Sociability", "Schooling", "M-bias", "True effect", *strengths]
    assert "study.json" in sent and [word for word in secrets if word in sent] == []


def test_two_tabs_share_their_work_and_each_stays_where_it_is(browser):
    first, second = browser.open(challenge=True), browser.open(challenge=True)
    second.menu.index = 1
    second.explorer.edges = [("Running club", "Knee pain")]
    commit(first, NAIVE)
    first.desk.rename("student 1")
    assert first.menu.options == second.menu.options and "✓ 0 of 3" in second.menu.options[0]
    assert (first.menu.index, second.menu.index) == (0, 1)
    second.menu.index = 0
    commit(second, TRUE)
    for room in (first, second):
        assert sorted(room.explorer.wait().edges) == TRUE
    (kept,) = [work for work in HandIn.read(browser.stored).scenarios if work.key == TUTOR.key]
    assert [each.feedback(TUTOR).points for each in kept.commits] == [0, 3]
    assert second.desk.work.student == "student 1" and browser.writes < 40


def test_a_version_follows_the_name_until_the_first_commit(browser):
    def has_version(student):
        return room.explorer.state.data.equals(
            room.scenarios[room.menu.index].version(student).sample()
        )

    room = browser.open(challenge=True, own_versions=True)
    room.explorer.edges = NAIVE
    with pytest.raises(SlemError, match="Type your name"):
        room.explorer.scenario.commit()
    room.menu.index = 1
    room.desk.rename("stduent 1")
    room.menu.index = 0
    assert has_version("stduent 1") and not has_version("") and room.explorer.edges == NAIVE
    room.desk.rename("Student 1")
    assert has_version("student 1") and room.explorer.edges == NAIVE
    room.explorer.scenario.commit()

    room.desk.rename("student 2")
    assert {"renamed": ["Student 1", "student 2"]} in browser.told
    room = browser.reload(challenge=True, own_versions=True)
    assert has_version("student 1") and room.explorer.scenario.feedback.points == 0
    room.menu.index = 1
    assert has_version("student 2")
    room = browser.reload(challenge=True)  # the lecturer has left the option out
    room.menu.index = 0
    assert has_version("student 1") and not room.explorer.scenario.locked


def test_a_hand_in_restores_work_and_place_but_not_over_another_students(browser):
    room = browser.open(challenge=True)
    room.desk.rename("student 1")
    commit(room, TRUE)
    room.menu.index = 1
    file, browser.stored = browser.stored.encode(), None
    room = browser.reload(challenge=True)
    room.desk.restore(file)
    assert room.menu.index == 1 and "✓ 3 of 3" in room.menu.options[0]
    theirs = replace(HandIn.read(file), student="student 2").to_text().encode()
    with pytest.raises(SlemError, match="Start afresh"):
        room.desk.restore(theirs)


@pytest.mark.parametrize("version", [1, 2])
def test_a_downloaded_study_is_loaded_into_its_scenario(browser, version):
    room = browser.open()
    room.explorer.edges, room.explorer.scenario.rows = NAIVE, 200
    study = room.explorer.autosave.study.to_json() | {"version": version}
    if version == 1:
        del study["scenario"], study["units"]
    file, browser.stored = json.dumps(study).encode(), None
    room = browser.reload([CLUB, TUTOR])
    room.desk.restore(file)
    assert room.menu.index == 1 and room.explorer.edges == NAIVE
    assert room.explorer.scenario.rows == (1000 if version == 1 else 200)
    room.explorer.state.undo()
    assert sorted(room.explorer.edges) == TRUE
    room.desk.restore(file.decode().encode("utf-16"))  # as Notepad may save it
    assert room.explorer.edges == NAIVE
    with pytest.raises(SlemError, match='study is damaged: "arrows"'):
        room.desk.restore(json.dumps(study | {"arrows": 3}).encode())
    with pytest.raises(SlemError, match="not on this page"):
        browser.reload([CLUB]).desk.restore(file)


def test_work_outlives_a_menu_that_has_changed(browser):
    commit(browser.open(challenge=True), TRUE)
    room = browser.reload([CLUB], challenge=True)
    room.explorer.edges = [("Running club", "Knee pain")]
    assert "✓ 3 of 3" in browser.reload([CLUB, TUTOR]).menu.options[1]


def test_scenarios_with_one_title_have_work_of_their_own(browser):
    room = browser.open([TUTOR, TUTOR.with_parameters(effect=1)], challenge=True)
    commit(room, TRUE)
    room.menu.index = 1
    assert room.explorer.scenario.locked and room.menu.label == f"2. {TUTOR.title} (2)"


def test_a_rehearsal_does_not_come_back_in_the_lecture(browser):
    browser.open().explorer.scenario.revealed = True
    room = browser.reload(presentation=True)
    assert not room.explorer.scenario.revealed
    room.explorer.scenario.revealed = True
    assert not browser.reload(presentation=True).explorer.scenario.revealed


def test_a_bare_challenge_is_kept_and_its_study_file_is_only_a_start(
    browser, monkeypatch, tmp_path
):
    def visit():
        explorer = browser.run(Explorer, TUTOR, challenge=True, path=path)
        explorer.units = {"Exam mark": "stars"}  # the notebook's own code
        browser.load()
        return explorer

    path = tmp_path / "start.json"
    Explorer(TUTOR, NAIVE, path=path, baseline=True).close()
    start = path.read_bytes()
    monkeypatch.setenv(SERVED_COURSE, "week 1")
    monkeypatch.setenv(SERVED_OPTIONS, "own_versions")
    explorer = visit()
    assert explorer.edges == NAIVE
    browser.page.desk.rename("student 1")
    explorer.edges = TRUE
    browser.close()
    explorer = visit()
    assert sorted(explorer.edges) == TRUE and path.read_bytes() == start
    assert explorer.state.data.equals(TUTOR.version("student 1").sample())
