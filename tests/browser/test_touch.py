"""A tablet of 1024 by 768, with no mouse and no keys."""

import pytest
from playwright.sync_api import expect

from tests.browser.audit import faults, projector_faults, whole_window
from tests.browser.graph_driver import Graph


class Finger:
    """Sends the browser touches, from which it makes its own pointer events and clicks."""

    def __init__(self, app):
        self.app, self.screen = app, app.page.context.new_cdp_session(app.page)

    def touch(self, kind, *points):
        touching = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        self.screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touching})

    def drag(self, start, end):
        self.touch("touchStart", start)
        for share in (0.3, 0.7, 1):
            self.touch("touchMove", [a + share * (b - a) for a, b in zip(start, end, strict=True)])
        self.touch("touchEnd")
        self.app.settle()

    def tap_at(self, x, y):
        self.drag((x, y), (x + 4, y + 3))  # no finger holds quite still

    def tap(self, name):
        self.tap_at(*middle(self.app.page.get_by_role("button", name=name, exact=True)))


def middle(part):
    expect(part).to_be_in_viewport(ratio=0.9)
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def finger(app):
    finger = Finger(app)
    finger.screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 5})
    app.page.wait_for_function("matchMedia('(pointer: coarse)').matches")
    with whole_window(app.page, 1024, 768):
        yield finger
    finger.screen.send("Emulation.setTouchEmulationEnabled", {"enabled": False})


def small_targets(app):
    return faults(app.page.locator(".test-host"), "targets", 44)


@pytest.mark.parametrize("large", [False, True])
def test_a_dag_is_drawn_mended_and_committed_by_touch_alone(app, finger, large):
    options = f"challenge=True, presentation={large}, baseline=True"
    app.mount(f"ex = Explorer(slem.scenarios.confounding(), {options})")
    graph, page = Graph(app), app.page
    assert small_targets(app) == []

    finger.drag(graph.centre("Tutoring"), graph.centre("Exam mark"))
    finger.drag(graph.centre("Exam mark"), graph.centre("Family income"))  # the wrong way round
    finger.tap("Commit")
    marking = page.locator(".slem-marking")
    expect(marking).to_contain_text("Reversed")

    x, y = graph.pixel(graph.of_arrow("Exam mark", "Family income", "edge.renderedMidpoint()"))
    finger.tap_at(x - 14, y + 14)
    assert small_targets(app) == []
    finger.tap("Reverse arrow")
    finger.tap_at(*graph.centre("Family income"))
    assert small_targets(app) == []
    finger.tap_at(*graph.centre("Tutoring"))
    finger.tap("Commit again")
    expect(marking).to_contain_text("Mark: 3 of 3")
    finger.tap("Add or find variables")
    finger.tap("Add an unmeasured variable")
    assert len(graph.variables()) == 4 and small_targets(app) == []
    finger.tap("Close the list")
    if large:
        assert projector_faults(page, least=14) == {}


def test_what_is_drawn_small_is_still_a_fingertip_wide(app, finger):
    app.mount("ex = Explorer(slem.scenarios.confounding(), baseline=True)")
    graph, page = Graph(app), app.page
    finger.tap("Zoom out")
    assert graph.ask("cy.getElementById('Family income').renderedHeight()") < 40
    (x, y), before = graph.centre("Family income"), graph.positions()
    finger.drag((x, y - 21), (x + 60, y - 21))
    assert graph.positions()["Family income"][0] > before["Family income"][0] + 40

    start, end = graph.centre("Family income"), graph.centre("Tutoring")
    finger.touch("touchStart", start)
    finger.touch("touchStart", start, end)  # a second finger neither drags nor lets go
    finger.touch("touchMove", start, (end[0], end[1] + 40))
    finger.touch("touchCancel")
    assert graph.centre("Family income") == start

    x, y = middle(page.get_by_role("slider", name="Income's pull on tutoring"))
    finger.drag((x - 20, y + 20), (x + 200, y + 20))
    assert app.run("ex.scenario.parameters['confounding']") == 2

    app.run("ex.tabs.select('Assumptions')")
    app.settle()
    app.scroll_to(".slem-editor")
    x, y = middle(graph.box.locator(".slem-change span").first)
    drawn = graph.arrows()
    finger.tap_at(x, y - 21)
    assert graph.arrows() != drawn


def test_every_tab_has_large_targets(app, finger):
    app.mount(
        "study = slem.datasets.mediation(200)\n"
        "ex = Explorer(study.data.assign(G=[0, 1] * 100), study.dag, 'X', 'Y', baseline=True)\n"
        "ex.state.add_arrow('G', 'Y'); ex.moderator = 'G'; ex.pins = {'first': study.dag}"
    )
    for title in app.run("list(ex.tabs.views)"):
        app.run(f"ex.tabs.select({title!r})")
        app.settle()
        assert small_targets(app) == [], title


def test_lesson_cards_and_the_classrooms_bar_have_large_targets(app, finger):
    app.mount("""
        from slem_widgets.exercises import Choice, Lesson, Number, Prediction, right, wrong
        lesson, options = Lesson("touch"), {"A": wrong("No."), "B": right("Yes.")}
        cards = [Choice("Which?", options), Prediction("Guess.", options)]
        cards.append(Number("How many?", 6, within=0.1, why="Count.", hint="Count."))
        widget = ipywidgets.VBox([lesson, *cards])
    """)
    expect(app.page.get_by_role("button", name="Hand in")).to_be_visible()
    assert small_targets(app) == []
    option = app.page.get_by_role("radio", name="B").first
    x, y = middle(option)
    finger.tap_at(x, y - 20)
    expect(option).to_be_checked()
    app.run("lesson.close()")

    app.mount("widget = Classroom(challenge=True, presentation=True, baseline=True)")
    expect(app.page.get_by_role("button", name="Hand in")).to_be_visible()
    Graph(app)
    assert small_targets(app) == [] and projector_faults(app.page, least=14) == {}
