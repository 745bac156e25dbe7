"""Which files belong to one student."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import combinations
from os.path import commonpath
from pathlib import Path

from slem.scenarios import plain_name
from slem_widgets.coursework.hand_in import HandIn

Item = tuple[str, ...]  # a challenge by its key, or a question by its lesson and key


@dataclass(eq=False)
class Student:
    """`home` is the folder that holds their files and nobody else's, if there is one."""

    work: HandIn
    files: list[Path]
    home: Path | None
    notes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.work.student.strip() if self.name else f"(no name) {self.files[0].as_posix()}"

    @cached_property
    def name(self) -> str:
        return plain_name(self.work.student)

    @cached_property
    def history(self) -> set[tuple[Item, datetime]]:
        """Each commit and try, by its time. A later file of the same work repeats the first."""
        return {((w.key,), commit.at) for w in self.work.scenarios for commit in w.commits} | {
            ((lesson, question), given.at)
            for lesson, answers in self.work.lessons.items()
            for question, answer in answers.items()
            for given in answer.tries
        }

    def continues(self, other: "Student") -> bool:
        return not self.history.isdisjoint(other.history)

    def overlaps(self, other: "Student") -> bool:
        return not {item for item, _ in self.history}.isdisjoint(item for item, _ in other.history)


def students_of(hand_ins: Mapping[Path, HandIn]) -> list[Student]:
    """In the order of their names. In doubt there are two, so that nobody's work is lost."""
    homes = _homes(hand_ins)
    singles = [Student(HandIn().merged(w), [path], homes[path]) for path, w in hand_ins.items()]
    students: list[Student] = []
    for new in sorted(singles, key=lambda single: not single.name):
        if matches := [known for known in students if _same_person(known, new)]:
            known = max(matches, key=new.continues)
            work, files = new.work.merged(known.work), known.files + new.files
            students[students.index(known)] = Student(work, files, known.home or new.home)
        else:
            students.append(new)
    _note_doubts(students)
    return sorted(students, key=lambda student: (not student.name, student.name))


def _same_person(known: Student, new: Student) -> bool:
    together = known.home is not None and known.home == new.home
    if not new.name:
        return known.continues(new) or (together and not known.overlaps(new))
    if known.name != new.name:
        return False
    if together or known.continues(new):
        return True
    neighbours = known.home and new.home and known.home.parent == new.home.parent
    return not neighbours and not known.overlaps(new)


def _homes(hand_ins: Mapping[Path, HandIn]) -> dict[Path, Path | None]:
    """For each file, the widest folder round it that holds only one name, short of the whole."""
    names: dict[Path, set[str]] = defaultdict(set)
    for path, work in hand_ins.items():
        for folder in path.parents:
            names[folder] |= {plain_name(work.student)} - {""}
    whole = Path(commonpath([path.parent for path in hand_ins]))
    own = {f for f in names if len(names[f]) <= 1 and not whole.is_relative_to(f)}
    return {path: next((f for f in reversed(path.parents) if f in own), None) for path in hand_ins}


def _note_doubts(students: list[Student]) -> None:
    for student in students:
        if not student.name:
            student.notes.append("No name was given.")
    for pair in combinations(students, 2):
        for one, other in (pair, pair[::-1]):
            file = other.files[0].as_posix()
            if one.name and one.name == other.name:
                one.notes.append(f"{file} has the same name but separate work: see its own row.")
            elif one.continues(other):
                one.notes.append(f"Some work is the very same as in {file}, of {other.label}.")
