"""From a student's first answer to the lecturer's spreadsheet, with a restart of everything."""

import nbformat
import pytest
from playwright.sync_api import expect

from slem import scenarios
from slem_widgets.__main__ import main
from tests.browser.harness import PATIENCE_MS, ROOT, serve, write_notebook
from tests.browser.served import downloaded, draw, graph_of, press, serving, sign
from tests.marks.conftest import read_sheets

LESSON = "1_seeing_and_doing.ipynb"
KEPT_CELLS = "title", "lesson", "setup", "predict-doing", "why-random"
KERNEL_STATUS = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
TUTOR, CLUB, COOKING = scenarios.confounding(), scenarios.collider(), scenarios.mediator()
DRAWN = {  # by the place in the menu
    0: sorted(TUTOR.dag.edges),
    2: [("Running club", "Knee pain")],
    4: [("Cooking class", "Salt"), ("Salt", "Blood pressure")],
}
NOTEBOOK = """
    from slem_widgets import Classroom
    Classroom(baseline=True)
"""


def run_lesson(browser, url):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url.replace("page.ipynb", LESSON))
    page.wait_for_function(f"{KERNEL_STATUS} === 'idle'")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    return page


def card(page, words):
    return page.locator(".slem-card", has_text=words).first


def test_a_lesson_and_three_challenges_outlast_a_restart_and_are_marked(browser, tmp_path):
    home, hand_ins = tmp_path / "student", tmp_path / "hand-ins"
    home.mkdir()
    lesson = nbformat.read(ROOT / "lessons" / LESSON, as_version=4)
    lesson.cells = [cell for cell in lesson.cells if cell.id in KEPT_CELLS]
    nbformat.write(lesson, home / LESSON)
    with serve("lab", home) as url:
        page = run_lesson(browser, url)
        sign(page, "student 1")
        prediction = card(page, "Suppose we made every student")
        prediction.get_by_label("It would rise by the gap in the table").check()
        press(prediction, "Lock it in")
        choice = card(page, "Why does it land near the truth?")
        choice.get_by_label("Chance decides the coffee").check()
        press(choice, "Check")
        expect(card(page, "You have answered")).to_contain_text("answered 2 of")
        page.close()
    with serve("lab", home) as url:
        page = run_lesson(browser, url)
        expect(card(page, "Why does it land").get_by_label("Chance decides")).to_be_checked()
        downloaded(page, "Hand in", hand_ins)
        page.close()

    write_notebook(notebook := tmp_path / "term.ipynb", NOTEBOOK)
    options = [notebook, "--challenge", "--own-versions"]
    with serving(browser, tmp_path, *options) as served:
        page = served.visit()
        menu, mark = page.get_by_label("Scenario"), page.locator(".slem-feedback")
        expect(page.locator(".slem-error")).to_contain_text("Type your name")
        sign(page, "Student 1")
        for (place, arrows), scenario in zip(DRAWN.items(), (TUTOR, CLUB, COOKING), strict=True):
            menu.select_option(index=place)
            expect(page.locator(".slem-story")).to_contain_text(scenario.title)
            expect(page.locator(".slem-headline")).to_contain_text("by assumption")
            for arrow in arrows:
                draw(page, *arrow)
            expect(page.locator(".slem-headline")).to_contain_text("95% interval")
            press(page, "Commit")
            expect(mark).to_be_visible()
        menu.select_option(index=1)
        expect(mark).to_have_count(0)
        draw(page, *(unfinished := min(scenarios.simpsons_paradox().dag.edges)))
        expect(menu.locator("option:checked")).to_contain_text("started")
        done = menu.locator("option").all_text_contents()

        served.stop()
        expect(page.get_by_role("alertdialog")).to_contain_text("work is kept in this browser")
        expect(page.get_by_text("work is kept in this browser")).to_be_visible()
        served.start(*options)
        press(page, "Reload")
        expect(page.get_by_role("alertdialog")).to_have_count(0)
        expect(page.locator(".slem-label")).to_have_count(1)
        assert graph_of(page).arrows() == [unfinished]
        expect(menu.locator("option")).to_have_text(done)
        downloaded(page, "Hand in", hand_ins)
        written = {file.name for file in served.home.rglob("*") if file.is_file()}
        assert written <= {"README"}  # which IPython puts in a new profile

    assert main(["marks", str(hand_ins)]) == 0
    sheets = read_sheets(hand_ins / "marks.xlsx")
    (student,) = sheets["Marks"]
    assert student["Student"].lower() == "student 1" and student["Not marked"] in (0, "")
    answers = {row["First answer"]: row["Right"] for row in sheets["Answers"] if row["Tries"]}
    assert answers == {
        "It would rise by the gap in the table": "no",
        "Chance decides the coffee, so workload cannot": "yes",
    }
    rows = {row["Challenge"]: row for row in sheets["Challenges"] if row["Mark"] != ""}
    assert len(rows) == 3 and (rows[TUTOR.title]["Mark"], rows[CLUB.title]["Mark"]) == (3, 0)
    for place, scenario in zip(DRAWN, (TUTOR, CLUB, COOKING), strict=True):
        row = rows[scenario.title]
        assert f"✓ {row['Mark']:.0f} of {row['Out of']:.0f}" in done[place].replace("\xa0", " ")
        assert row["Truth"] == pytest.approx(scenario.version("student 1").true_effect())
