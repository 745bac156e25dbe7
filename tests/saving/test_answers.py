"""A lesson's answers come back to their own notebook, and to no other."""

import json
import os
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from slem import SlemError, scenarios
from slem_widgets import Explorer
from slem_widgets.bench import Bench
from slem_widgets.coursework import contents
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork, Try
from slem_widgets.exercises import (
    Challenge,
    Choice,
    Lesson,
    Number,
    Prediction,
    Task,
    right,
    start_afresh,
    wrong,
)
from slem_widgets.export import still_keeper

OPTIONS = {"Up": wrong("Not up."), "Down": right("It falls."), "Level": wrong("Not level.")}
TUTORING = replace(scenarios.confounding(), rows=100)
BACK_DOOR = "Family income", "Exam mark"


@pytest.fixture
def run_all(kernel, monkeypatch):
    """Runs a small lesson in a new kernel. With no `Lesson` or keys, it is written as in 0.1.0."""
    monkeypatch.setattr(still_keeper, "get_ipython", lambda: kernel)

    def run(name="a.ipynb", options=OPTIONS, question="Which way?", key=None, lesson=None):
        path = kernel.folder / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text('{"cells": []}')
        kernel.restart(name)
        monkeypatch.setattr(contents, "_current", None)
        page = SimpleNamespace(path=path, lesson=lesson and Lesson(lesson))
        makers = {
            "choice": lambda: Choice(question, options, key=key),
            "guess": lambda: Prediction("What next?", options),
            "review": lambda: page.guess.review(),
            "number": lambda: Number("How far?", 6, within=0.5, why="Good.", hint="Multiply."),
        }
        for cell, make in makers.items():
            kernel.run(cell)
            setattr(page, cell, make())
        page.cards = [getattr(page, cell) for cell in makers]
        page.workbook = contents.current().workbook
        return page

    yield run
    contents.current().close()
    contents._current = None


def choose(card, option):
    card.choice.value = option
    card.button.click()


def answer_all(page):
    choose(page.choice, "Down")
    choose(page.guess, "Up")
    page.review.button.click()
    page.number.entry.value = "2,5"
    return on_screen(page)


def on_screen(page):
    inputs = page.choice.choice.value, page.guess.choice.value, page.number.entry.value
    return inputs, page.guess.choice.disabled, [card.feedback.value for card in page.cards]


def save(page, path=None):
    cells = [{"outputs": [card._still.output]} for card in page.cards]
    (path or page.path).write_text(json.dumps({"cells": cells}))


BLANK = (None, None, ""), False, [""] * 4


def test_unsaved_answers_outlast_the_kernel_and_nothing_is_written_beside_them(run_all):
    page = run_all()
    assert on_screen(page) == BLANK
    answered = answer_all(page)
    assert all(answered[-1]) and answered[1]
    assert on_screen(run_all()) == answered
    assert os.listdir(page.path.parent) == ["a.ipynb"]


def test_an_unanswered_notebook_saves_nothing_that_gives_an_answer_away(run_all):
    page = run_all()
    save(page)
    assert not any(word in page.path.read_text() for word in ("falls", "Not up", "Good", "Multi"))


def test_a_saved_notebook_takes_its_answers_to_another_computer(run_all, own_folder):
    page = run_all()
    answered = answer_all(page)
    save(page, page.path.with_name("carried.ipynb"))
    shutil.rmtree(own_folder)
    assert on_screen(run_all("carried.ipynb")) == answered
    page.path.with_name("carried.ipynb").write_text('{"cells": []}')  # "Clear Outputs", and save
    assert on_screen(run_all("carried.ipynb")) == answered


def test_outputs_that_are_autosaved_empty_during_run_all_are_found_in_the_checkpoint(
    run_all, tmp_path
):
    page = run_all()
    answered = answer_all(page)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for stem in ("emptied", "old"):
        save(page, tmp_path / f".ipynb_checkpoints/{stem}-checkpoint.ipynb")
        (tmp_path / f"{stem}.ipynb").write_text('{"cells": []}')
    os.utime(tmp_path / "old.ipynb", (0, 0))  # cleared on purpose, before this kernel began
    assert on_screen(run_all("emptied.ipynb")) == answered
    assert on_screen(run_all("old.ipynb")) == BLANK


def test_a_draft_follows_a_renamed_notebook_and_reaches_no_copy_or_other_folder(run_all):
    page = run_all("student 1/a.ipynb")
    answered = answer_all(page)
    shutil.copy2(page.path, page.path.with_name("copy.ipynb"))
    page.path.rename(page.path.with_name("mine.ipynb"))
    for other in ("student 1/copy.ipynb", "student 2/a.ipynb"):
        assert on_screen(run_all(other)) == BLANK
    assert on_screen(run_all("student 1/mine.ipynb")) == answered
    assert on_screen(run_all("student 1/a.ipynb")) == BLANK


