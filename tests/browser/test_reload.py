"""The picture equals the model: after a reload, in a second view, and after a rerun."""

from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import PATIENCE_MS

CELL = """
import slem
from slem_widgets import Explorer, Headline
study = slem.datasets.linear(200)
explorer = Explorer(study.data, study.dag, "X", "Y", baseline=True)
explorer
"""
HOLD = "ex = get_ipython().user_ns['explorer']"
# As on a machine so slow that no widget's script loads within anywidget's two seconds.
TIME_OUT_AT_ONCE = """
const timeout = AbortSignal.timeout.bind(AbortSignal);
AbortSignal.timeout = (ms) => timeout(ms === 2000 && sessionStorage.hurried === "true" ? 0 : ms);
"""
EVERY_PICTURE = """
expected => {
  const pictures = [...document.querySelectorAll(".slem-editor .custom-widget")];
  const arrows = (cy) => cy.edges().map((e) => [e.source().id(), e.target().id()]).sort();
  const drawn = pictures.map((picture) => picture._cyreg && arrows(picture._cyreg.cy));
  return JSON.stringify(drawn) === JSON.stringify(expected);
}
"""


def graph_of(app):
    app.page.locator(".slem-surface").first.wait_for()
    app.run(HOLD)
    app.scroll_to(".slem-explorer")
    return Graph(app)


def toggle_an_arrow(app):
    graph = graph_of(app)
    before = app.run("ex.edges")
    if ["Z", "Y"] in before:
        graph.click_arrow("Z", "Y")
        graph.keys("Delete")
    else:
        graph.draw("Z", "Y")
    after = app.run("ex.edges")
    assert abs(len(after) - len(before)) == 1
    assert graph.arrows() == [tuple(arrow) for arrow in after]


def test_ten_reloads_on_a_slow_machine_each_take_an_edit(notebook):
    app = notebook(CELL)
    graph_of(app)
    app.save_notebook()
    app.run_cell(1)  # so the saved notebook names an explorer that has been replaced
    app.page.add_init_script(TIME_OUT_AT_ONCE)
    devtools = app.page.context.new_cdp_session(app.page)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for reloads in range(10):
        app.page.evaluate("hurried => { sessionStorage.hurried = hurried; }", reloads % 3 == 0)
        app.reload()
        toggle_an_arrow(app)
        expect(app.page.locator(".slem-still")).to_be_hidden()  # the saved picture of the first run
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})


def test_other_cells_follow_an_edit_and_a_rerun_and_a_reload(notebook):
    app = notebook(CELL, "import ipywidgets\nipywidgets.VBox([explorer])", "Headline(explorer)")
    page = app.page
    page.locator(".slem-surface").nth(1).wait_for(state="attached")
    app.run(HOLD)

    def both_pictures_equal_the_model():
        app.run(HOLD)
        page.wait_for_function(EVERY_PICTURE, arg=[app.run("ex.edges")] * 2)

    app.run("ex.edges = [('X', 'Y')]")
    both_pictures_equal_the_model()
    app.run_cell(1)
    both_pictures_equal_the_model()
    assert len(app.run("ex.edges")) == 3
    left_behind = page.locator(".jp-OutputArea").last
    expect(left_behind).to_contain_text("Run this cell again", timeout=PATIENCE_MS)

    app.save_notebook()
    # The copy that a loading page is given is out of date by the time that it listens.
    app.run("""
        text = ex.headline.text
        current = text.get_state
        text.get_state = lambda key=None, **_: current(key) | ({} if key else {"value": "Fitting"})
    """)
    app.reload()
    both_pictures_equal_the_model()
    expect(page.locator(".slem-headline").first).to_contain_text("lowers", timeout=PATIENCE_MS)
    expect(left_behind).to_contain_text("Run this cell again", timeout=PATIENCE_MS)
