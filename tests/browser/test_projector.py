"""Large type at 1280 by 720: nothing scrolls, is cut off, or is too small for a hall."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.audit import projector_faults, whole_window
from tests.browser.harness import write_notebook
from tests.browser.served import graph_of, serving

QUICK_CLASSROOM = "from slem_widgets import Classroom\nClassroom(baseline=True)"
NAIVE = [("Tutoring", "Exam mark")]


def test_a_whole_demonstration_needs_no_scrolling(browser, tmp_path):
    write_notebook(notebook := tmp_path / "lecture.ipynb", QUICK_CLASSROOM)
    with serving(browser, tmp_path, notebook, "--presentation") as served:
        page = served.visit()
        headline, dots = page.locator(".slem-headline"), page.locator(".slem-yours .slem-dots i")

        def press(name):
            button = page.get_by_role("button", name=name, exact=True)
            expect(button).to_be_in_viewport(ratio=1)
            button.click()

        def see(part, text):
            expect(page.locator(part)).to_contain_text(text)
            expect(page.locator(".slem-stale, .stale")).to_have_count(0)
            assert projector_faults(page) == {}

        def answer():
            return float(page.locator(".slem-number").inner_text())

        see(".slem-headline", "not adjusted")
        graph = graph_of(page)
        assert graph.arrows() == NAIVE and answer() > 6

        graph.draw("Family income", "Exam mark")
        graph.draw("Exam mark", "Tutoring")
        see(".slem-error", "loop")
        press("✕")
        graph.draw("Tutoring", "Family income")
        expect(graph.box.locator(".slem-label")).to_have_count(3)
        size = graph.surface.bounding_box()
        graph.click_arrow("Tutoring", "Family income")
        see(".slem-inspector", "Delete")
        assert graph.surface.bounding_box() == size
        press("Delete arrow")
        expect(graph.box.locator(".slem-label")).to_have_count(2)
        graph.draw("Family income", "Tutoring")
        expect(graph.box.locator(".slem-label")).to_have_count(3)
        expect(headline).not_to_contain_text("not adjusted")

        press("Reveal the truth")
        see(".slem-truth", "True effect: 3")
        assert answer() == pytest.approx(3, abs=1.5)
        page.get_by_label("Show", exact=True).select_option("Effect")
        see(".slem-page .slem-plot-side", "Exam mark")
        expect(page.locator(".slem-page .tick text").first).to_be_visible()
        press("Run the experiment")
        press("Draw 20 more samples")  # which brings the pile back
        expect(dots).to_have_count(21)
        see(".slem-lesson", "Income raises both")
        expect(page.locator(".slem-pile")).to_be_in_viewport(ratio=1)

        press("Naive DAG")
        see(".slem-headline", "not adjusted")
        assert graph.arrows() == NAIVE

        page.get_by_label(re.compile("^Challenge")).check()
        see(".slem-told", "the effect of Tutoring on Exam mark")
        press("Naive DAG")
        see(".slem-headline", "95% interval")
        press("Commit")
        see(".slem-marking", "Family income → Tutoring")
        expect(page.get_by_role("img", name="The true DAG")).to_be_in_viewport(ratio=1)
        press("Draw 20 more samples")
        expect(dots).to_have_count(21)
        see(".slem-marking", "Mark: 0 of 3")

        page.get_by_label("Large type").uncheck()
        expect(page.locator(".slem-feedback")).to_contain_text("Mark: 0 of 3")
        expect(page.locator(".slem-plots .slem-plot-side").first).to_contain_text("Exam mark")


# A challenge has all that a demonstration has, and more. An empty box stands for the bar. To save
# building a screen for each scenario, one explorer takes them in turn.
CHALLENGE = """
from dataclasses import replace
from slem_widgets.state.document import Document
from slem_widgets.teaching.attempt import Attempt
from slem_widgets.teaching.drawings import draw_naive, draw_true

ex = Explorer(slem.scenarios.confounding(), challenge=True, presentation=True, baseline=True)
widget = ipywidgets.VBox([ipywidgets.Box(layout=dict(height="48px")), ex])

def begin(told):
    with ex.state.in_background():
        ex.scenario.restore(Attempt(Document(), rows=200), scenario=told)
        ex.design = told.world.design.keywords
        draw_naive(ex.scenario)

def commit_and_mend(told):
    with ex.state.in_background():
        begin(told)
        ex.scenario.restore(replace(ex.scenario.attempt, revealed=True), [ex.scenario.attempt])
        draw_true(ex.scenario)
        ex.scenario.experiment = True

told = slem.scenarios.catalogue()
"""


def test_every_scenario_fits(app):
    """When the screen is fullest: with a long marking, every arrow, three piles and the lesson."""
    found = {}

    def look(step, part, text):
        app.run(f"{step}; settle()")
        expect(app.page.locator(part)).to_contain_text(text)
        assert app.run("ex.state.error") == ""
        found[app.page.locator(".slem-story-title").inner_text(), step] = projector_faults(app.page)

    with whole_window(app.page, 1280, 720):
        app.mount(CHALLENGE)
        for most in ("each.story", "each.dag"):
            look(f"begin(max(told, key=lambda each: len({most})))", ".slem-told", "Challenge")
        for number, title in enumerate(app.run("[each.title for each in told]")):
            look(f"commit_and_mend(told[{number}])", ".slem-told", title)
            expect(app.page.get_by_role("img", name="The true DAG")).to_be_visible()
            look("ex.demonstration.pages.value = 'Samples'", ".slem-pile", "Experiment")
    assert {step: faults for step, faults in found.items() if faults} == {}
