"""A page says when Python has gone, and the work comes back when the cell runs again."""

import os
import signal

from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import HOST_CELL, PATIENCE_MS, App, serve

CELL = """
import numpy as np, pandas as pd
from slem_widgets import Explorer
rng = np.random.default_rng(0)
data = pd.DataFrame({"Age": rng.normal(size=200)})
data["X"] = np.where(data.Age + rng.normal(size=200) > 0, "yes", "no")
data["Y"] = 2 * (data.X == "yes") + 3 * data.Age + rng.normal(size=200)
explorer = Explorer(data, "Age -> X -> Y", "X", "Y", baseline=True)
explorer
"""


def shows(locator, text):
    expect(locator).to_contain_text(text, timeout=PATIENCE_MS)


def settled(app):
    app.page.locator(".slem-explorer[data-link=live] .slem-surface").wait_for()
    app.run("ex = get_ipython().user_ns['explorer']")
    app.scroll_to(".slem-explorer")
    return Graph(app)


def on_screen(graph):
    numbers = graph.page.locator(".slem-headline, .slem-readout").all_inner_texts()
    return graph.arrows(), graph.positions(), sorted(graph.labels()), numbers


def assert_says_that_python_has_gone(graph, advice):
    page, before = graph.page, graph.positions()
    shows(page.locator(".slem-link"), advice)
    expect(page.locator(".slem-link")).to_be_in_viewport(ratio=1)
    words = page.locator(".slem-explorer").inner_text()
    assert not any(claim in words for claim in ("Ready", "Saved", "Draft"))
    x, y = graph.centre("X")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y - 60, steps=3)
    page.mouse.up()
    assert graph.positions() == before


def run_all_again(app):
    app.page.evaluate("delete window.slemKernel")
    app.run_all_cells()
    app.page.wait_for_function("window.slemKernel !== undefined")
    return settled(app)


def test_work_with_no_path_survives_a_restart_a_crash_and_a_renamed_column(notebook):
    app = notebook(CELL)
    page, graph, line = app.page, settled(app), app.page.locator(".slem-saving")
    untouched = on_screen(graph)
    graph.draw("Age", "Y")
    x, y = graph.centre("Age")
    graph.drag((x, y), (x + 30, y - 60))
    page.locator(".slem-control").get_by_role("button", name="yes").click()
    app.settle()
    drawn = on_screen(graph)
    assert all(now != before for now, before in zip(drawn, untouched, strict=True))

    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    assert_says_that_python_has_gone(graph, "Run this cell again")
    graph = run_all_again(app)
    assert on_screen(graph) == drawn
    shows(line, "Draft restored")
    assert set(os.listdir(app.path.parent)) <= {app.path.name, ".ipynb_checkpoints"}

    graph.click_arrow("Age", "X")
    graph.press("Reverse arrow")
    page.get_by_role("button", name="Save to a new file").click()
    shows(line, "Saved in study.json")
    drawn = on_screen(graph)
    os.kill(app.run("__import__('os').getpid()"), signal.SIGKILL)
    page.get_by_role("button", name="Ok", exact=True).click()  # "The kernel appears to have died"
    assert_says_that_python_has_gone(graph, "Run this cell again")
    graph = run_all_again(app)
    assert on_screen(graph) == drawn
    shows(line, "Saved in study.json")

    renamed = "data.rename(columns={'Age': 'Age in years'})"
    app.run_cell(1, f"explorer = Explorer({renamed}, path='study.json')\nexplorer")
    card = page.locator(".slem-saving-card")
    card.wait_for()
    graph = settled(app)
    place = graph.box.bounding_box()
    expect(card).to_be_in_viewport(ratio=1)
    card.get_by_role("combobox", name="Age").select_option("Age in years")
    card.get_by_role("button", name="Match").click()
    app.settle()
    assert graph.arrows() == [("Age in years", "Y"), ("X", "Age in years"), ("X", "Y")]
    assert card.is_hidden() and graph.box.bounding_box() == place
    assert "Age in years" in app.path.with_name("study.json").read_text()


def test_a_served_page_says_when_its_server_has_gone(browser, tmp_path):
    with serve("voila", tmp_path, CELL, HOST_CELL) as url:
        app = App(browser, url)
        graph = settled(app)
        graph.draw("Age", "Y")
    assert_says_that_python_has_gone(graph, "Reload the page")
    app.close()
    assert not list(tmp_path.rglob("draft-*"))
