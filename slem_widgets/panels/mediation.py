"""How much of the effect runs through the variables between treatment and outcome."""

from dataclasses import replace
from typing import Any

import ipywidgets as widgets
import networkx as nx
import numpy as np
import pandas as pd
from traitlets import observe

from slem import SlemError
from slem.wording import format_number
from slem_widgets import style
from slem_widgets.plots.chart import Axis
from slem_widgets.plots.choices import LevelChoices
from slem_widgets.plots.plot import CSS
from slem_widgets.plots.query import Query, sentences
from slem_widgets.state import explain
from slem_widgets.style import escape
from slem_widgets.view import View, set_class
from slem_widgets.worker import Priority

_BAR_WIDTH = 180


class MediationPanel(View):
    """Total, direct and indirect effects. The chosen row's paths are lit on the graph.

    `table` is the frame on screen, or None.
    """

    def __init__(self, source: Any, *, active: bool = True) -> None:
        self._lit: frozenset[tuple[str, str]] = frozenset()
        self.table: pd.DataFrame | None = None
        super().__init__(source, active=active, css=CSS)
        self._text = widgets.HTML()
        self._waiting = ""
        self.route_buttons = widgets.ToggleButtons(description="Light on the graph")
        self._choices = LevelChoices(self, self._refresh)
        self.on_input(self.route_buttons, lambda _: self._paint())
        self.add_class("slem-mediation")
        self.show(self._choices, self._text, self.route_buttons)
        self._say("")
        self.watch("snapshot stale treatment outcome truth", self._refresh)

    def close(self) -> None:
        if self._lit and not self.state.closed:
            self._light(frozenset())
        self.table = None
        super().close()

    def _refresh(self) -> None:
        self._outdate()
        if self.state.stale:
            return
        try:
            query = replace(Query.of(self.state, **self._choices.chosen()), given={})
            require_mediator(query)
        except SlemError as nothing_to_split:
            self._say(str(nothing_to_split))
            return

        def show_quick(table: pd.DataFrame) -> None:
            self._show(table, "Working out the intervals…")
            self.compute(
                "band", lambda: mediation_table(query), self._show, Priority.BAND, fail=no_band
            )

        def no_band(error: Exception) -> None:
            self._waiting = f"No intervals: {explain(error)}"
            self._paint()

        self.compute(
            "table",
            lambda: mediation_table(query, intervals=False),
            show_quick,
            fail=lambda error: self._say(explain(error)),
        )

    def _outdate(self) -> None:
        self.cancel()
        self.add_class("slem-stale")
        if self.table is not None:
            self._text.value = mediation_html(self.table.assign(ci_low=np.nan, ci_high=np.nan))
            self.table = None
        self._light(frozenset())

    def _say(self, message: str) -> None:
        self.table = None
        self._text.value = f'<div class="slem-note">{escape(message)}</div>'
        self.route_buttons.add_class("slem-hidden")
        self.remove_class("slem-stale")

    def _show(self, table: pd.DataFrame, waiting: str = "") -> None:
        self.table, self._waiting = table, waiting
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
            self._text.value = mediation_html(self.table, route, self._waiting)
            arrows = self.table.attrs["arrows"].get(route, ()) if self.active else ()
            self._light(frozenset(map(tuple, arrows)))

    def _light(self, arrows: frozenset[tuple[str, str]]) -> None:
        """Light arrows, or put out our own. What another view has lit is left alone."""
        ours, self._lit = self._lit, arrows
        if arrows or (ours and self.state.highlight == ours):
            with self.state.in_background():
                self.state.highlight = arrows

    @observe("active")
    def _light_only_while_seen(self, _: Any) -> None:
        if self.table is not None:
            with self.state.guard():
                self._paint()


def require_mediator(query: Query) -> None:
    dag = query.learner.dag
    if not nx.descendants(dag, query.treatment) & nx.ancestors(dag, query.outcome):
        raise SlemError(
            f"No variable lies between {query.treatment} and {query.outcome}. To split the effect, "
            f"draw arrows from {query.treatment} to a mediator, and from there to {query.outcome}."
        )


def mediation_table(query: Query, intervals: bool = True) -> pd.DataFrame:
    """`learner.mediation`, with a column `truth` when that is known."""
    question, asked = (query.treatment, query.outcome), {"level": query.level, **query.contrast}
    table = query.table("mediation", band=intervals, **asked)
    truth = query.ask_truth(lambda world: world.mediation(*question, **asked))
    return table if truth is None else table.assign(truth=truth["estimate"])


def mediation_html(table: pd.DataFrame, lit: str | None = None, waiting: str = "") -> str:
    numbers = table.reindex(columns=["estimate", "ci_low", "ci_high", "truth"]).astype(float)
    axis = Axis.spanning("", numbers.to_numpy(), [0])
    with_truth = "truth" in table
    heads = ["Effect", "Estimate", "95% interval", *["Truth ◆"] * with_truth, "", ""]
    rows = ["<tr>" + "".join(f"<th>{head}</th>" for head in heads) + "</tr>"]
    for (route, estimate, low, high, truth), note in zip(
        numbers.itertuples(), table["note"].fillna(""), strict=True
    ):
        interval = f"{_number(low)} to {_number(high)}" if np.isfinite(low) else ""
        texts = [
            route,
            _number(estimate) or "not identified",
            interval,
            *[_number(truth)] * with_truth,
        ]
        cells = [*map(escape, texts), _interval_bar(axis, estimate, low, high, truth), escape(note)]
        row = "".join(f"<td>{cell}</td>" for cell in cells)
        rows.append(f'<tr class="{"slem-lit" if route == lit else ""}">{row}</tr>')
    title = f"Effects of {table.attrs['contrast']}".replace("of average slope per", "per", 1)
    note = sentences(table.attrs.get("note"), waiting)
    return (
        f"<b>{escape(title)}</b><table>{''.join(rows)}</table>"
        f'<div class="slem-note">{escape(note)}</div>'
    )


def _number(value: float) -> str:
    return format_number(value) if np.isfinite(value) else ""


def _interval_bar(axis: Axis, *values: float) -> str:
    zero, estimate, low, high, truth = (
        round((value - axis.low) / (axis.high - axis.low) * _BAR_WIDTH, 1) for value in (0, *values)
    )
    blue = style.INTERVENED
    shapes = [
        (zero, f'<path d="M{zero} 0v18" stroke="{style.GREY}"/>'),
        (low, f'<path d="M{low} 9H{high}" stroke="{blue}" stroke-width="2"/>'),
        (estimate, f'<circle cx="{estimate}" cy="9" r="4" fill="{blue}"/>'),
        (truth, f'<path d="M{truth} 2l4 7l-4 7l-4 -7z" fill="{style.TRUTH}"/>'),
    ]
    drawn = "".join(shape for at, shape in shapes if np.isfinite(at))
    return (
        f'<svg width="{_BAR_WIDTH}" height="18" style="display:block" aria-hidden="true">'
        f"{drawn}</svg>"
    )
