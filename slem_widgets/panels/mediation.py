"""The Mediation tab."""

from functools import partial

import ipywidgets as widgets
import pandas as pd

from slem.errors import SlemError
from slem_widgets.present.markup import as_html, render
from slem_widgets.present.mediation import Splits, describe_splits, no_mediator, splits_of
from slem_widgets.present.wording import refusal_once
from slem_widgets.state.errors import explain
from slem_widgets.view import View, html, set_class


class MediationPanel(View):
    """Total, direct and indirect effects. The chosen row's paths are lit on the graph.

    `table` is the frame on screen, or None. A moderator's frame comes under it.
    """

    STYLES = ("answer",)
    table: pd.DataFrame | None = None
    _message = ""  # what stands in place of a table
    _lit: frozenset[tuple[str, str]] = frozenset()

    def build(self) -> None:
        self._text = html()
        self.route_buttons = widgets.ToggleButtons(description="Light on the graph")
        self.on_input(self.route_buttons, lambda _: self._paint())
        self.add_class("slem-mediation")
        self.show(self._text, self.route_buttons)
        self.route_buttons.add_class("slem-hidden")
        self.watch("snapshot stale asked adjusted moderator truth", self._refresh)
        self.watch("said", self._paint)

    def let_go(self) -> None:
        self._light(frozenset())
        self.table = None

    def _refresh(self) -> None:
        self._outdate()
        if self.state.stale:
            return
        analysis = self.state.analysis()
        try:
            question = analysis.question
            if not analysis.document.has_mediator:
                raise SlemError(no_mediator(question))
        except SlemError as nothing_to_split:
            self._say(str(nothing_to_split))
            return
        work = partial(splits_of, analysis)
        self.compute("table", work, self._show, fail=lambda error: self._say(explain(error)))

    def _outdate(self) -> None:
        self.cancel()
        self.add_class("slem-stale")
        self.table, self._message = None, ""
        self._light(frozenset())

    def _say(self, message: str) -> None:
        self.table, self._message = None, message
        self._paint()
        self.route_buttons.add_class("slem-hidden")
        self.remove_class("slem-stale")

    def _show(self, splits: Splits) -> None:
        self._splits, table = splits, splits.average
        self.table, self._message = table, ""
        routes = tuple(row for row in table.index if table.attrs["arrows"].get(row))
        if routes != self.route_buttons.options:
            self.route_buttons.options = routes
            self.route_buttons.value = (
                "indirect" if "indirect" in routes else next(iter(routes), None)
            )
        set_class(self.route_buttons, "slem-hidden", not routes)
        self._paint()
        self.remove_class("slem-stale")

    def _paint(self) -> None:
        if self.table is not None:
            route = self.route_buttons.value
            self._text.value = as_html(describe_splits(self._splits, self.state.said, route))
            arrows = self.table.attrs["arrows"].get(route, ()) if self.active else ()
            self._light(frozenset(map(tuple, arrows)))
        elif self._message:
            self._text.value = render("parts.note", refusal_once(self._message, self.state.said))

    def _light(self, arrows: frozenset[tuple[str, str]]) -> None:
        """Light arrows, or put out our own. What another view has lit is left alone."""
        ours, self._lit = self._lit, arrows
        if arrows or (ours and self.state.highlight == ours):
            self.state.highlight = arrows

    def _pause_or_resume(self) -> None:
        super()._pause_or_resume()
        self._paint()