def test_another_students_notebook_under_the_same_name_is_not_mixed_with_the_first(run_all):
    first = run_all()
    answer_all(first)
    second = run_all("b.ipynb")
    choose(second.guess, "Level")
    save(second, first.path)
    assert on_screen(run_all()) == on_screen(second)


def test_without_a_folder_for_drafts_the_notebook_still_keeps_them(run_all, own_folder):
    own_folder.write_text("a file is in the way")
    page = run_all(lesson="week-1")
    answered = answer_all(page)
    assert "Save the notebook" in page.lesson.bar.problem
    save(page)
    assert on_screen(run_all(lesson="week-1")) == answered


def test_damaged_answers_in_the_file_cost_no_others(run_all, own_folder):
    page = run_all(lesson="week-1")
    answer_all(page)
    page.choice._still.output["metadata"]["slem_work"] = "{"
    save(page)
    shutil.rmtree(own_folder)
    page = run_all(lesson="week-1")
    assert on_screen(page)[0] == (None, "Up", "2,5")
    assert "cannot be read" in page.lesson.bar.problem


def test_a_locked_prediction_stays_locked_when_its_cell_runs_again(run_all, kernel):
    page = run_all()
    choose(page.guess, "Up")
    kernel.run("guess")
    again = Prediction("What next?", OPTIONS)
    choose(again, "Down")
    assert again.choice.value == "Up" and again.choice.disabled
    page.review.button.click()
    assert not page.review.mark.correct


def test_reordered_options_and_a_corrected_key_mark_the_same_answer_afresh(run_all):
    answered = answer_all(run_all())
    assert on_screen(run_all(options=dict(reversed(OPTIONS.items())))) == answered
    page = run_all(options={"Down": wrong("No."), "Up": right("It rises.")})
    assert page.choice.mark == wrong("No.") and page.review.mark == right("It rises.")


def test_an_answer_whose_option_has_gone_is_asked_for_again(run_all):
    answer_all(run_all())
    page = run_all(options={"Higher": wrong("No."), "Lower": right("Yes.")})
    assert "“Up” is no longer an option" in page.guess.feedback.value
    assert page.choice.mark is page.review.mark is None and not page.guess.choice.disabled
    with pytest.raises(SlemError, match="not among the options"):
        page.choice.marked(Try("Down"))


@pytest.mark.parametrize(("key", "kept"), [("way", "Down"), (None, None)])
def test_a_reworded_question_keeps_its_answer_only_under_a_key(run_all, key, kept):
    answer_all(run_all(key=key))
    assert run_all(key=key, question="Which way is it?").choice.choice.value == kept
    assert run_all(key=key).choice.choice.value == "Down"


def test_two_cards_with_the_same_words_have_their_own_answers(run_all):
    answered = answer_all(run_all(question="What next?"))
    assert answered[0][:2] == ("Down", "Up")
    assert on_screen(run_all(question="What next?")) == answered


def test_starting_afresh_forgets_them(run_all):
    page = run_all()
    answer_all(page)
    start_afresh()
    assert on_screen(page) == on_screen(run_all()) == BLANK


def test_a_hand_in_restores_work_and_loses_nothing_newer(run_all):
    school = run_all("school/a.ipynb")
    answer_all(school)
    school.workbook.rename("Student 1")
    file = school.workbook.work.to_text().encode()
    home = run_all("home/a.ipynb")
    home.number.entry.value = "6"
    choose(home.guess, "Down")
    home.workbook.rename("student 2")
    with pytest.raises(SlemError, match="by “Student 1”"):
        home.workbook.restore(file)
    home.workbook.rename(" student  1")
    home.workbook.restore(file)
    assert on_screen(home)[0] == ("Down", "Up", "6")  # the earlier prediction is the locked one
    assert [each.text for each in home.number.kept.tries] == ["2,5", "6"]
    assert "already" in home.workbook.restore(file)


def test_a_task_gets_its_bench_back_and_is_marked_afresh_from_it(run_all, kernel):
    def open_task():
        run_all()
        kernel.run("bench")
        bench = Bench(TUTORING, "answer", dag='Tutoring -> "Exam mark"', baseline=True)
        kernel.run("task")
        return bench, Task("Draw.", lambda: (right if bench.state.edges[1:] else wrong)("Said."))

    before, task = open_task()
    task.button.click()
    before.state.add_arrow(*BACK_DOOR)
    task.button.click()
    task.button.click()
    bench, task = open_task()
    assert task.mark == right("Said.") and BACK_DOOR in bench.state.edges
    forged = [replace(each, passed=True) for each in task.kept.tries]
    assert [task.marked(each).correct for each in forged] == [False, True]
    for view in (before, bench):
        view.close()


