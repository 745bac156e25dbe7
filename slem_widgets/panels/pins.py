"""Pinned drawings: compared in full in the Assumptions tab, and in a line under the graph."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import networkx as nx

from slem_widgets.panels.clickable import Clickable
from slem_widgets.present.markup import render
from slem_widgets.present.rivals import pinned_answer, pins_table
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.errors import explain
from slem_widgets.state.rivals import pin, pinned_as
from slem_widgets.view import View, box, html, plain, set_class


class PinsSection(View):
    """Undo leaves pins alone, so the last one to be taken off is kept here to be put back."""

    STYLES = ("rivals",)

    def build(self) -> None:
        self.button, self.news, self.table = plain(widgets.Button)(), Clickable(), Clickable()
        self._frame = plain(widgets.VBox)([self.table])
        self._unpinned: dict[str, nx.DiGraph] = {}
        self.on_click(self.button, partial(pin, self.state))
        for part in (self.news, self.table):
            self.on_request(part, self._carry_out)
        title = html(text=render("parts.heading", "Compare with another drawing"))
        self.add_class("slem-rivals")
        self.show(box("slem-title", title, self.button), self.news, self._frame)
        self.watch("dag pins", self._draw_controls)
        self.watch("snapshot stale asked adjusted pins", self._update)

    def _carry_out(self, request: dict[str, Any]) -> None:
        state, name = self.state, request["key"]
        if request["action"] == "restore" and name in state.pins:
            state.change(dag=state.pins[name])
        elif request["action"] == "unpin" and name in (pins := state.pins):
            self._unpinned = {name: pins.pop(name)}
            state.change(pins=pins)
        elif request["action"] == "undo":
            state.change(pins=self._unpinned | state.pins)

    def _draw_controls(self) -> None:
        name = pinned_as(self.state)
        self.button.description = "Pin this drawing" if name is None else "Pinned"
        self.button.disabled = name is not None
        gone = self._unpinned.keys() - self.state.pins.keys()
        self.news.value = render("rivals.news", "".join(f"Unpinned {name}." for name in gone))

    def _update(self) -> None:
        state = self.state
        self.cancel()
        waiting = bool(state.pins and state.asked) and state.stale and state.data is not None
        set_class(self._frame, "slem-stale", waiting)
        if not state.pins:
            how = "Pin it, then edit the graph or try a change, to see the two side by side."
            self.table.value = render("parts.note", how)
        elif state.asked and not state.stale:
            analysis, publish = state.analysis(), partial(setattr, self.table, "value")

            def work() -> str:
                label, ticked = analysis.question.display.label, analysis.document.adjusted
                table = pins_table(analysis, buttons=True)
                return render("rivals.pins", table, label, ticked is not None)

            self.compute("pins", work, publish, Priority.IDLE, fail=self._fail, dim=self._frame)
        elif not waiting:
            self._list("Once there are data and a question, their answers are compared here.")

    def _fail(self, error: Exception) -> None:
        self._list(explain(error))

    def _list(self, reason: str) -> None:
        self.table.value = render("rivals.pins_alone", list(self.state.pins), reason)


class PinLine(View):
    """The latest pin that differs from the drawing. Without pins, it takes no room."""

    STYLES = ("rivals",)

    def build(self) -> None:
        self.line = Clickable()
        self.on_request(self.line, lambda request: self._restore(request["key"]))
        self.add_class("slem-rivals").add_class("slem-pin-line")
        self.show(self.line)
        self.watch("snapshot stale asked pins", self._update)

    def _restore(self, name: str) -> None:
        if name in self.state.pins:
            self.state.change(dag=self.state.pins[name])

    def _update(self) -> None:
        state, own = self.state, pinned_as(self.state)
        self.cancel()
        set_class(self, "slem-hidden", not state.pins)
        if not (others := [name for name in state.pins if name != own]):
            self._show(own, None)
            return
        self._show(others[-1], "")
        if state.asked and not state.stale:
            work = partial(pinned_answer, state.analysis(), others[-1])
            self.compute("answer", work, partial(self._show, others[-1]), Priority.IDLE)

    def _show(self, name: str | None, answer: Any) -> None:
        self.line.value = "" if name is None else render("rivals.beside_graph", name, answer)
