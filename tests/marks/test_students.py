"""Whose files are whose, in folders as course platforms download them."""

from pathlib import Path

import pytest

from slem_widgets.coursework.hand_in import Answer, HandIn, Try
from slem_widgets.marks.students import students_of
from tests.marks.conftest import BURNS, NAIVE, TUTORING, commit, later, work

FIRST = commit(TUTORING, NAIVE)
WORK = {
    "early": HandIn(scenarios=(work(TUTORING, FIRST),)),
    "late": HandIn(scenarios=(work(TUTORING, FIRST, commit(TUTORING)), work(BURNS))),
    "afresh": HandIn(scenarios=(work(TUTORING),)),
    "third": HandIn(scenarios=(work(TUTORING),)),
    "lesson": HandIn(lessons={"1": {"gap": Answer((Try("6", at=later()),))}}),
}


def students(*files):
    """Each file as "path|name|work"."""
    parts = [file.split("|") for file in files]
    return students_of({Path(p): WORK[kind].merged(HandIn(name)) for p, name, kind in parts})


@pytest.mark.parametrize(
    "files",
    [
        ("x (1).json|student 1|late", "x.json| STUDENT  1|early"),
        ("lesson.json|student 1|lesson", "classroom.json|student 1|early"),
        ("a/x.json|student 1|early", "a/again/x.json|student 1|afresh"),
        ("a/x.json|student 1|early", "a/y.json||lesson"),
        ("x.json||early", "y.json|student 1|late"),
        ("a/x.json|student 1|early", "b/x.json|student 1|late"),
        ("week 1/a/x.json|student 1|early", "week 2/a/x.json|student 1|lesson"),
    ],
)
def test_one_students_files_are_one_row(files):
    others = [f"{week}z/x.json|student 2|third" for week in ("week 1/", "week 2/")]
    one, _ = students(*files, *others)
    assert len(one.files) == 2 and one.name == "student1" and not one.notes
    assert one.work.work_on(TUTORING.key, "", True).commits[0] == FIRST


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (("a/x.json|student 1|early", "b/x.json|student 1|lesson"), "the same name"),
        (("x.json|student 1|early", "x (1).json|student 1|afresh"), "the same name"),
        (("all/x.json|student 1|early", "all/y.json|student 1|afresh"), "the same name"),
        (("x.json||early", "y.json||lesson"), "No name"),
        (("x.json|student 1|early", "y.json|student 2|late"), "the very same"),
    ],
)
def test_in_doubt_there_are_two_rows_and_each_says_why(files, note):
    found = students(*files)
    assert [[note in said for said in student.notes] for student in found] == [[True], [True]]
