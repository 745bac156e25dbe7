"""Text and pictures can be read in both themes, and every mark is in the key."""

import io

from PIL import Image, ImageStat
from playwright.sync_api import expect

from tests.browser.audit import faults

WCAG_AA = 4.5
MARKED = """
ex = Explorer(slem.scenarios.simpsons_paradox(), challenge=True, baseline=True)
ex.edges = [("Specialist unit", "Healed"), ("Burn", "Healed"), ("Specialist unit", "Burn")]
ex.scenario.commit()
ex.interventions = {"Burn": "mild"}
ex.tabs.select("Assumptions")
"""


def test_no_text_is_faint_and_the_true_dag_follows_the_theme(lab):
    lab.mount(MARKED)
    explorer = lab.page.locator(".slem-explorer")
    for theme in ("Light", "Dark"):
        lab.set_theme(theme)
        for large in (False, True):
            lab.run(f"ex.presentation = {large}")
            picture = explorer.get_by_role("img", name="The true DAG")
            expect(explorer.locator(".slem-label.total, .slem-label.route").first).to_be_attached()
            lab.settle()
            assert faults(explorer, "faint", WCAG_AA) == []
            shades = Image.open(io.BytesIO(picture.screenshot())).convert("L")
            assert (ImageStat.Stat(shades).median[0] < 50) == (theme == "Dark")


def test_the_marks_of_suggested_changes_are_in_the_key(app):
    app.mount("ex = Explorer(slem.scenarios.confounding(), baseline=True)")
    key, marks = app.page.locator(".slem-inspector"), app.page.locator(".slem-change")
    expect(key).not_to_contain_text("suggested change")
    app.run("ex.tabs.select('Assumptions')")
    expect(key).to_contain_text("suggested change")
    colour = marks.first.evaluate("mark => getComputedStyle(mark).color")
    expect(key.locator(".slem-key.change")).to_have_css("color", colour)
    app.run("ex.tabs.hide.click()")
    expect(marks).to_have_count(0)
    expect(key).not_to_contain_text("suggested change")
