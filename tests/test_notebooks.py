"""The example and the lessons run from a clean kernel, and what they say is so."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.kernel import ROOT, run_cleanly
from tests.lesson_answers import CLAIMS, TASKS, TOOLS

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


def read(path):
    return nbformat.read(path, as_version=4)


def text_of(notebook):
    """All the words, with strings that are split over lines joined up."""
    return re.sub(r'"\n\s*"', "", "\n".join(cell.source for cell in notebook.cells))


def checks(name):
    yield TOOLS
    yield NOTHING_IS_MARKED_OR_BROKEN
    for words, expression, low, high in CLAIMS[name]:
        yield f"found = {expression}\nassert {low} <= found <= {high}, ({words!r}, found)"
    for judge, steps in TASKS.get(name, {}).items():
        yield "\n".join(
            [f"marks = [{judge}()]", *(f"{step}\nmarks.append({judge}())" for step in steps)]
        )
        yield f"assert [m.correct for m in marks] == {[False] * len(steps) + [True]}, marks"
        yield "assert len({m.why for m in marks}) == len(marks), marks"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_unanswered_its_numbers_hold_and_its_tasks_can_be_done(path, tmp_path):
    notebook = read(path)
    text = text_of(notebook)
    assert [words for words, *_ in CLAIMS[path.stem] if words not in text] == []
    assert set(re.findall(r"def (judge_\w+)", text)) == set(TASKS.get(path.stem, {}))
    notebook.cells += [new_code_cell(code) for code in checks(path.stem)]
    run_cleanly(notebook, tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", [*NOTEBOOKS, ROOT / "what_if.ipynb"], ids=lambda path: path.stem)
def test_it_is_stored_without_outputs_and_its_links_work(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    links = re.findall(r"\]\(([^)#]+)\)", text_of(notebook))
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_there_are_six_lessons_with_their_answers_folded_away():
    assert len(LESSONS) == 6
    for path in LESSONS:
        exercise = re.compile(r"\b(Choice|Prediction|Number|Task)\(")
        cells = [cell for cell in read(path).cells if exercise.search(cell.source)]
        assert len(cells) >= 5
        assert all(cell.metadata.jupyter.source_hidden for cell in cells)
