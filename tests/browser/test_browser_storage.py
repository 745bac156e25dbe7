"""A served page's work in a real browser's storage. One question card makes the lightest page."""

import pytest
from playwright.sync_api import expect

from slem_widgets.coursework.hand_in import HandIn
from tests.browser.harness import write_notebook
from tests.browser.served import downloaded, press, restore, serving, sign

CARD = """
    from slem_widgets.exercises import Choice, right, wrong
    Choice("Adjust?", {"Yes": wrong("Follow the arrows."), "No": right("It is a collider.")})
"""
KEY, OTHER_COURSE = "slem-work / week 1", "slem-work / week 2"
BLOCK_STORAGE = """
    const refuse = () => { throw new DOMException("Access is denied", "SecurityError"); };
    Object.defineProperty(window, "localStorage", { get: refuse });
"""
FILL_STORAGE = """() => {
    for (let size = 2 ** 22, item = 0; size >= 1; item++) {
      try { localStorage.setItem(item, "x".repeat(size)); } catch { size /= 2; }
    }
}"""


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("storage")
    write_notebook(folder / "week 1.ipynb", CARD)
    with serving(browser, folder, folder / "week 1.ipynb") as served:
        yield served


def answer(page, option):
    page.get_by_label(option, exact=True).check()
    press(page, "Check")


def tries_in(file):
    (kept,) = HandIn.read(file.read_bytes()).lessons[""].values()
    return [each.text for each in kept.tries]


def test_damage_two_tabs_a_slip_and_the_next_student(served, tmp_path):
    first = served.new_page()
    first.goto(f"{served.url}voila/files/none.png")  # any page at this address
    stored = {KEY: '{"format": "slem-hand', OTHER_COURSE: HandIn("student 3").to_text()}
    first.evaluate("stored => Object.assign(localStorage, stored)", stored)
    served.visit(first)
    assert downloaded(first, "Download what was there", tmp_path).read_text() == stored[KEY]
    expect(first.get_by_label("Name or number")).to_have_value("")
    answer(first, "Yes")

    second = served.visit(served.new_page(beside=first))
    expect(second.locator(".slem-reply")).to_contain_text("Follow the arrows")
    sign(second, "student 1")
    answer(second, "No")
    expect(first.locator(".slem-reply")).to_contain_text("It is a collider")
    sign(first, "<i>student 2")
    expect(first.get_by_text("“student 1” is now under “<i>student 2”")).to_be_visible()
    sign(first, "student 1")
    expect(first.get_by_text("is now under")).to_be_hidden()

    press(first, "Start afresh")
    expect(first.get_by_role("button", name="Clear it all")).to_be_disabled()
    copy = downloaded(first, "Download a copy", tmp_path)
    assert tries_in(copy) == ["Yes", "No"]
    press(first, "Clear it all")
    for page in (first, second):
        expect(page.get_by_label("Name or number")).to_have_value("")
        expect(page.get_by_text("Kept in this browser", exact=True)).to_be_visible()
        expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    assert first.evaluate("key => localStorage[key]", OTHER_COURSE) == stored[OTHER_COURSE]
    second.close()

    first.evaluate(FILL_STORAGE)
    restore(first, copy)
    expect(first.locator(".slem-reply")).to_contain_text("It is a collider")
    expect(first.get_by_text("storage is blocked or full")).to_be_visible()
    first.close()


def test_with_storage_blocked_the_work_can_be_rescued_from_a_stopped_server(served, tmp_path):
    page = served.new_page()
    page.add_init_script(BLOCK_STORAGE)
    expect(served.visit(page).get_by_text("storage is blocked or full")).to_be_visible()
    answer(page, "No")
    expect(page.locator(".slem-reply")).to_contain_text("It is a collider")
    served.stop()
    expect(page.get_by_text("could not keep your work")).to_be_visible()
    expect(page.get_by_text("work is kept in this browser")).to_be_hidden()
    assert tries_in(downloaded(page, "Download my work", tmp_path)) == ["No"]
