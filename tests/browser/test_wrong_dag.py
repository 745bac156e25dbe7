"""Pinning a drawing, and trying the suggested changes, in Chromium under real mouse input."""

import pytest

from tests.browser.graph_driver import Graph
from tests.browser.test_assumptions import button, click, open_tab


def answers(panel):
    return [float(text) for text in panel.locator(".slem-pins td > b").all_inner_texts()]


def test_a_drawing_is_pinned_edited_compared_and_mended_by_a_suggested_change(app):
    panel, graph = open_tab(app), Graph(app)
    right = graph.arrows()
    click(app, button(panel, "Pin this drawing"))

    app.scroll_to(".test-host")
    graph.click_arrow("Z", "Y")
    graph.press("Delete arrow")
    assert answers(panel) == pytest.approx([3, 2], abs=0.2)
    pinned = panel.locator(".slem-pins tr").last.inner_text()
    assert "Has Z → Y." in pinned and "they contradict this drawing" in pinned
    assert f"Pin 1 gives {answers(panel)[1]:.2f}" in app.page.locator(".slem-pin-line").inner_text()

    # The change is marked on both graphs, though it is not drawn, and pointing at it lights both.
    row = panel.locator(".slem-changes li", has_text="An arrow from Z to Y")
    assert "The data favour this" in row.inner_text()
    promised, number = row.locator("b").inner_text(), row.get_attribute("data-point")
    assert not app.page.locator(".slem-assumptions .slem-stale").count()
    row.hover()
    app.settle()
    assert panel.locator("svg .slem-pointed text").text_content() == number
    assert graph.box.locator(".slem-change.add.lit").text_content() == number

    click(app, row.locator(".slem-badge"))
    assert graph.arrows() == right
    assert f"is now {promised}" in panel.get_by_role("status").inner_text()
    assert "they claim the same independences" in panel.locator(".slem-pins").inner_text()
    click(app, button(panel, "Take it back"))
    assert ("Z", "Y") not in graph.arrows()

    # A hidden cause is tried from its number on the graph, and the pin brings all back.
    app.scroll_to(".test-host")
    click(app, graph.box.get_by_title("A hidden common cause of X and Y"))
    assert graph.variables(".latent") == ["U"] and "Through the front door" in panel.inner_text()
    click(app, button(app.page.locator(".slem-pin-line"), "Go back to Pin 1"))
    assert graph.arrows() == right

    click(app, button(panel, "Unpin Pin 1"))
    assert not app.page.locator(".slem-pin-line").is_visible()
    click(app, button(panel, "Take it back"))
    assert app.run("list(ex.pins)") == ["Pin 1"]
    click(app, button(app.page, "Hide"))
    assert not graph.box.locator(".slem-change").count()
