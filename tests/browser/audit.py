"""Faults that a person would see on a page: scrolling, and text that is cut, small or faint."""

from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import TimeoutError

from tests.browser.graph_driver import CY

AUDIT = Path(__file__).with_suffix(".js").read_text("utf-8").split("\n", 1)[1]
# Cytoscape paints its names on a canvas, at 13 pixels before zooming.
UNREADABLE_VARIABLES = f"""least => {CY}.nodes().filter(node => {{
  const box = node.renderedBoundingBox({{includeOverlays: false, includeUnderlays: false}});
  const cy = node.cy(), tag = [...document.querySelectorAll('.slem-names span')]
    .find(tag => tag.dataset.variable === node.id() && tag.style.visibility !== 'hidden');
  const inView = box.x1 > -2 && box.y1 > -2 && box.x2 < cy.width() + 2 && box.y2 < cy.height() + 2;
  return !inView || (13 * cy.zoom() < least - 0.05 && !tag);
}}).map(node => node.id())"""


def faults(part, check, least=None):
    """`check` is "scrolling", "clipped", "small", "faint" or "targets"."""
    return part.evaluate(AUDIT, [check, least])


def projector_faults(page, least=16):
    """All that keeps the page from being read, whole, from the back of a hall."""
    body = page.locator("body")
    with suppress(TimeoutError):  # the graph and the plots take a moment to follow a new size
        settled = f"""least => !({UNREADABLE_VARIABLES})(least).length
          && !({AUDIT})(document.body, ['clipped']).length"""
        page.wait_for_function(settled, arg=least, timeout=5000, polling=250)
    found = {check: faults(body, check, least) for check in ("scrolling", "clipped", "small")}
    found["variables"] = page.evaluate(UNREADABLE_VARIABLES, least)
    return {check: listed for check, listed in found.items() if listed}


@contextmanager
def whole_window(page, width, height):
    """Give the widget on a shared page all of a window of this size."""
    before = page.viewport_size
    page.set_viewport_size({"width": width, "height": height})
    sheet = page.add_style_tag(content=".test-host { max-width: none !important; }")
    try:
        yield
    finally:
        sheet.evaluate("sheet => sheet.remove()")
        page.set_viewport_size(before)
