"""The page that `slem-widgets marks` writes, on a projector."""

from slem import scenarios
from slem_widgets.coursework.hand_in import Answer, Try
from slem_widgets.exercises import Number, Task
from slem_widgets.marks.course import opened_course
from tests.marks.conftest import Class, commit, later, work

LESSON = "2_confounding"
SMALLEST_TYPE = """nodes => Math.min(...nodes.map(node =>
    parseFloat(getComputedStyle(node).fontSize) * (node.getScreenCTM?.().a ?? 1)))"""


def test_each_lesson_and_challenge_is_one_screen_in_large_type(browser, tmp_path):
    course, choir = Class(tmp_path), scenarios.m_bias()
    with opened_course([], [LESSON]) as built_in:
        options = {
            key: ["1", "2", "3"] if isinstance(card, Number) else list(card.options)
            for key, card in built_in.lessons[LESSON].items()
            if not isinstance(card, Task)
        }
    true, hidden = list(choir.dag.edges), ["Schooling", "Sociability"]
    drawings = [
        commit(choir),
        commit(choir, [arrow[::-1] for arrow in true], hidden),
        commit(choir, [*true, ("U", "Choir"), ("U", "Memory")], [*hidden, "U"]),
    ]
    for n, drawing in enumerate(drawings):
        given = {key: Answer((Try(o[n % len(o)], at=later()),)) for key, o in options.items()}
        course.hand_in(f"{n}.json", f"student {n}", work(choir, drawing), lessons={LESSON: given})
    assert [row["Not marked"] for row in course.mark()] == [0, 0, 0]

    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.goto((tmp_path / "lecture.html").as_uri())
        size = page.locator("html").evaluate("html => [html.scrollWidth, html.scrollHeight]")
        assert size == [1280, 2 * 720]
        assert page.locator("p, li, svg text").evaluate_all(SMALLEST_TYPE) >= 13
        page.keyboard.press("PageDown")
        page.wait_for_function("() => scrollY === 720")
