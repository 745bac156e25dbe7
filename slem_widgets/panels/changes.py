"""The single changes that would move the answer most: found unasked, marked, and tried."""

from typing import Any, NamedTuple

import ipywidgets as widgets

from slem.graph.changes import Change
from slem.inference.estimate import Estimate
from slem_widgets.panels.clickable import Clickable
from slem_widgets.present.change_marks import small_picture
from slem_widgets.present.markup import fragment, render
from slem_widgets.present.rivals import Changes
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.errors import explain
from slem_widgets.state.rivals import try_change
from slem_widgets.view import View, box, html, plain, set_class


class _Trial(NamedTuple):
    change: Change
    before: Estimate
    after: Document

    def lasts(self, now: Document) -> bool:
        """Whether undo would take just this change back, and the two answers compare."""
        return now.same_drawing(self.after) and now.same_question(self.after)


class ChangesSection(View):
    """The list comes at once. Each fit is then a job of its own, so other work can come between."""

    STYLES = ("rivals",)

    def build(self) -> None:
        self.news, self.list = Clickable(), Clickable()
        self._frame = plain(widgets.VBox)([self.list])
        self._trial: _Trial | None = None
        for part in (self.news, self.list):
            self.on_request(part, self._carry_out)
        title = html(text=render("parts.heading", "What if the DAG is wrong?"))
        self.add_class("slem-rivals")
        self._say("Looking…")
        self.show(box("slem-title", title), self.news, self._frame)
        self.watch("stale estimate refusal asked", self._update)
        self.watch("dag stale estimate refusal", self._draw_trial)
        self.observe(lambda _: self._follow_tab(), "active")

    def let_go(self) -> None:
        self._trial, self.state.doubts = None, ()

    def _follow_tab(self) -> None:
        """A closed tab leaves no marks on the graph."""
        self.state.doubts = ()
        self.redraw(self._update)

    def _update(self) -> None:
        state = self.state
        self.cancel()
        state.doubts, state.doubt = (), None
        waiting = state.estimating and state.data is not None
        set_class(self._frame, "slem-stale", waiting)
        if state.estimate is not None and not waiting:
            self._search(state.analysis(), fits=0)
        elif not waiting:
            self._say("Once there is an answer, this finds the changes that would move it most.")

    def _search(self, analysis: Analysis, fits: int) -> None:
        def work() -> tuple[Changes, str]:
            found = Changes.of(analysis, fits)
            picture = small_picture(analysis.document, [row.change for row in found.rows])
            return found, render("rivals.changes", found, analysis.effect(), picture)

        def show(result: tuple[Changes, str]) -> None:
            found, self.list.value = result
            self.state.doubts = tuple(row.change for row in found.rows)
            if not found.complete:
                self._search(analysis, fits + 1)

        dim = None if fits else self._frame
        self.compute("search", work, show, Priority.IDLE, fail=self._fail, dim=dim)

    def _fail(self, error: Exception) -> None:
        self.state.doubts = ()
        self._say(explain(error))

    def _say(self, text: str) -> None:
        self.list.value = render("parts.note", text)

    def _carry_out(self, request: dict[str, Any]) -> None:
        state, number = self.state, int(request["key"] or 0)
        change = dict(enumerate(state.doubts, 1)).get(number)
        if request["action"] == "point":
            state.doubt = change
        elif request["action"] == "try" and change:
            before = state.estimate
            try_change(state, number)
            self._trial = _Trial(change, before, state.document)
            self._draw_trial()
        elif request["action"] == "undo" and self._trial:
            state.undo()

    def _draw_trial(self) -> None:
        state, text = self.state, ""
        if self._trial and not self._trial.lasts(state.document):
            self._trial = None
        if self._trial:
            after = False if state.refusal else state.estimate
            text = fragment("rivals.tried", self._trial.change, self._trial.before, after)
        self.news.value = render("rivals.news", text)
