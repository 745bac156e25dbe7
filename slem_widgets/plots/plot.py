"""What the plots share: the frame around the figure, and keeping it honest while work runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.plots.choices import LevelChoices
from slem_widgets.plots.figure import ChartFigure
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.charts.svg import caption
from slem_widgets.present.markup import as_html, render
from slem_widgets.present.wording import unsaid
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.explorer_state import explain
from slem_widgets.view import View, html, set_class


class Plot(View):
    """A title, a bqplot `figure` with its `marks` by name, a key and a note.

    `chart` is what is on screen. A subclass says what it shows in `_inputs`, and starts the work
    in `_work_out`, which runs only when those or the fit have changed.
    """

    STYLES = ("plots",)
    TITLE: ClassVar[str]
    PENS: ClassVar[tuple[str, ...]]
    chart: Chart
    _base: Chart  # the chart without what follows the sliders
    _outdated: bool

    def _start(self, watched: str, levels: tuple[str, ...], *controls: widgets.Widget) -> None:
        """`levels` names the parts of the question that this plot has its own lists for."""
        self._choices = LevelChoices(self, self._refresh, *levels)
        self._drawing = ChartFigure(self.PENS)
        self.figure, self.marks = self._drawing.figure, self._drawing.marks
        self._title, self._caption = html("slem-plot-title"), html("slem-plot-caption")
        self._picture = widgets.VBox([self.figure, self._caption]).add_class("slem-picture")
        self._shown: tuple[Any, ...] = ()
        self.add_class("slem-plot")
        self._say("")
        self.show(self._title, self._picture, *controls, self._choices)
        self.watch(f"snapshot stale asked truth said {watched}", self._refresh)

    def let_go(self) -> None:
        self._shown = ()

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        """Raises SlemError if there is nothing to plot."""
        raise NotImplementedError

    def _work_out(self, analysis: Analysis) -> None:
        raise NotImplementedError

    def _overlaid(self, chart: Chart) -> Chart:
        """Add what follows the sliders."""
        return chart

    def _refresh(self) -> None:
        before, self._shown = self._shown, ()
        if self.state.stale:
            self._outdate()
            if not self._base.layers:
                self._say("Waiting for the models…")
            return
        analysis = self._choices.analysis()
        try:
            self._shown = (analysis.snapshot, *self._inputs(analysis))
        except SlemError as nothing_to_plot:
            self.cancel()
            self._say(str(nothing_to_plot))
            return
        if self._shown != before:
            self._work_out(analysis)
        elif not self._outdated:
            self._paint()

    def _outdate(self) -> None:
        """Fade what is on screen until new numbers come."""
        self.cancel()
        self._outdated = True
        self.add_class("slem-stale")

    def _compute_chart(self, work: Callable[[], Chart]) -> None:
        self._outdate()
        self.compute("chart", work, self._show, fail=self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._say(explain(error))
        if not isinstance(error, SlemError):
            raise error

    def _say(self, note: str) -> None:
        self._show(Chart(self.TITLE, note=note))

    def _show(self, chart: Chart) -> None:
        self._base, self._outdated = chart, False
        self._paint()
        self.remove_class("slem-stale")

    def _paint(self) -> None:
        chart, note = self._base, unsaid(self._base.note, self.state.said)
        if chart.layers:
            chart = replace(self._overlaid(chart), note=note)
        elif note:  # an empty frame keeps its only words
            chart = replace(chart, note=note)
        self.chart = chart
        self._drawing.draw(chart)
        self._title.value = render("chart.title", chart.title)
        self._caption.value = as_html(caption(chart))
        set_class(self._picture, "slem-empty", not chart.layers)
