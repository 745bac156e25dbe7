"""The explorer as one piece, in JupyterLab on a laptop with the file browser open."""

import io
import re
from contextlib import suppress

import pytest
from PIL import Image
from playwright.sync_api import TimeoutError, expect

from tests.browser.graph_driver import CY, Graph

NHEFS = """
study = slem.datasets.nhefs()
ex = Explorer(study.data, study.dag, "Quit smoking", "Weight gain", "Age", baseline=True)
"""
TRIAL = """
rng = np.random.default_rng(0)
arms = ["waiting list", "cognitive behavioural therapy", "self-help with an application"]
data = pd.DataFrame({"Arm": rng.choice(arms, 600), "Income": rng.normal(40_000, 12_000, 600)})
data["Score"] = rng.normal(size=600) + (data.Arm == arms[1])
data["Recovered within six months"] = np.where(data.Score + rng.normal(size=600) > 0.5, "yes", "no")
outcome = "Recovered within six months"
dag = [("Arm", outcome), ("Income", outcome), ("Income", "Score")]
ex = Explorer(data, dag, "Arm", outcome, "Income", baseline=True)
"""
THIRTY = """
from tests.test_layout import random_dag
import networkx as nx
dag = nx.relabel_nodes(nx.convert_node_labels_to_integers(random_dag(30, 45, 1)), "Item {}".format)
data = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 30)), columns=list(dag))
ex = Explorer(data, dag, *max(dag.edges), baseline=True)
"""
PLOTS = ".slem-plots .slem-plot:visible"
PARTS = (".slem-question", ".slem-headline", ".slem-editor", ".slem-readout", ".slem-controls")

# Text that its own box, or a box around it that does not scroll, cuts off.
CUT_TEXT = """screen => {
  const walker = document.createTreeWalker(screen, NodeFilter.SHOW_TEXT), cut = [];
  for (let text; (text = walker.nextNode()); ) {
    const seen = { visibilityProperty: true, opacityProperty: true };
    if (!text.data.trim() || !text.parentElement.checkVisibility(seen)) continue;
    const range = document.createRange();
    range.selectNode(text);
    const own = range.getBoundingClientRect();
    for (let box = text.parentElement; box !== screen.parentElement; box = box.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(box), room = box.getBoundingClientRect();
      if (overflowY === "auto" && box.matches(".slem-controls")) break;
      const outside = Math.max(
        room.left - own.left, own.right - room.right, room.top - own.top, own.bottom - room.bottom);
      if (overflowX !== "visible" && room.width && outside > 1.5) cut.push(text.data);
    }
    if (/\\S…\\S|\\(\\S*…/.test(text.data)) cut.push(text.data);
  }
  return cut;
}"""
SMALL_TARGETS = """(all, least) => all.filter(target => target.checkVisibility())
  .filter(target => Math.min(target.offsetWidth, target.offsetHeight) < least)
  .map(target => target.outerHTML)"""
# The size on screen of each name and number that the graph shows as HTML.
TEXT_SIZES = f"""all => all.filter(tag => tag.checkVisibility({{ visibilityProperty: true }}))
  .map(tag => parseFloat(getComputedStyle(tag).fontSize) * {CY}.zoom())"""


def assert_in_view(app, *more):
    page = app.page
    screen = page.locator(".slem-screen").bounding_box()
    assert screen["width"] <= 940 and screen["height"] <= 610
    assert page.locator(PLOTS).count() == 2
    for part in [*map(page.locator, (*PARTS, *more)), *page.locator(PLOTS).all()]:
        expect(part).to_be_in_viewport(ratio=0.99)


def assert_nothing_cut(page):
    screen = page.locator(".slem-screen")
    with suppress(TimeoutError):  # bqplot takes a moment to follow a new size
        settled = f"screen => !({CUT_TEXT})(screen).length"
        page.wait_for_function(settled, arg=screen.element_handle(), timeout=20_000)
    assert screen.evaluate(CUT_TEXT) == []


def axes(page):
    frames = page.locator(f"{PLOTS} .slem-plot-frame").all()
    return [(frame.bounding_box(), frame.locator(".tick").all_text_contents()) for frame in frames]


def marks(page):
    return [figure.inner_html() for figure in page.locator(f"{PLOTS} svg.svg-figure").all()]


