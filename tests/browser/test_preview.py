"""With many rows, the full numbers take a preview's place under a moving hand."""

import pytest

OPEN = """
from contextlib import ExitStack
from tests.held_back import held_back

holding = ExitStack()
holding.enter_context(held_back())
study = slem.datasets.tutorial(20_000)
ex = Explorer(study.data, study.dag, "X", "Y", "RM", baseline=True)
"""
PLACES = """() => [...document.querySelectorAll(
  ".slem-headline, .slem-editor, .slem-plot-frame, .slem-header, .slem-control, .slem-tabs"
)].map((part) => Object.values(part.getBoundingClientRect().toJSON()).map(Math.round))"""


def test_the_full_numbers_take_over_in_mid_drag_and_move_nothing(app):
    page = app.page
    app.mount(OPEN, wait=False)
    page.locator(".slem-headline .slem-preview").wait_for()
    page.locator(".slem-label", has_text="≈").first.wait_for()
    page.locator(".slem-plot-note summary", has_text="Preview").nth(1).wait_for()

    handle = page.get_by_role("slider", name="RM", exact=True)
    handle.hover()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()
    page.mouse.move(x + 20, y, steps=3)
    page.locator(".slem-readout", has_text="Preview on a sample").wait_for()
    places = page.evaluate(PLACES)

    app.run("holding.close()")
    app.settle()
    assert page.evaluate(PLACES) == places
    assert "Preview" not in page.locator(".slem-screen").inner_text()
    assert "20,000 rows" in page.locator(".slem-headline").inner_text()
    page.mouse.move(x - 40, y, steps=3)
    page.mouse.up()
    app.settle()
    shown = float(handle.get_attribute("aria-valuenow"))
    assert shown < 0 and app.run("ex.interventions") == {"RM": pytest.approx(shown, abs=0.06)}
