"""The example and the lessons run from a clean kernel, and what they say is so."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.kernel import ROOT, run_cleanly
from tests.lesson_answers import expected_of

LESSONS = sorted(ROOT.glob("lessons/*.ipynb"))
NOTEBOOKS = [ROOT / "example_usage.ipynb", *LESSONS]

NOTHING_IS_MARKED_OR_BROKEN = """
from slem_widgets.view import View

for shown in list(Out.values()):
    assert getattr(shown, "mark", None) is None
    if isinstance(shown, View):
        assert shown.state.learner is not None
        assert not shown.state.error, shown.state.error
"""

LESSON_CHECKS = """
from slem_widgets import exercises

for card in lesson.cards.values():
    if isinstance(card, exercises.Number):
        assert card.within <= abs(card.answer) / 10 + 1e-9, f"{card.key} accepts too much"

states = [shown.state for shown in Out.values() if isinstance(shown, View)]
assert len(set(states)) == len(states), "running one cell again would close what another shows"

def task_of(judge):
    return next(card for card in lesson.cards.values() if getattr(card, "judge", None) is judge)

def press(judge):
    task_of(judge).check()
    return task_of(judge).mark
"""


def read(path):
    return nbformat.read(path, as_version=4)


def text_of(notebook):
    """All the words, with strings that are split over lines joined up."""
    return re.sub(r'"\n\s*"', "", "\n".join(cell.source for cell in notebook.cells))


def checks(path):
    claims, tasks, tools = expected_of(path)
    yield tools
    yield NOTHING_IS_MARKED_OR_BROKEN
    for words, expression, low, high in claims:
        yield f"found = {expression}\nassert {low} <= found <= {high}, ({words!r}, found)"
    if path in LESSONS:
        yield LESSON_CHECKS
    for judge, steps in tasks.items():
        yield "\n".join(
            [
                f"told = [press({judge})]",
                *(f"{step}\ntold.append(press({judge}))" for step in steps),
            ]
        )
        yield f"assert [m.correct for m in told] == {[False] * len(steps) + [True]}, told"
        yield "assert len({m.why for m in told}) == len(told), told"
        yield f"task = task_of({judge})\nassert list(map(task.marked, task.kept.tries)) == told"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_unanswered_its_numbers_hold_and_its_tasks_can_be_done(path, tmp_path):
    notebook = read(path)
    text = text_of(notebook)
    claims, tasks, _ = expected_of(path)
    assert [words for words, *_ in claims if words not in text] == []
    assert set(re.findall(r"def (judge_\w+)", text)) == set(tasks)
    notebook.cells += [new_code_cell(code) for code in checks(path)]
    run_cleanly(notebook, tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", [*NOTEBOOKS, ROOT / "what_if.ipynb"], ids=lambda path: path.stem)
def test_it_is_stored_without_outputs_and_its_links_work(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    links = re.findall(r"\]\(([^)#]+)\)", text_of(notebook))
    assert [link for link in links if not (path.parent / link).exists()] == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_can_be_handed_in_and_its_answers_are_folded_away(path):
    cells = read(path).cells
    assert [cell.id for cell in cells[:3]] == ["title", "lesson", "setup"]
    assert f'Lesson("{path.stem}")' in cells[1].source
    assert cells[-3].source.endswith("\nlesson")
    assert cells[-2:] == read(LESSONS[0]).cells[-2:]  # a blank, for Run All to land on
    cards = [c for c in cells if re.search(r"\b(Choice|Prediction|Number|Task)\(", c.source)]
    keys = {key for cell in cards for key in re.findall(r'key="([^"]+)"', cell.source)}
    assert len(keys) == len(cards) >= 5
    for cell in cards:
        assert cell.metadata.jupyter.source_hidden and cell.metadata.transient.remove_source
    verdicts = [re.findall(r": (right|wrong)\(", cell.source) for cell in cards]
    places = [each.index("right") for each in verdicts if each]
    assert len(set(places)) > 1, "the right option is always in the same place"


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_buttons_and_sliders_that_a_lesson_names_exist(path):
    cells = read(path).cells
    files = [file for kind in ("py", "js", "html") for file in ROOT.glob(f"slem*/**/*.{kind}")]
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    written = "".join([*code, *(file.read_text("utf-8") for file in files)])
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    named = re.findall(r"\b(?:press|slide|tick) \*\*(.+?)\*\*", prose, re.IGNORECASE)
    for label in named:
        # A number or a variable's name may be filled in as the label is shown.
        pieces = re.split(r" (?:\d+|[A-Z]\w+) ", label)
        assert all(piece in written for piece in pieces), label