def test_a_challenge_keeps_its_first_commit_even_when_that_came_from_a_fast_clock(run_all, kernel):
    def open_challenge(name):
        run_all(name)
        kernel.run("challenge")
        return Challenge(TUTORING, baseline=True), contents.current().workbook

    first, workbook = open_challenge("a.ipynb")
    first.edges = [("Tutoring", "Exam mark")]
    poor = first.scenario.commit()
    first.close()
    work = workbook.work.scenarios[0]
    current, commit = (
        replace(a, at=a.at + timedelta(days=1)) for a in (work.current, *work.commits)
    )
    file = HandIn(scenarios=(replace(work, current=current, commits=(commit,)),)).to_text()

    second, workbook = open_challenge("b.ipynb")
    assert second.scenario.locked
    workbook.restore(file.encode())
    assert second.scenario.feedback == poor
    second.edges = list(TUTORING.dag.edges)
    full = second.scenario.commit()
    second.close()

    third, _ = open_challenge("b.ipynb")
    assert [each.feedback(TUTORING) for each in third.scenario.commits] == [poor, full]
    assert BACK_DOOR in third.edges and poor.points < full.points


@pytest.fixture
def bare_challenge(run_all, kernel):
    def open_it(name="a.ipynb", **options):
        run_all(name)
        kernel.run("challenge")
        return Explorer(TUTORING, challenge=True, baseline=True, **options)

    return open_it


@pytest.mark.parametrize("file", [None, "study.json"])
def test_a_bare_challenge_keeps_its_commits_too(bare_challenge, file):
    first = bare_challenge(path=file)
    first.edges = [("Tutoring", "Exam mark")]
    poor = first.scenario.commit()
    first.close()
    if file:  # the file goes on elsewhere, and is the newer
        with closing(Explorer(TUTORING, path=file, baseline=True)) as elsewhere:
            elsewhere.state.add_arrow(*BACK_DOOR)
    again = bare_challenge(path=file)
    assert again.scenario.feedback == poor and len(again.edges) == (2 if file else 1)


def test_starting_afresh_forgets_a_challenge_that_is_on_screen(bare_challenge):
    first = bare_challenge()
    first.edges = [("Tutoring", "Exam mark")]
    first.scenario.commit()
    start_afresh()
    assert first.scenario.locked and not first.edges
    first.close()
    assert bare_challenge().scenario.locked


def test_a_lessons_challenge_can_be_the_students_own(run_all, kernel):
    page = run_all(lesson="week-1")
    kernel.run("challenge")
    challenge = Challenge(TUTORING, own_versions=True, baseline=True)
    page.workbook.rename("student 1")
    assert challenge.state.data.equals(TUTORING.version("student 1").sample())


def test_the_next_student_can_set_aside_what_a_blank_notebook_brings_back(run_all, own_folder):
    page = run_all(lesson="week-1")
    answered = answer_all(page)
    assert not page.workbook.from_draft
    page = run_all(lesson="week-1")
    assert page.workbook.from_draft
    page.lesson.disown.click()
    assert on_screen(page) == on_screen(page := run_all(lesson="week-1")) == BLANK
    page.workbook.restore((own_folder / "set-aside.json").read_bytes())
    assert on_screen(page) == answered
    save(page)
    assert not run_all(lesson="week-1").workbook.from_draft


def test_a_lesson_saves_the_cards_that_have_no_output_of_their_own(run_all, own_folder):
    page = run_all(lesson="week-1")
    answered = answer_all(page)
    page.choice._ipython_display_()
    shown = page.lesson._still.output["data"]["text/html"]
    assert "How far?" in shown and "2,5" in shown and "Which way?" not in shown
    page.cards = [page.lesson]
    save(page)
    shutil.rmtree(own_folder)
    assert on_screen(run_all(lesson="week-1")) == answered


def test_a_commit_that_no_longer_fits_is_kept_and_stops_no_cell(run_all, kernel):
    page = run_all()
    kernel.run("challenge")
    challenge = Challenge(TUTORING, baseline=True)
    unfit = replace(challenge.scenario.attempt, parameters={"gone": 1}, at=datetime.now(UTC))
    work = ScenarioWork(TUTORING.key, "", True, unfit, (unfit,))
    page.workbook.restore(HandIn(scenarios=(work,)).to_text().encode())
    choose(page.choice, "Down")
    assert "no longer fits" in challenge.state.error and page.choice.mark.correct
    assert page.workbook.work.scenarios == (work,)