def drag_through(app, name, *distances):
    """Hold a slider's handle, and pause after each real move."""
    handle = app.page.get_by_role("slider", name=name, exact=True)
    expect(handle).to_be_in_viewport(ratio=0.99)
    handle.hover()
    start = handle.bounding_box()
    app.page.mouse.down()
    for distance in distances:
        app.page.mouse.move(start["x"] + 16 + distance, start["y"] + 16, steps=3)
        app.settle()
        yield
    app.page.mouse.up()


def test_all_is_in_view_while_the_mouse_moves_graph_readout_and_plots(lab):
    lab.mount(NHEFS)
    page, graph = lab.page, Graph(lab)
    assert page.viewport_size == {"width": 1366, "height": 768}
    expect(page.locator("#filebrowser")).to_be_visible()
    page.locator(".slem-screen").evaluate(
        """screen => new MutationObserver(() => {
          window.faded ||= Boolean(screen.querySelector('.slem-stale, .stale'));
        }).observe(screen, { subtree: true, attributes: true, childList: true })"""
    )

    def answers():
        return (
            graph.notes()["Weight gain"],
            page.locator(".slem-readout").inner_text(),
            *marks(page),
        )

    still, before = axes(page), answers()
    for _ in drag_through(lab, "Age", -50, 20, 60, 110):
        assert_in_view(lab)
        assert axes(page) == still
        for new, old in zip(answers(), before, strict=True):
            assert new != old
        before = answers()
    expect(page.locator(PLOTS).last).to_contain_text("Moderation: p")

    seen, effect_axes = [], axes(page)[0]
    for _ in drag_through(lab, "Weight 1971", -20, 15, 40):
        expect(page.locator(PLOTS).last).to_contain_text("Share of rows")
        seen.append((axes(page), marks(page)))
    assert all(frames == seen[0][0] for frames, _ in seen) and seen[0][0][0] == effect_axes
    assert len({str(drawn[plot]) for _, drawn in seen for plot in (0, 1)}) == 6
    assert not page.evaluate("window.faded")

    lab.set_theme("Dark")
    lightest = f"Math.max(...{CY}.edges('.route').style('line-color').match(/\\d+/g))"
    page.wait_for_function(f"{lightest} > 200")
    page.get_by_role("button", name="Moderation").click()
    lab.settle()
    plot = page.locator(f"{PLOTS} .slem-plot-frame").last
    colours = Image.open(io.BytesIO(plot.screenshot())).convert("RGB").getcolors(1 << 24)
    assert sum(pixels for pixels, (red, _, blue) in colours if blue > red + 25) > 1500


def test_the_example_gives_one_number_with_its_unit(app):
    app.mount(NHEFS)
    page, graph = app.page, Graph(app)
    amount = page.locator(".slem-amount").inner_text()
    assert re.fullmatch(r"3\.\d\d kg", amount)
    assert graph.of_arrow("Quit smoking", "Weight gain", "edge.data('label')") == f"+{amount}"
    assert app.run("list(ex.effect_plot.chart.layers)").count("data") == 0
    order = page.locator(".slem-control").evaluate_all("all => all.map(c => c.ariaLabel)")
    assert order[:2] == ["Quit smoking", "Age"] and order[-1] == "Weight gain"
    assert order.index("Weight 1971") < 5 < order.index("Cigarettes/day")
    page.get_by_role("button", name="yes", exact=True).click()
    expect(page.locator(".slem-readout")).to_have_text(
        re.compile(
            r"Simulated mean Weight gain: \d\.\d\d kg,\s+up from 2\.\d\d kg with nothing set"
        )
    )
    graph.click("Weight gain")
    graph.box.get_by_label("Unit").fill("lb")
    graph.keys("Enter")
    assert app.run("ex.units") == {"Weight gain": "lb"}
    for part in (".slem-amount", ".slem-readout", ".slem-label.total", f"{PLOTS} >> nth=0"):
        expect(page.locator(part)).to_contain_text("lb")

    targets = page.locator(".slem-screen :is(button:not(.slem-term), select, input, .noUi-handle)")
    assert targets.evaluate_all(SMALL_TARGETS, 32) == []
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    try:
        page.wait_for_function("matchMedia('(pointer: coarse)').matches")
        assert targets.evaluate_all(SMALL_TARGETS, 44) == []
    finally:
        screen.send("Emulation.setTouchEmulationEnabled", {"enabled": False})


