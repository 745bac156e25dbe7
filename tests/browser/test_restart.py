"""Work survives a kernel restart and a rerun of its cell, in JupyterLab."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import PATIENCE_MS, App, serve

DATA = """
import numpy as np, pandas as pd
rng = np.random.default_rng(0)
data = pd.DataFrame({"Z": rng.normal(size=200)})
data["X"] = np.where(data.Z + rng.normal(size=200) > 0, "yes", "no")
data["Y"] = 2 * (data.X == "yes") + 3 * data.Z + rng.normal(size=200)
"""
SETUP = DATA + "%load_ext slem_widgets\nfrom tests.browser.bridge import host\nhost"
CELL = "%%dag data treatment=X outcome=Y path=study.json\nZ -> X -> Y"
UNSAVED_CELL = "%%dag\nZ -> X -> Y"


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with serve("lab", tmp_path_factory.mktemp("restart"), SETUP, CELL) as url:
        app = App(browser, url, width=1400, height=2000)
        app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        yield app
        app.close()


def shows(locator, text):
    expect(locator).to_contain_text(text, timeout=PATIENCE_MS)


def settled(app):
    """Wait for the widget that the last cell shows."""
    app.page.locator(".slem-editor").wait_for()
    app.run("state = get_ipython().user_ns['_'].state")
    return Graph(app)


def on_screen(graph):
    numbers = graph.page.locator(".slem-headline, .slem-readout").all_inner_texts()
    return graph.arrows(), graph.positions(), sorted(graph.labels()), numbers


def run_last_cell(app, source):
    """Run the cell, and wait until its old output has gone."""
    old = app.page.locator(".slem-editor").element_handle()
    app.page.evaluate(
        """source => {
          const notebook = window.jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = 1;
          notebook.activeCell.model.sharedModel.setSource(source);
        }""",
        source,
    )
    app.command("notebook:run-cell")
    app.page.wait_for_function("old => !old.isConnected", arg=old)
    return settled(app)


def test_a_drawing_and_its_numbers_survive_a_restart_and_the_copied_code_agrees(lab):
    page, graph = lab.page, settled(lab)
    untouched = on_screen(graph)
    graph.draw("Z", "Y")
    x, y = graph.centre("Z")
    graph.drag((x, y), (x + 30, y - 90))
    page.locator(".slem-control").get_by_role("button", name="yes").click()
    lab.settle()
    drawn = on_screen(graph)
    assert all(now != before for now, before in zip(drawn, untouched, strict=True))
    kernel = lab.run("__import__('os').getpid()")

    page.evaluate(
        """async () => {
          delete window.slemKernel;
          await window.jupyterapp.commands.execute("notebook:clear-all-cell-outputs");
          await window.jupyterapp.shell.currentWidget.sessionContext.restartKernel();
        }"""
    )
    lab.run_all_cells()
    page.wait_for_function("window.slemKernel !== undefined")
    graph = settled(lab)
    assert lab.run("__import__('os').getpid()") != kernel
    assert on_screen(graph) == drawn

    page.get_by_role("tab", name="Export").click()
    page.get_by_role("button", name="Copy as code").click()
    shows(page.locator(".slem-export"), "Copied")
    code = page.evaluate("navigator.clipboard.readText()")
    numbers = "estimate.estimate, estimate.ci_low, estimate.ci_high, after.mean('Y'), change"
    check = (
        "from slem.wording import format_number\n"
        f"print(*map(format_number, [{numbers}]))\n"
        "import sys; assert 'ipywidgets' not in sys.modules"
    )
    run = subprocess.run(
        [sys.executable, "-c", DATA + code + check], capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    for number in run.stdout.splitlines()[-1].split():
        assert number in " ".join(drawn[-1])


def test_rerunning_a_cell_offers_its_unsaved_drawing_back(lab):
    settled(lab)
    graph = run_last_cell(lab, UNSAVED_CELL)
    graph.click_arrow("Z", "X")
    graph.press("Reverse arrow")
    shows(lab.page.locator(".slem-saving"), "Unsaved edits")
    drawn = graph.arrows(), graph.positions()
    graph = run_last_cell(lab, UNSAVED_CELL)
    assert graph.arrows() == [("X", "Y"), ("Z", "X")]
    lab.page.get_by_role("button", name="Bring it back").click()
    lab.settle()
    assert (graph.arrows(), graph.positions()) == drawn
    assert lab.errors == []
