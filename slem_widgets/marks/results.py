"""A class's marks, as the tables of the spreadsheet."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from slem_widgets.marks.answers import AnswerMark, MarkedLesson
from slem_widgets.marks.challenges import MarkedChallenge
from slem_widgets.marks.commits import ChallengeMark
from slem_widgets.marks.students import Student

UNMARKED = "not marked"
Rows = list[list[Any]]  # the headings come first


class _Column(NamedTuple):
    """`points` has an entry for each thing that a student handed in: None if it is unmarked."""

    title: str
    out_of: int
    points: Mapping[Student, Sequence[int | None]]

    def cell(self, student: Student) -> int | str | None:
        handed_in = self.points.get(student, ())
        marked = [points for points in handed_in if points is not None]
        return sum(marked) if marked else UNMARKED if handed_in else None


@dataclass(frozen=True)
class Results:
    students: list[Student]
    challenges: list[MarkedChallenge]
    lessons: list[MarkedLesson]
    skipped: dict[Path, str]

    def sheets(self) -> dict[str, Rows]:
        return {
            "Marks": self._marks(),
            "Challenges": [
                [
                    *("Student", "Challenge", "Mark", "Out of", "Tells the story"),
                    *("Sound analysis", "Mistakes", "Estimate", "Truth", "Unit", "Version"),
                    *("First commit (UTC)", "Latest commit's mark", "Notes"),
                ],
                *(_challenge_row(*each) for each in self._commits()),
            ],
            "Answers": [
                [
                    *("Student", "Lesson", "Question", "First answer", "Right", "Mark", "Tries"),
                    *("First try (UTC)", "Notes"),
                ],
                *(_answer_row(each.name, mark) for each in self.lessons for mark in each.marks),
            ],
            "To check": [["Student or file", "About", "What to know"], *self.to_check()],
        }

    def to_check(self) -> Rows:
        files = [[path.as_posix(), "Skipped", why] for path, why in self.skipped.items()]
        return files + [[student.label, about, note] for student, about, note in self._notes()]

    @property
    def unmarked(self) -> int:
        columns = self._columns()
        return sum(points.count(None) for column in columns for points in column.points.values())

    def _commits(self) -> list[tuple[Student, str, ChallengeMark]]:
        return [(who, _title(c), mark) for c in self.challenges for who, mark in c.marks.items()]

    def _notes(self) -> list[tuple[Student, str, str]]:
        return [
            *((student, "Name", note) for student in self.students for note in student.notes),
            *((who, title, note) for who, title, mark in self._commits() for note in mark.notes),
            *(
                (mark.student, f"{lesson.name}: {mark.question}", mark.problem)
                for lesson in self.lessons
                for mark in lesson.marks
                if mark.problem
            ),
        ]

    def _columns(self) -> list[_Column]:
        columns = []
        for lesson in self.lessons:
            answers = defaultdict(list)
            for answer in lesson.marks:
                answers[answer.student].append(answer.points)
            columns.append(_Column(lesson.name, len(lesson.cards), answers))
        for each in self.challenges:
            found = {student: mark.feedback for student, mark in each.marks.items()}
            out_of = max(feedback.out_of if feedback else 0 for feedback in found.values())
            points = {student: [got.points if got else None] for student, got in found.items()}
            columns.append(_Column(_title(each), out_of, points))
        return columns

    def _marks(self) -> Rows:
        columns, notes = self._columns(), defaultdict(list)
        for student, about, note in self._notes():
            notes[student].append(f"{about}: {note}")
        titles = [c.title + f" (of {c.out_of})" * bool(c.out_of) for c in columns]
        rows: Rows = [["Student", "Total", "Out of", "Not marked", *titles, "Files", "Notes"]]
        for student in self.students:
            cells = [column.cell(student) for column in columns]
            total = sum(cell for cell in cells if isinstance(cell, int))
            unmarked = sum(column.points.get(student, ()).count(None) for column in columns)
            sums = [total, sum(column.out_of for column in columns), unmarked]
            files = "; ".join(path.as_posix() for path in student.files)
            rows.append([student.label, *sums, *cells, files, " ".join(notes[student])])
        return rows


def _title(challenge: MarkedChallenge) -> str:
    return challenge.scenario.title if challenge.scenario else challenge.key


def _challenge_row(student: Student, title: str, mark: ChallengeMark) -> list[Any]:
    feedback, display = mark.feedback, mark.display
    judged: list[Any] = [UNMARKED, *[None] * 4]
    if feedback:
        mistakes = " ".join(mistake.sentence() for mistake in feedback.mistakes)
        judged = [feedback.points, feedback.out_of, feedback.faithful, feedback.right, mistakes]
    numbers: list[Any] = [None] * 3
    if display:
        numbers = [display.scaled(mark.estimate), display.scaled(mark.truth), display.label]
    last = mark.last_feedback.points if mark.last_feedback else None
    rest = [mark.version or "common", mark.first.at, last, " ".join(mark.notes)]
    return [student.label, title, *judged, *numbers, *rest]


def _answer_row(lesson: str, mark: AnswerMark) -> list[Any]:
    judged = [mark.mark.correct, mark.points] if mark.mark else [None, UNMARKED]
    tries = mark.answer.tries
    asked = [mark.student.label, lesson, mark.question, mark.given]
    return [*asked, *judged, len(tries), tries[0].at, mark.problem]
