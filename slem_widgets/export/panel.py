"""The Export tab. Files go to the browser as downloads, so nothing is written on the server."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from traitlets import Bool, Dict, List, Unicode

from slem_widgets.export.formats import PAGES, TEXTS, Format
from slem_widgets.runtime.jobs import Priority
from slem_widgets.runtime.link import DOWNLOAD
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.state.document import Document
from slem_widgets.state.errors import explain, require
from slem_widgets.view import View


class Downloads(Scripted):
    """The texts are sent ahead, because a browser allows copying only during the click."""

    _esm = module(DOWNLOAD, Path(__file__).with_suffix(".js"))
    pages: Dict = Dict().tag(sync=True)
    files: List[dict[str, str]] = List().tag(sync=True)
    current = Bool(False).tag(sync=True)
    news = Unicode().tag(sync=True)


class ExportPanel(View):
    """The report, the page with sliders, "Copy as code", and the DAG as text or SVG."""

    STYLES = ("export",)

    def build(self) -> None:
        pages = {name: form.label for name, form in PAGES.items() if form.suits(self.state)}
        self.downloads = Downloads(pages=pages)
        self.on_request(self.downloads, self._write_page)
        self.show(self.downloads)
        self.watch(f"snapshot stale sample {' '.join(Document().values())}", self._refresh)
        self.watch("snapshot stale", self._drop_pages)

    def _refresh(self) -> None:
        state = self.state
        self.cancel("files")
        self.downloads.current = False
        if state.data is None or not state.stale:
            writers = {form: form.writer(state) for form in TEXTS.values() if form.suits(state)}
            self.compute("files", partial(_files, writers), self._offer, fail=self._fail)

    def _drop_pages(self) -> None:
        interrupted = PAGES.keys() & self._pending
        self.cancel(*PAGES)
        self.downloads.news = "An edit stopped the writing. Ask again." if interrupted else ""

    def _offer(self, files: list[dict[str, str]]) -> None:
        with self.downloads.hold_sync():
            self.downloads.files, self.downloads.current = files, True

    def _write_page(self, request: dict[str, Any]) -> None:
        require(PAGES, request.get("page"), "a page to export")
        form = PAGES[request["page"]]

        def deliver(text: str) -> None:
            self.downloads.news = f"Sent {form.file_name} to your downloads."
            reply = {"asker": request.get("asker"), "name": form.file_name}
            self.downloads.send(reply, [text.encode()])

        work = form.writer(self.state)
        self.downloads.news = f"Writing {form.file_name}…"
        self.compute(request["page"], work, deliver, Priority.IDLE, fail=self._fail)

    def _fail(self, error: Exception) -> None:
        self.downloads.news = explain(error)


def _files(writers: dict[Format, Callable[[], str]]) -> list[dict[str, str]]:
    return [
        {"label": form.label, "name": form.file_name, "text": write()}
        for form, write in writers.items()
    ]
