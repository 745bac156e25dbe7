"""Lessons, and the lecturer's own notebooks."""

import json
from dataclasses import replace

import pytest

from slem_widgets.__main__ import main
from slem_widgets.coursework.hand_in import Answer, HandIn, Try
from slem_widgets.coursework.saved_notebook import WORK
from tests.browser.harness import write_notebook
from tests.marks.conftest import NAIVE, TUTORING, commit, later, work

LESSON = """
    %matplotlib inline
    from slem import scenarios
    from slem_widgets.bench import Bench
    from slem_widgets.exercises import *

    Lesson("2_confounding")
    Prediction("Which way?", {"Up": right("Yes."), "Down": wrong("No.")}, key="guess")
    Choice("Why <b>?", {"Luck": wrong("No."), "Income": right("Yes.")}, key="why")
    Number("How many?", 3, within=0.2, why="Yes.", hint="No.", key="gap")
    bench = Bench(scenarios.confounding(), "graph", baseline=True)

    def judge():
        return right("Yes.") if len(bench.state.edges) == 3 else wrong("No.")

    Task("Draw it.", judge, key="draw")
"""
OWN = """
    from slem import scenarios
    from slem_widgets import Classroom
    from dataclasses import replace
    from my_settings import EFFECT
    from slem_widgets.exercises import Number

    Number("How  many?", EFFECT, within=0.2, why="Yes.", hint="No.")
    stronger = scenarios.confounding().with_parameters(effect=EFFECT)
    Classroom([stronger, replace(stronger, title="Mine")], challenge=True, baseline=True)
"""


def answer(*texts, **rest):
    return Answer(tuple(Try(text, at=later(), **rest) for text in texts))


def test_an_edited_lesson_is_marked_by_the_lecturers_copy(course, tmp_path):
    write_notebook(tmp_path / "lesson.ipynb", LESSON)
    done, claimed = (answer("Yes.", bench=commit(TUTORING, a), passed=True) for a in (None, NAIVE))
    asked_again = answer("An option of an earlier edition", "Down")
    answers = [
        {"guess": asked_again, "why": answer("Income"), "gap": answer("3,1"), "draw": done},
        {"why": answer("Luck", "Income"), "gap": answer("8 student 2", "3"), "draw": claimed},
        {"why": answer("Luck"), "gap": answer("8.0 points"), "gone": answer("=1+1")},
        {"why": answer("student 4"), "gap": answer("8")},
    ]
    for number, given in enumerate(answers, start=1):
        course.hand_in(f"{number}.json", f"student {number}", lessons={"2_confounding": given})
    course.hand_in("5.json", "student 5", lessons={"student 5": {"why": answer("Luck")}})
    rows = course.mark("--notebook", tmp_path / "lesson.ipynb")
    marks = [(row["2_confounding (of 4)"], row["Not marked"]) for row in rows]
    assert marks == [(4, 0), (0, 1), (0, 1), (0, 1), ("", 1)]
    causes = ["not a number", "no such question", "not among the options", "no such lesson"]
    assert all(cause in row["Notes"] for cause, row in zip(causes, rows[1:], strict=True))
    assert "=1+1" in [row["First answer"] for row in course.sheets["Answers"]]
    assert course.page.says("Why <b>?", "67% said “Luck”", "67% said “8”", "100% said “Down”")
    assert course.page.says("33% were right: Income", "were right: about 3")
    assert not any(f"student {number}" in course.html for number in range(1, 6))


def test_a_lecturers_own_scenarios_come_first_and_loose_cards_count(course, tmp_path):
    (tmp_path / "my_settings.py").write_text("EFFECT = 7")
    write_notebook(tmp_path / "own.ipynb", OWN)
    works = work(TUTORING), work(replace(TUTORING, title="Mine"))
    course.hand_in("1.json", "student 1", *works, lessons={"": {"How many?": answer("7")}})
    [row] = course.mark("--notebook", tmp_path / "own.ipynb")
    assert (row["Mine (of 3)"], row["Total"]) == (3, 7)
    assert [each["Truth"] for each in course.sheets["Challenges"]] == pytest.approx([7, 7])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(["x = 1", "sceanrio"], "cell 2 of"), (["x = 1"], "no question"), (None, "not a notebook")],
)
def test_a_notebook_that_will_not_do_stops_the_marking(course, tmp_path, capsys, cells, cause):
    path = tmp_path / "own.ipynb"
    write_notebook(path, *cells) if cells else path.write_text("[]")
    course.hand_in("1.json", "student 1", work(TUTORING))
    assert main(["marks", str(course.folder), "--notebook", str(path)]) == 1
    assert cause in capsys.readouterr().err and not (course.folder / "marks.xlsx").exists()


def test_a_notebook_that_is_handed_in_is_read_and_never_run(course, tmp_path):
    kept = HandIn("student 1", scenarios=(work(TUTORING, commit(TUTORING, NAIVE)),))
    cell = {"cell_type": "code", "source": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    for name, outputs in {"saved": [{"metadata": {WORK: kept.to_text()}}], "blank": []}.items():
        notebook = {"nbformat": 4, "cells": [cell | {"outputs": outputs}]}
        course.put(f"{name}.ipynb", json.dumps(notebook))
    [row] = course.mark()
    assert (row["Student"], row["Files"]) == ("student 1", "saved.ipynb")
    assert "no answers" in course.sheets["To check"][0]["What to know"]
    assert not (tmp_path / "ran").exists()
