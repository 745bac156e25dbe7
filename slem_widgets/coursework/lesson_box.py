"""The base of what a lesson shows: a box that follows the workbook, and leaves a still."""

from typing import Any

import ipywidgets as widgets
from IPython.display import display

from slem_widgets.coursework.contents import Contents
from slem_widgets.coursework.hand_in import HandIn
from slem_widgets.coursework.saved_notebook import WORK
from slem_widgets.export.still_keeper import StillOutput
from slem_widgets.present.markup import render, stylesheet
from slem_widgets.runtime.cells import lasting_name, replace_earlier_runs
from slem_widgets.runtime.hosts import in_voila
from slem_widgets.runtime.stand_in import StandIn
from slem_widgets.view import close_tree, html


def carrying(work: HandIn) -> dict[str, str]:
    """Metadata for an output, which takes the work wherever the notebook goes."""
    return {} if work == HandIn() else {WORK: work.to_text()}


class LessonBox(widgets.VBox):
    """A subclass makes its widgets, and then calls `lay_out`.

    Inside a user's own box it never `has_output`, so the lesson's still speaks for it.
    """

    def __init__(self, contents: Contents) -> None:
        super().__init__(_dom_classes=["slem-view", "slem-card"])
        self._contents, self.has_output = contents, False
        replace_earlier_runs(self)
        self._still = StillOutput(name=lasting_name(self), _dom_classes=["slem-hidden"])

    def lay_out(self, *children: widgets.Widget) -> None:
        style = html("slem-hidden", text=stylesheet("shared", "touch", "exercises"))
        self.children = (*children, self._still, style)
        self._contents.workbook.listen(self.draw)
        self._contents.announce()

    def draw(self) -> None:
        """Show what the workbook holds."""
        raise NotImplementedError

    def keep_still(self, words: str, content: str, work: HandIn) -> None:
        shown = render("exercises.still", self._still.name, content)
        self._still.keep({"text/plain": words, "text/html": shown}, carrying(work))

    def retire(self) -> StandIn:
        self._take_down()
        return StandIn(self)

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            self._take_down()
        super().close()

    def _take_down(self) -> None:
        self._contents.workbook.ignore(self.draw)
        for child in self.children:
            close_tree(child)

    @property
    def model_id(self) -> str:
        # As for a View: a user's box may still hold a closed card.
        return self._model_id if self.comm is None else self.comm.comm_id

    def _ipython_display_(self) -> None:
        if self.comm is None:
            display({"text/plain": "This has been closed. Run all cells again."}, raw=True)
            return
        live: dict[str, Any] = self._repr_mimebundle_() | {"text/plain": ""}
        display(live, raw=True)
        if not in_voila():  # Voilà saves nothing
            self._still.display()
            self.has_output = True
            self._contents.announce()
