"""The steps of `slem-widgets marks`, and what it tells the lecturer."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from slem.errors import SlemError
from slem_widgets.marks.answers import lessons_in, mark_lessons
from slem_widgets.marks.challenges import mark_challenges
from slem_widgets.marks.course import opened_course
from slem_widgets.marks.folder import read_folder
from slem_widgets.marks.lecture import lecture_page
from slem_widgets.marks.outputs import PAGE, SPREADSHEET, is_output, write_output
from slem_widgets.marks.results import Results
from slem_widgets.marks.spreadsheet import workbook_bytes
from slem_widgets.marks.students import students_of
from slem_widgets.present.wording import plural


def mark_folder(root: Path, notebooks: Sequence[Path] = (), output: Path | None = None) -> None:
    """Write the spreadsheet and the page into `output`, or else beside the hand-ins."""
    own = {path.resolve() for path in notebooks}
    folder = read_folder(root, lambda path: is_output(path) or path.resolve() in own)
    for path, why in folder.skipped.items():
        _say(f"Skipped {path}. {why}")
    if not folder.hand_ins:
        raise SlemError(f"There is no hand-in in {root} or its folders.")
    output = output or root
    output.mkdir(parents=True, exist_ok=True)
    if not os.access(output, os.W_OK):
        raise SlemError(f"{output} is read-only. Name another folder with --output.")
    students = students_of(folder.hand_ins)
    _say(f"Read {_many(len(folder.hand_ins), 'file')} from {_many(len(students), 'student')}.")
    with opened_course(notebooks, lessons_in(students)) as course:
        lessons = mark_lessons(students, course.lessons)
        challenges = mark_challenges(students, course.scenarios)
        results = Results(students, challenges, lessons, folder.skipped)
        contents = {
            SPREADSHEET: workbook_bytes(results.sheets()),
            PAGE: lecture_page(results).encode(errors="replace"),
        }
    for name, content in contents.items():
        written = write_output(output / name, content)
        _say(f"Wrote {written}" + f" ({name} is open or was edited)" * (written.name != name))
    if results.unmarked:
        _say(f"{_many(results.unmarked, 'answer')} could not be marked.")
    if to_check := results.to_check():
        _say(f"See the sheet 'To check', which has {_many(len(to_check), 'line')}.")


def _many(count: int, thing: str) -> str:
    return f"{count:,} {plural(thing, count)}"


def _say(text: str) -> None:
    """A file's name must not steer the terminal, nor stop the marking if it cannot be shown."""
    encoding = sys.stdout.encoding or "utf-8"
    printable = "".join(letter if letter.isprintable() else "?" for letter in text)
    print(printable.encode(encoding, "replace").decode(encoding), flush=True)
