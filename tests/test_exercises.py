"""The lessons' exercises and benches."""

import pytest

from slem import SlemError, scenarios
from slem_widgets.bench import Bench
from slem_widgets.exercises import Choice, Number, Prediction, Task, read_number, right, wrong

OPTIONS = {"<b>Up</b>": wrong("Not <i>up</i>."), "Down": right("It falls.")}


def test_a_choice_explains_each_option_as_text():
    card = Choice("Which <way>?", OPTIONS)
    card.button.click()
    assert card.mark is None and "Pick an answer" in card.feedback.value
    card.choice.value = "<b>Up</b>"
    card.button.click()
    assert not card.mark.correct and "Not &lt;i&gt;up" in card.feedback.value
    assert "&lt;way&gt;" in card.prompt.value
    card.choice.value = "Down"
    assert card.feedback.value == ""
    card.button.click()
    assert card.mark.correct


def test_a_prediction_is_marked_only_on_looking_back():
    guess = Prediction("Which way?", OPTIONS)
    review = guess.review()
    review.button.click()
    assert review.mark is None and "falls" not in review.feedback.value
    guess.choice.value = "<b>Up</b>"
    guess.button.click()
    assert guess.mark is None and guess.choice.disabled
    review.button.click()
    assert not review.mark.correct and "It falls." in review.mark.why
    assert "<b>Up" not in review.feedback.value


def test_a_number_names_the_slip_and_offers_the_answer_after_two_misses():
    card = Number("How far?", -6, within=0.5, why="Good.", hint="Multiply.", slips={-7: "Total."})
    card.entry.value = "-7.1"
    card.button.click()
    assert card.mark == wrong("Total.") and "slem-hidden" in card.give_up._dom_classes
    card.entry.value = "6"
    assert "sign" in card.mark.why and "slem-hidden" not in card.give_up._dom_classes
    card.entry.value = "40"
    assert card.mark == wrong("Multiply.")
    card.give_up.click()
    assert "-6" in card.feedback.value.replace("−", "-")
    card.entry.value = "six"
    assert card.mark is None
    card.entry.value = "−5,5 mmHg"
    assert card.mark == right("Good.")


@pytest.mark.parametrize(
    ("typed", "number"),
    [("12%", 12), (" +.5 ", 0.5), ("1,566", 1566), ("0,125", 0.125), ("- 4", -4)]
    + [(typed, None) for typed in ("", "nan", "1 to 5", "1.2.3", ".")],
)
def test_numbers_are_read_as_people_type_them(typed, number):
    assert read_number(typed) == number


def test_a_task_that_cannot_be_checked_says_so():
    card = Task("Draw it.", lambda: right(str(1 / 0)))
    card.button.click()
    assert card.mark is None and "division by zero" in card.feedback.value


def test_an_exercise_that_cannot_be_marked_fairly_is_refused():
    with pytest.raises(SlemError, match="at least one right"):
        Choice("Which?", {"A": wrong("No.")})
    with pytest.raises(SlemError, match="would count as right"):
        Number("How far?", 1, within=0.5, why="", hint="", slips={1.2: "Close."})


def test_a_bench_has_only_the_named_parts_and_closes_them():
    bench = Bench(scenarios.confounding(), "world", "answer", dag='Tutoring -> "Exam mark"')
    bench.scenario.revealed = True
    bench.state.wait()
    assert list(bench.parts) == ["world", "answer"]
    assert bench.state.estimate.estimate == pytest.approx(8, abs=0.5)
    assert "slem-row-truth" in bench.parts["answer"].text.value
    bench.close()
    assert bench.state.closed and all(part.comm is None for part in bench.parts.values())
    with pytest.raises(SlemError, match="'graph'"):
        Bench(scenarios.confounding(), "grpah")
