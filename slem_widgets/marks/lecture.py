"""The page for the next lecture. No word on it comes from a hand-in, so it names nobody."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from markupsafe import Markup

from slem.scenarios import Scenario
from slem_widgets.exercises import Number, Prediction, Task, read_number
from slem_widgets.marks.answers import AnswerMark, MarkedLesson
from slem_widgets.marks.class_dag import class_dag, in_story_terms
from slem_widgets.marks.commits import ChallengeMark
from slem_widgets.marks.results import Results
from slem_widgets.present.charts.chart import Axis
from slem_widgets.present.markup import fragment, render, stylesheet
from slem_widgets.present.wording import listed, number

_MISTAKES, _QUESTIONS, _WRONG_ANSWERS = 4, 3, 2  # as many as fit on a screen
_STACKS = 40  # across the plot


class _Question(NamedTuple):
    text: str
    kind: str
    answered: int
    missed: int
    wrong_answers: list[tuple[str, int]]
    right_answer: str = ""


def lecture_page(results: Results) -> str:
    screens = [screen for lesson in results.lessons if (screen := _lesson_screen(lesson))]
    for challenge in results.challenges:
        if challenge.scenario and (marks := [m for m in challenge.marks.values() if m.feedback]):
            screens.append(_challenge_screen(challenge.scenario, marks, challenge.quick))
    return render("lecture.page", screens, Markup(stylesheet("lecture")))


def _challenge_screen(scenario: Scenario, marks: Sequence[ChallengeMark], quick: bool) -> Markup:
    feedback = [mark.feedback for mark in marks if mark.feedback]
    picture, left_out = class_dag(scenario, feedback)
    mistakes = Counter(words for mark in marks for words in _mistakes(scenario, mark))
    return fragment(
        "lecture.challenge",
        scenario.title,
        students=len(marks),
        mean=fmean(each.points for each in feedback),
        out_of=feedback[0].out_of,
        full=sum(each.points == each.out_of for each in feedback),
        picture=Markup(picture),
        left_out=left_out,
        spread=_spread(marks, quick),
        mistakes=mistakes.most_common(_MISTAKES),
    )


def _mistakes(scenario: Scenario, mark: ChallengeMark) -> list[str]:
    assert mark.feedback
    story, found = scenario.dag, []
    for mistake in mark.feedback.mistakes:
        cause, effect = (in_story_terms(name, story) for name in (mistake.cause, mistake.effect))
        verb = {"missing": "left out", "extra": "added", "reversed": "reversed"}[mistake.kind]
        if mistake.counts or mistake.mattered:
            found.append(f"{verb} {cause} → {effect}")
    document = mark.first.document
    own_question = (document.treatment, document.outcome) == (scenario.treatment, scenario.outcome)
    if own_question and not mark.feedback.right and (chosen := document.adjusted) is not None:
        found.append(f"chose to adjust for {listed(sorted(chosen)) if chosen else 'nothing'}")
    if not (found or mark.feedback.right):
        return ["drew the story, but missed its analysis"]
    return list(dict.fromkeys(found))


def _spread(marks: Sequence[ChallengeMark], quick: bool) -> Markup:
    """Each answer as its distance from the truth of the student's own version."""
    errors: dict[bool, list[float]] = {True: [], False: []}
    truths, display = [], next((mark.display for mark in marks if mark.display), None)
    for mark in marks:
        if display and mark.feedback and mark.estimate is not None and mark.truth is not None:
            errors[mark.feedback.right].append(display.scaled(mark.estimate - mark.truth))
            truths.append(display.scaled(mark.truth))
    if display is None:
        return fragment("lecture.no_spread")
    reach = max(map(abs, [*errors[True], *errors[False]])) or 1
    axis = Axis.spanning("", [-reach, reach])
    piles = [
        (
            sound,
            len(values),
            fmean(map(abs, values)),
            Counter(round(_STACKS * axis.share(v)) / _STACKS for v in values),
        )
        for sound, values in errors.items()
        if values
    ]
    truth = " to ".join(dict.fromkeys(number(end(truths)) for end in (min, max)))
    return fragment(
        "lecture.spread", piles, axis, truth, display.label, len(marks) - len(truths), quick
    )


def _lesson_screen(lesson: MarkedLesson) -> Markup | None:
    marks = [mark for mark in lesson.marks if mark.mark]
    if not marks:
        return None
    questions = [
        _question(card, [mark for mark in marks if mark.card is card])
        for card in lesson.cards.values()
    ]
    hardest = sorted((q for q in questions if q.missed), key=lambda q: -q.missed)[:_QUESTIONS]
    students = len({mark.student for mark in marks})
    title = re.sub(r"^(\d+)_", r"\1: ", lesson.name).replace("_", " ")
    return fragment("lecture.lesson", title, students, hardest)


def _question(card: Any, marks: Sequence[AnswerMark]) -> _Question:
    missed = [mark.given for mark in marks if mark.mark and not mark.mark.correct]
    if isinstance(card, Task):
        return _Question(card.question, "task", len(marks), len(missed), [])
    if isinstance(card, Number):
        missed, right = [_rounded(text) for text in missed], f"about {number(card.answer)}"
    else:
        right = next(str(text) for text, mark in card.options.items() if mark.correct)
    kind = "prediction" if isinstance(card, Prediction) else "question"
    commonest = Counter(missed).most_common(_WRONG_ANSWERS)
    return _Question(card.question, kind, len(marks), len(missed), commonest, right)


def _rounded(typed: str) -> str:
    """So "6", "6.0" and "6 points" are one answer, and a student's number cannot show."""
    rounded = float(f"{read_number(typed):.3g}")
    return f"{rounded:,g}"
