"""Keeping a served page's work in the student's browser, so that the server stores nothing."""

from pathlib import Path
from typing import Any

from traitlets import Int, Unicode

from slem.errors import SlemError
from slem.scenarios import plain_name
from slem_widgets.coursework.desk import Desk
from slem_widgets.coursework.hand_in import MAX_BYTES, HandIn
from slem_widgets.runtime.link import DOWNLOAD, LINE
from slem_widgets.runtime.scripted import Scripted, module

_HERE = Path(__file__)


class BrowserStore(Scripted):
    """Shows "Start afresh", and says when the browser keeps nothing or the server has stopped.

    The page reports what it finds in storage: as it loads, and whenever another tab has written.
    """

    _esm = module(LINE, DOWNLOAD, _HERE.with_name("browser_storage.js"), _HERE.with_suffix(".js"))
    _css = _HERE.with_suffix(".css").read_text("utf-8")

    course = Unicode().tag(sync=True)
    most_bytes = Int(MAX_BYTES).tag(sync=True)

    def __init__(self, desk: Desk, course: str) -> None:
        super().__init__(course=course, _dom_classes=["slem-store"])
        self._desk = desk
        self._sent, self._owner = "", ""
        self.on_msg(self._take)
        desk.listen(self._write)

    def _take(self, _: Any, report: dict[str, Any], buffers: Any) -> None:
        try:
            found = HandIn.read(report["found"]) if report["found"] else HandIn()
        except SlemError:
            found = HandIn()
            self.send({"unreadable": True})
        self._sent = self._owner = ""  # a name from another tab has been asked about there
        # In the order found, or two tabs would go on correcting each other's.
        self._desk.change(lambda work: found.merged(work.merged(found)))
        if not self._desk.arrivals:
            self._desk.note_arrival()

    def _write(self) -> None:
        work = self._desk.work
        if self._desk.arrivals and (text := work.to_text()) != self._sent:
            self._sent = text
            self.send({"text": text})
            self._ask_if_renamed(work)

    def _ask_if_renamed(self, work: HandIn) -> None:
        """At a shared computer, the next student may just type over the last one's name."""
        if work.student and (work.lessons or work.scenarios):
            before, self._owner = self._owner, work.student
            if plain_name(before) not in ("", plain_name(work.student)):
                self.send({"renamed": [before, work.student]})
