"""The Export tab. Files go to the browser as downloads, so nothing is written on the server."""

from functools import partial
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Bool, List, Unicode

from slem_widgets.export.formats import FORMATS
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.explorer_state import explain
from slem_widgets.view import View


class Downloads(anywidget.AnyWidget):
    """The texts are sent ahead, because a browser allows copying only during the click."""

    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")
    files: List[dict[str, str]] = List().tag(sync=True)
    current = Bool(False).tag(sync=True)
    news = Unicode().tag(sync=True)


class ExportPanel(View):
    """The DAG as text or SVG, "Copy as code", and the report."""

    STYLES = ("export",)

    def build(self) -> None:
        self.downloads = Downloads()
        self.on_request(self.downloads, self._write_report)
        self.show(self.downloads)
        watched = "snapshot stale dag asked treatment outcome moderator adjusted interventions"
        self.watch(watched, self._refresh)
        self.watch("snapshot stale", self._drop_report)

    def _refresh(self) -> None:
        self.cancel("files")
        self.downloads.current = False
        if not self.state.stale:
            work = partial(_files, self.state.analysis())
            self.compute("files", work, self._offer, Priority.CURVE, fail=self._fail)

    def _drop_report(self) -> None:
        interrupted = "report" in self._pending
        self.cancel("report")
        self.downloads.news = "An edit stopped the report. Ask for it again." if interrupted else ""

    def _offer(self, files: list[dict[str, str]]) -> None:
        with self.downloads.hold_sync():
            self.downloads.files, self.downloads.current = files, True

    def _write_report(self, request: dict[str, Any]) -> None:
        report = FORMATS["report"]

        def deliver(text: str) -> None:
            self.downloads.news = f"Sent {report.file_name} to your downloads."
            reply = {"asker": request.get("asker"), "name": report.file_name}
            self.downloads.send(reply, [text.encode()])

        work = partial(report.write, self.state.analysis())
        self.downloads.news = "Writing the report…"
        self.compute("report", work, deliver, Priority.IDLE, fail=self._fail)

    def _fail(self, error: Exception) -> None:
        self.downloads.news = explain(error)


def _files(analysis: Analysis) -> list[dict[str, str]]:
    return [
        {"label": form.label, "name": form.file_name, "text": form.write(analysis)}
        for name, form in FORMATS.items()
        if name != "report"
    ]