def test_chances_and_slopes_have_one_scale_and_no_label_is_cut(app):
    app.mount(TRIAL)
    page, graph, outcome = app.page, Graph(app), "Recovered within six months"
    number = page.locator(".slem-number").inner_text().replace("-", "−")
    expect(page.locator(".slem-amount")).to_contain_text("percentage points")
    assert graph.of_arrow("Arm", outcome, "edge.data('label')").lstrip("+") == f"{number} pp"
    assert graph.of_arrow("Income", outcome, "edge.data('label')").endswith(" pp per 10,000")
    effect, moderation = page.locator(PLOTS).all()
    expect(effect.locator(".slem-levels span")).to_have_count(3)
    expect(effect).to_contain_text("%")
    expect(moderation).to_contain_text("Effect (percentage points)")
    page.locator(".slem-value > select").select_option("cognitive behavioural therapy")
    expect(page.locator(".slem-reading")).to_have_text(re.compile(r"\d\d\.\d%"))
    for large in (False, True):
        page.get_by_role("checkbox", name="Large type").set_checked(large)
        app.settle()
        assert_nothing_cut(page)

    app.run("ex.state.change(moderator=None, treatment='Income', outcome='Score')")
    app.settle()
    expect(page.locator(".slem-sentence")).to_contain_text("no clear effect")
    amount = page.locator(".slem-amount").inner_text().replace("-", "−")
    assert graph.of_arrow("Income", "Score", "edge.data('label')").lstrip("+") == amount


def test_large_type_and_other_widths(app):
    app.mount(NHEFS)
    page, graph = app.page, Graph(app)

    def resize(width):
        page.locator(".test-host").evaluate(f"host => host.style.maxWidth = '{width}px'")
        app.settle()
        assert_nothing_cut(page)
        return [page.locator(part).bounding_box() for part in (".slem-editor", ".slem-plots")]

    assert len(graph.box.locator(".slem-label").evaluate_all(TEXT_SIZES)) == 19
    zoom = graph.ask("cy.zoom()")
    try:
        editor, plots = resize(1300)
        assert editor["width"] + plots["width"] > 1250
        editor, plots = resize(560)
        assert plots["y"] > editor["y"] + editor["height"] and plots["width"] > 540
    finally:
        resize(940)
    page.get_by_role("checkbox", name="Large type").check()
    page.wait_for_function(f"{CY}.zoom() > {1.15 * zoom}")
    editor, plots = resize(940)
    assert plots["x"] > editor["x"] + editor["width"]


@pytest.mark.parametrize("name", ["moderation", "m_bias"])
def test_a_scenario_fits_too(lab, name):
    lab.mount(f"ex = Explorer(slem.scenarios.{name}(), baseline=True)\nex.scenario.revealed = True")
    lab.page.get_by_role("button", name="Moderation").click()
    lab.settle()
    assert_in_view(lab, ".slem-story", ".slem-world")


def test_thirty_variables_can_be_read_and_tidy_fills_the_full_screen(lab):
    lab.mount(THIRTY)
    page, graph = lab.page, Graph(lab)
    assert_in_view(lab)
    assert len(graph.box.locator(".slem-names span").evaluate_all(TEXT_SIZES)) == 30
    assert min(graph.box.locator(".slem-layer span").evaluate_all(TEXT_SIZES)) > 9.9
    graph.press("Full screen")
    try:
        page.wait_for_function(f"{CY}.width() > 1300")
        before = graph.positions()
        graph.press("Tidy the layout")
        assert graph.ask("cy.nodes().renderedBoundingBox().w / cy.width()") > 0.8
        numbers = graph.box.locator(".slem-label").evaluate_all(TEXT_SIZES)
        assert len(numbers) > 30 and min(numbers) > 9.9
        graph.keys("Control+z")
        assert graph.positions() == before
        graph.draw(*reversed(lab.run("ex.edges[0]")))
        expect(graph.message).to_contain_text("loop")
        expect(graph.message).to_be_in_viewport(ratio=1)
    finally:
        page.evaluate("document.exitFullscreen()")
