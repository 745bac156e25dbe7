"""What the plots share: the frame around the figure, and keeping it honest while work runs."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import ipywidgets as widgets

from slem import SlemError
from slem_widgets.plots.canvas import Canvas
from slem_widgets.plots.chart import Chart, Pen
from slem_widgets.plots.query import sentences
from slem_widgets.plots.svg import key_html
from slem_widgets.state import explain
from slem_widgets.style import escape
from slem_widgets.view import View, set_class
from slem_widgets.worker import Priority

CSS = Path(__file__).with_name("plots.css")


class Plot(View):
    """A title, a bqplot `figure` with its `marks` by name, a key and a note.

    `chart` is what is on screen. A subclass says what is asked in `_question`, and starts the
    work in `_answer`, which runs only when the question has changed.
    """

    TITLE: ClassVar[str]
    PENS: ClassVar[dict[str, Pen]]
    chart: Chart
    _base: Chart  # the chart without what follows the sliders
    _outdated: bool

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active, css=CSS)
        self._canvas = Canvas(self.PENS)
        self.figure, self.marks = self._canvas.figure, self._canvas.marks
        self._title = widgets.HTML().add_class("slem-plot-title")
        self._caption = widgets.HTML().add_class("slem-plot-caption")
        self._picture = widgets.VBox([self.figure, self._caption]).add_class("slem-picture")
        self._asked: object = None
        self.add_class("slem-plot")
        self._say("")

    def close(self) -> None:
        super().close()
        self._asked = None

    def _question(self) -> Any:
        """All that the plot depends on. Raises SlemError if there is nothing to plot."""
        raise NotImplementedError

    def _answer(self, question: Any) -> None:
        raise NotImplementedError

    def _overlaid(self, chart: Chart) -> Chart:
        """Add what follows the sliders."""
        return chart

    def _start(self, watched: str, *controls: widgets.Widget) -> None:
        self.show(self._title, self._picture, *controls)
        self.watch(f"snapshot stale treatment outcome truth {watched}", self._refresh)

    def _refresh(self) -> None:
        if self.state.stale:
            self._asked = None
            self._outdate()
            if not self._base.layers:
                self._say("Waiting for the models…")
            return
        try:
            question = self._question()
        except SlemError as nothing_to_plot:
            self._asked = None
            self.cancel()
            self._say(str(nothing_to_plot))
            return
        if question != self._asked:
            self._asked = question
            self._answer(question)
        elif not self._outdated:
            self._paint()

    def _outdate(self) -> None:
        """Fade what is on screen, and take away its band, until new numbers come."""
        self.cancel()
        if not self._outdated:
            self._outdated = True
            self.add_class("slem-stale")
            layers = {name: self.chart.layers[name] for name in self.chart.layers if name != "band"}
            self.chart = replace(self.chart, layers=layers)
            self._canvas.draw(self.chart)

    def _compute_chart(
        self, quick: Callable[[], Chart], banded: Callable[[], Chart] | None = None
    ) -> None:
        """Show `quick()` when it is ready, and then the same chart with its band."""

        def show_quick(chart: Chart) -> None:
            def show_with(*remarks: str) -> None:
                self._show(replace(chart, note=sentences(chart.note, *remarks)))

            def keep_curve(error: Exception) -> None:
                show_with("No interval:", explain(error))

            if banded is None or "band" in chart.layers:
                self._show(chart)
            else:
                show_with("Working out the interval…")
                self.compute("band", banded, self._show, Priority.BAND, fail=keep_curve)

        self._outdate()
        self.compute("chart", quick, show_quick, fail=self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._say(explain(error))
        if not isinstance(error, SlemError):
            self.state.report(error)

    def _say(self, note: str) -> None:
        self._show(Chart(self.TITLE, note=note))

    def _show(self, chart: Chart) -> None:
        self._base, self._outdated = chart, False
        self._paint()
        self.remove_class("slem-stale")

    def _paint(self) -> None:
        self.chart = chart = self._overlaid(self._base) if self._base.layers else self._base
        self._canvas.draw(chart)
        self._title.value = f'<div title="{escape(chart.title)}">{escape(chart.title)}</div>'
        self._caption.value = (
            f'{key_html(chart, self.PENS)}<div class="slem-note">{escape(chart.note)}</div>'
        )
        set_class(self._picture, "slem-empty", not chart.layers)
