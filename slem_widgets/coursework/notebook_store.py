"""A notebook's answers: read from its file, and kept as a draft until that is next saved."""

import hashlib
import json
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from slem.errors import SlemError
from slem_widgets.coursework.hand_in import HandIn
from slem_widgets.coursework.saved_notebook import find_notebook, records_saved_in
from slem_widgets.coursework.workbook import Workbook
from slem_widgets.runtime.cells import Run, notebook_name
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.saving.files import own_folder, write_atomically


class NotebookStore(Scripted):
    """It is never shown. Its script tells it of "Rename" and "Save As", which no kernel hears of.

    A draft is in the user's own folder, and belongs to the notebook's path.
    """

    _esm = module(Path(__file__).with_suffix(".js"))

    def __init__(self, workbook: Workbook, run: Run) -> None:
        super().__init__()
        self._workbook, self._by_hand = workbook, run.by_hand
        self._unreadable = ""
        self._held: bytes | None = None
        self._notebook = find_notebook(run) or Path(notebook_name())
        if self._by_hand:
            workbook.listen(self._write_draft)
            self.on_msg(self._follow_page)
        self._read()

    def _read(self) -> None:
        saved = draft = HandIn()
        for record in records_saved_in(self._notebook):
            try:
                saved = saved.merged(HandIn.read(record))
            except SlemError as error:
                self._unreadable = f"Some answers saved in this notebook cannot be read. {error}"
        if self._by_hand:
            with suppress(OSError, SlemError):
                draft = self._draft()
        # Somebody else's notebook may have been copied over the one that the draft is of.
        if _moments(saved) and _moments(saved).isdisjoint(_moments(draft)):
            draft = HandIn()
        self._workbook.problem = self._unreadable
        if _moments(draft) - _moments(self._workbook.work) and not _moments(saved):
            self._workbook.from_draft = True
        self._workbook.take(saved.merged(draft))

    def _draft(self) -> HandIn:
        own, stamp = _entry(_draft_of(self._notebook)), _stamp(self._notebook)
        if not own and stamp:
            for location in own_folder().glob("answers-*.json"):
                entry = _entry(location)
                if entry.get("stamp") == stamp and not os.path.exists(entry["notebook"]):
                    own = entry
                    location.replace(_draft_of(self._notebook))
        return HandIn.read(own["work"]) if own else HandIn()

    def _write_draft(self) -> None:
        work = self._workbook.work
        entry = {"notebook": str(self._notebook), "stamp": _stamp(self._notebook)}
        content = json.dumps(entry | {"work": work.to_text()}).encode()
        if content == self._held or (self._held is None and work == HandIn()):
            return
        try:
            write_atomically(_draft_of(self._notebook), content, overwrite=True)
        except (SlemError, OSError) as error:
            cause = error.__cause__ or error
            self._workbook.problem = f"Save the notebook often: no draft can be kept ({cause})."
        else:
            self._held, self._workbook.problem = content, self._unreadable

    def _follow_page(self, _: Any, served_as: str, buffers: Any) -> None:
        """The page gives the path from the server's folder, which is one of those above."""
        before = self._notebook
        places = (folder / served_as for folder in before.absolute().parents)
        self._notebook = next(filter(os.path.isfile, places), before)
        if self._notebook != before:
            self._notebook = self._notebook.resolve()
            self._read()
            if not os.path.exists(before) and not self._workbook.problem:
                _draft_of(before).unlink(missing_ok=True)


def _draft_of(notebook: Path) -> Path:
    name = hashlib.sha256(os.fsencode(notebook)).hexdigest()[:32]
    return own_folder() / f"answers-{name}.json"


def _entry(location: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        match entry := json.loads(location.read_bytes()):
            case {"notebook": str(), "work": str()}:
                return entry
    return {}


def _stamp(notebook: Path) -> list[int] | None:
    """What a file keeps when it is renamed or moved, and does not pass on to a copy."""
    try:
        return [notebook.stat().st_ino, notebook.stat().st_mtime_ns]
    except OSError:
        return None


def _moments(work: HandIn) -> set[datetime]:
    answers = [answer for lesson in work.lessons.values() for answer in lesson.values()]
    tries = {each.at for answer in answers for each in answer.tries}
    return tries | {commit.at for scenario in work.scenarios for commit in scenario.commits[:1]}
