"""The main flow on NHEFS, from a notebook cell, in each front end."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import HOST_CELL, PATIENCE_MS, App, serve

CELL = """
import slem
from slem_widgets import Explorer
study = slem.datasets.nhefs()
explorer = Explorer(study.data, study.dag, study.treatment, study.outcome, study.moderator)
explorer
"""
EXPLORER = "get_ipython().user_ns['explorer']"


def answer(app):
    """The headline's number, once it is shown as current."""
    app.run(f"{EXPLORER}.state.finish()")
    current = app.page.locator(".slem-headline:not(.slem-stale) .slem-number")
    current.wait_for()
    return float(current.inner_text())


def drawing(plot):
    return plot.locator("svg :is(path.line, .object_grp)").evaluate_all(
        "all => all.map(m => m.outerHTML)"
    )


@pytest.mark.parametrize("frontend", ["voila", "notebook"])
def test_delete_confounding_undo_and_drag(browser, frontend, tmp_path):
    with serve(frontend, tmp_path, CELL, HOST_CELL) as url:
        app = App(browser, url)
        try:
            main_flow(app)
        finally:
            app.close()


def test_the_same_in_jupyterlab(notebook):
    main_flow(notebook(CELL))


def main_flow(app):
    page = app.page
    adjusted = answer(app)
    assert 3.2 <= adjusted <= 3.7
    app.errors.clear()  # Notebook 7 logs errors of its own while it starts

    app.scroll_to(".slem-explorer")
    graph = Graph(app)
    arrows = graph.arrows()
    confounding = [(a, b) for a, b in arrows if b == "Weight gain" and a != "Quit smoking"]
    assert len(confounding) == 9
    for arrow in confounding:
        graph.click_arrow(*arrow)
        graph.keys("Delete")
        assert arrow not in graph.arrows()
    assert answer(app) == pytest.approx(2.54, abs=0.1)

    for _ in confounding:
        graph.press("Undo")
    assert graph.arrows() == arrows
    assert answer(app) == adjusted

    plots = page.locator(".slem-plots")
    before = drawing(plots)
    handle = page.get_by_role("slider", name="Age", exact=True)
    handle.hover()
    track = page.get_by_role("group", name="Age", exact=True).locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + 0.8 * track["width"], track["y"], steps=8)
    readout = page.locator(".slem-readout")
    # The button is still down. Older people gained less.
    expect(readout).to_contain_text(
        re.compile("down from .* with nothing set"), timeout=PATIENCE_MS
    )
    page.mouse.up()
    app.settle()
    assert app.run(f"{EXPLORER}.interventions")["Age"] == pytest.approx(25 + 0.8 * 49, abs=2)
    app.run(f"{EXPLORER}.result.shape, {EXPLORER}.state.finish()")
    app.settle()
    assert drawing(plots) != before

    mode = page.get_by_role("combobox", name="Set or shift Age")
    mode.press("ArrowDown")
    app.settle()
    expect(mode).to_be_focused()  # and not the next cell
    assert app.run(f"{EXPLORER}.state.error") == "" and app.errors == []
    assert page.locator(".jp-RenderedText[data-mime-type$='stderr']").count() == 0
