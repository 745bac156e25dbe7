"""A student's way through a lesson in JupyterLab, and what its file then holds."""

import shutil

import nbformat
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from slem_widgets.coursework.hand_in import HandIn
from tests.browser.harness import PATIENCE_MS, App
from tests.kernel import ROOT, run_cleanly

KEPT_CELLS = "title lesson setup predict-income review-income challenge ending hand-in end back"
NAME = "Étudiant <b>1</b>"


class Student(App):
    """A lesson has no bridge to its kernel, so all is done and read on the page."""

    def __init__(self, browser, url):
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.page.set_default_timeout(PATIENCE_MS)
        self.open(url)
        self.bar = self.page.locator(".slem-card:has(.slem-hand-in)").first

    def sees(self, text):
        live = self.page.locator(".slem-card, .slem-feedback").filter(has_text=text)
        expect(live.first).to_be_attached(timeout=PATIENCE_MS)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def waits_for_the_run(self):
        self.page.locator(".slem-hand-in").nth(1).wait_for(state="attached")


def short_lesson():
    notebook = nbformat.read(ROOT / "lessons/2_confounding.ipynb", as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.id in KEPT_CELLS.split()]
    challenge = next(cell for cell in notebook.cells if cell.id == "challenge")
    challenge.source = challenge.source.replace("(seaweed)", "(seaweed, baseline=True)")
    return notebook


def exported(notebook):
    return HTMLExporter().from_notebook_node(notebook)[0]


def test_answers_last_are_exported_and_are_handed_in(browser, lab_url, lab_folder, tmp_path):
    path = lab_folder / "course/lesson.ipynb"
    path.parent.mkdir()
    nbformat.write(short_lesson(), path)
    assert "head start" not in exported(short_lesson())
    route = "workspaces/course/tree/course/lesson.ipynb"
    student = Student(browser, lab_url.replace("tree/page.ipynb", route))
    page = student.page
    student.waits_for_the_run()
    expect(page.get_by_role("heading", name="2. Confounding")).to_be_in_viewport()

    page.evaluate("window.jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    path = path.with_name("mine.ipynb")
    page.get_by_label("It grows").check()
    student.press("Lock it in")
    student.press("Was I right?")
    student.press("Commit")
    student.sees("The challenge is committed")
    student.bar.get_by_label("Name or number").fill(NAME)
    with page.expect_download() as download:
        student.press("Hand in")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    work = HandIn.read(file.read_bytes())
    assert work.student == NAME and len(work.scenarios[0].commits) == 1
    assert work.lessons["2_confounding"]["predict-income"].tries[0].text == "It grows"

    # Nothing has been saved, and the kernel still has the old name.
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    student.run_all_cells()
    page.locator(".slem-explorer[data-link=live] .slem-feedback").wait_for(state="attached")
    student.waits_for_the_run()
    student.sees("You said “It grows”")
    expect(page.get_by_label("It grows")).to_be_disabled()
    student.bar.locator("input[type=file]").set_input_files(path)
    student.sees("it is a notebook")
    student.bar.locator("input[type=file]").set_input_files(file)
    student.sees("was here already")
    student.save_notebook()
    student.close()

    shutil.copy(path, tmp_path)
    saved, rerun = (nbformat.read(path, as_version=4) for _ in range(2))
    run_cleanly(rerun, tmp_path)  # as "nbconvert --execute" does
    for html in map(exported, (saved, rerun)):
        for words in ("Your answer:", "It would grow if", "First commit:", "&lt;b&gt;1"):
            assert words in html
