"""Marking lesson answers afresh, with the cards of the lecturer's copy of each lesson."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from slem.errors import SlemError
from slem.progress import tracked
from slem_widgets.coursework.card import Card
from slem_widgets.coursework.hand_in import Answer, Try
from slem_widgets.exercises import Mark, Prediction, Task
from slem_widgets.marks.commits import analysis_of
from slem_widgets.marks.students import Student

UNNAMED = "with no name"


@dataclass
class AnswerMark:
    """Without a `mark` the answer could not be marked, and `problem` says why."""

    student: Student
    key: str
    card: Card | None  # None if the lesson has none by this key
    answer: Answer
    mark: Mark | None = None
    problem: str = ""

    @property
    def question(self) -> str:
        return self.card.question if self.card else self.key

    @property
    def given(self) -> str:
        """A task has no words of the student's."""
        return "" if isinstance(self.card, Task) else self.counted.text

    @property
    def counted(self) -> Try:
        return self.card.try_that_counts(self.answer) if self.card else self.answer.tries[0]

    @property
    def points(self) -> int | None:
        """A prediction comes before the teaching, so its point is for making it."""
        if self.mark is None:
            return None
        return int(self.mark.correct or isinstance(self.card, Prediction))


@dataclass(frozen=True)
class MarkedLesson:
    """A lesson that the course lacks has no `cards`."""

    name: str
    cards: Mapping[str, Card]
    marks: list[AnswerMark]


def lessons_in(students: Sequence[Student]) -> list[str]:
    return in_lesson_order({name for student in students for name in student.work.lessons})


def in_lesson_order(names: Iterable[str]) -> list[str]:
    """By name, with lesson 2 before lesson 10."""
    return sorted(names, key=lambda name: (len(name) - len(name.lstrip("0123456789")), name))


def mark_lessons(
    students: Sequence[Student], lessons: Mapping[str, Mapping[str, Card]]
) -> list[MarkedLesson]:
    """Each lesson in which somebody answered something."""
    marked = []
    for name in lessons_in(students):
        cards = lessons.get(name, {})
        marks = [
            AnswerMark(student, key, cards.get(key), answer)
            for student in students
            for key, answer in student.work.lessons.get(name, {}).items()
            if answer.tries
        ]
        judged: dict[tuple[str, str], Mark] = {}
        if cards:
            print(f"Lesson {name or UNNAMED}", flush=True)
        for mark in tracked(marks, len(marks), "Answers"):
            try:
                mark.mark = _marked(mark, judged, "question" if cards else "lesson")
            except Exception as error:  # a task's judge is the lecturer's code
                mark.problem = f"Not marked: {error}"
        marked += [MarkedLesson(name or UNNAMED, cards, marks)] * bool(marks)
    return marked


def _marked(mark: AnswerMark, judged: dict[tuple[str, str], Mark], lacking: str) -> Mark:
    card, done = mark.card, mark.counted
    if card is None:
        raise SlemError(f"no such {lacking} is known. Use --notebook for your own lesson.")
    if not isinstance(card, Task):
        return card.marked(done)
    bench = mark.key, analysis_of(done.bench) if done.bench else ""
    if bench not in judged:
        judged[bench] = card.marked(done)
    return judged[bench]
