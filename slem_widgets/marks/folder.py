"""Finding the hand-ins in a folder, as a course platform downloads it."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from slem.errors import SlemError
from slem_widgets.coursework.hand_in import MAX_BYTES, HandIn
from slem_widgets.coursework.saved_notebook import work_in
from slem_widgets.saving.study import DAMAGE

MAX_NOTEBOOK_BYTES = 30_000_000
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


@dataclass
class Folder:
    """Each file by its path within the folder: its work, or why it was skipped."""

    hand_ins: dict[Path, HandIn] = field(default_factory=dict)
    skipped: dict[Path, str] = field(default_factory=dict)


def read_folder(root: Path, is_ours: Callable[[Path], bool]) -> Folder:
    """A file is judged by what it holds, since platforms and editors rename files."""
    if not root.is_dir():
        raise SlemError(f"{root} is not a folder. Unzip the hand-ins, and name their folder.")
    folder = Folder()

    def cannot_read(path: Path, error: OSError) -> None:
        folder.skipped[path.relative_to(root)] = f"This cannot be read: {error.strerror}."

    for path in _files(root, lambda error: cannot_read(Path(error.filename), error)):
        try:
            if not is_ours(path):
                folder.hand_ins[path.relative_to(root)] = _read(path)
        except OSError as error:
            cannot_read(path, error)
        except SlemError as refusal:
            folder.skipped[path.relative_to(root)] = str(refusal)
    return folder


def _files(root: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    for parent, folders, files in os.walk(root, onerror=on_error):
        folders[:] = _wanted(folders)
        yield from (Path(parent, name) for name in _wanted(files))


def _wanted(names: list[str]) -> list[str]:
    return sorted(n for n in names if not n.startswith((".", "~$")) and n.lower() not in _CLUTTER)


def _read(path: Path) -> HandIn:
    if not path.is_file():
        raise SlemError("This is not an ordinary file.")
    if path.suffix.lower() == ".zip":
        raise SlemError("This file is an archive. Unzip it, if it holds hand-ins.")
    if path.suffix.lower() == ".ipynb":
        return _read_notebook(path)
    with path.open("rb") as file:
        return HandIn.read(file.read(MAX_BYTES + 1))


def _read_notebook(path: Path) -> HandIn:
    """A saved lesson holds its answers too. Its code is not looked at."""
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise SlemError(f"This notebook is over {MAX_NOTEBOOK_BYTES // 10**6} MB, too large.")
    try:
        work = work_in(json.loads(path.read_bytes()))
    except DAMAGE as error:
        raise SlemError("This notebook, or the work in it, is damaged.") from error
    if not (work.lessons or work.scenarios):
        raise SlemError("This notebook holds no answers. Ask for the file that “Hand in” gives.")
    return work
