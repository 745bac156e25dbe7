"""The student's name, "Hand in" and "Restore", for a lesson and for the classroom."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from traitlets import Int, Unicode

from slem.errors import SlemError
from slem_widgets.coursework.hand_in import MAX_BYTES
from slem_widgets.coursework.workbook import LONGEST_NAME, Workbook
from slem_widgets.runtime.link import DOWNLOAD
from slem_widgets.runtime.scripted import Scripted, module

_HERE = Path(__file__)


class HandInBar(Scripted):
    """Files pass through the browser, so the kernel needs no folder. `name` goes in the file's."""

    _esm = module(DOWNLOAD, _HERE.with_suffix(".js"))
    _css = _HERE.with_suffix(".css").read_text("utf-8")

    student = Unicode().tag(sync=True)
    problem = Unicode().tag(sync=True)
    course = Unicode().tag(sync=True)
    nameless = Unicode().tag(sync=True)  # the file, sent ahead so that it outlives the kernel
    longest_name = Int(LONGEST_NAME).tag(sync=True)
    most_bytes = Int(MAX_BYTES).tag(sync=True)

    def __init__(self, workbook: Workbook, name: str = "classroom") -> None:
        self._workbook = workbook
        super().__init__(course=name, _dom_classes=["slem-view", "slem-hand-in"])
        self.on_msg(self._answer)
        workbook.listen(self._draw)
        self._draw()

    def close(self) -> None:
        self._workbook.ignore(self._draw)
        super().close()

    def _draw(self) -> None:
        work = self._workbook.work
        self.student, self.problem = work.student, self._workbook.problem
        self.nameless = replace(work, student="").to_text()

    def _answer(self, _: Any, request: dict[str, Any], buffers: list[memoryview]) -> None:
        reply = {"asker": request.get("asker")}
        try:
            # Each request brings the name, which may have been typed an instant before.
            if (student := str(request.get("student", ""))) != self.student:
                self._workbook.rename(student)
            if request.get("action") == "hand in":
                self.send(reply | {"ready": True})
            elif request.get("action") == "restore":
                self.send(reply | {"news": self._workbook.restore(b"".join(buffers))})
        except SlemError as error:
            self.send(reply | {"news": str(error), "refused": True})
