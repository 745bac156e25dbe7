"""What the plots share: the frame around the figure, and keeping it honest while work runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.plots.courier import Courier
from slem_widgets.plots.figure import ChartFigure
from slem_widgets.present.charts.chart import Chart, as_preview
from slem_widgets.present.charts.svg import key
from slem_widgets.present.charts.track import Track
from slem_widgets.present.markup import as_html, render
from slem_widgets.present.wording import refusal_once
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import explain, unless_refused
from slem_widgets.state.observable import same
from slem_widgets.state.sampling import MANY_ROWS
from slem_widgets.state.snapshot import Slide, WhatIf
from slem_widgets.view import View, box, html, set_class


class Plot(View):
    """A title, a bqplot `figure` with its `marks` by name, a key and a note.

    `chart` is what is on screen. A subclass says what it shows in `_inputs`, and starts the work
    in `_work_out`, which runs only when those or the fit have changed.
    """

    STYLES = ("plots",)
    TITLE: ClassVar[str]
    PENS: ClassVar[tuple[str, ...]]
    PREVIEWS: ClassVar[bool] = True  # not for a check of the data, which a sample could pass
    chart: Chart
    _base: Chart  # the chart without what follows the sliders
    _outdated: bool
    _covered = False
    _put_off = False  # it lay behind another during a drag, so `chart` is drawn when it comes up
    _previewing = False  # the latest work is on a sample
    _previewed = False  # and so was that which is on screen

    def _start(self, watched: str, *controls: widgets.Widget) -> None:
        """`controls` stand beside the label of the horizontal axis."""
        self._drawing = ChartFigure(self.PENS)
        self.figure, self.marks = self._drawing.figure, self._drawing.marks
        self._title, self._caption = html("slem-plot-title"), html("slem-plot-caption")
        self._side, self._foot = html("slem-plot-side"), html()
        self._courier = Courier(self.marks.values())
        frame = box("slem-plot-frame", self.figure, self._courier)
        foot = box("slem-plot-foot", self._foot, *controls)
        self._picture = box("slem-picture", self._side, frame, foot, self._caption)
        self._shown: tuple[Any, ...] = ()
        self.add_class("slem-plot")
        self._say("")
        self.show(self._title, self._picture)
        self.watch(f"snapshot stale preview asked truth said rested {watched}", self._refresh)
        # The eye is on the marks, so they set off for the browser before any text is written.
        self.watch("reading", self._follow_hand, first=True)
        self.watch("slide", self._follow_slide, first=True)
        self.watch("estimate refusal", self._refine)
        self.watch("interventions", self._note_hand, first=True)
        self.watch("slide", self._courier.deliver)
        self.watch("rested", self._rest)

    def set_covered(self, covered: bool) -> None:
        """A plot that lies behind another follows a slider only when that rests."""
        was_covered, self._covered = self._covered, covered
        if was_covered and not covered:
            if self._put_off:
                self._put_off = False
                self.redraw(self._paint)
            self.redraw(self._refresh)

    def let_go(self) -> None:
        self._shown = ()

    @property
    def _settings(self) -> WhatIf | Slide:
        """The latest news of the controls."""
        return self.state.slide or self.state.reading

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        """Raises SlemError if there is nothing to plot."""
        raise NotImplementedError

    def _under(self, analysis: Analysis) -> Any:
        """What it needs of the controls. A change there is worked out with no fading."""

    def _work_out(self, analysis: Analysis) -> None:
        raise NotImplementedError

    def _overlaid(self, chart: Chart) -> Chart:
        """Add what follows the sliders."""
        return chart

    def _track(self) -> Track | None:
        """What the marks were read off during the last drag."""

    def _rest(self) -> None:
        self._courier.confirm()
        if track := self._track():
            self.compute("track", track.prepare, lambda _: None, Priority.IDLE)

    def _follow_slide(self) -> None:
        if self.state.slide:  # its end is a rest, which has a redraw of its own
            with self._courier.collecting():
                self._follow_hand()

    def _note_hand(self) -> None:
        self._put_off = self._covered and self.in_gesture

    def _follow_hand(self) -> None:
        if not self._covered:
            self._refresh()

    def _refresh(self) -> None:
        before, self._shown = self._shown, ()
        state = self.state
        if state.waiting or (state.stale and not self.PREVIEWS):
            self._outdate()
            if not self._base.layers:
                self._say("Waiting for the models…")
            return
        analysis = state.on_screen(preview=self.PREVIEWS)
        try:
            inputs = analysis.snapshot, *self._inputs(analysis)
        except SlemError as nothing_to_plot:
            self.cancel()
            self._previewing = False
            self._say(str(nothing_to_plot))
            return
        if (inputs,) != before[:1]:
            self._outdate()
        settled = not (self._outdated or self._previewed)
        if self._put_off and settled and len(state.data) > MANY_ROWS:
            self.cancel()  # its work would slow the rest of the drag, so that waits too
            self._shown = (inputs,)
            return
        if not (self._outdated or state.estimating):  # a preview stays live until it is replaced
            analysis = state.on_screen()
        self._shown = inputs, self._under(analysis), analysis.snapshot
        if not same(self._shown, before):
            self._previewing = analysis.snapshot.stands_for > 0
            self._work_out(analysis)
        elif not self._outdated:
            self._paint()

    def _outdate(self) -> None:
        """Fade what is on screen until new numbers come."""
        self.cancel()
        self._outdated = True
        self.add_class("slem-stale")

    def _compute(self, work: Callable[[], Any], publish: Callable[[Any], None]) -> None:
        self.compute("chart", work, publish, fail=self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._say(explain(error))
        if not isinstance(error, SlemError):
            raise error

    def _say(self, note: str) -> None:
        self._show(Chart(self.TITLE, notes=(note,)))

    def _show(self, chart: Chart) -> None:
        self._base, self._outdated, self._previewed = chart, False, self._previewing
        self._paint()
        self.remove_class("slem-stale")
        self._refine()

    def _refine(self) -> None:
        """Go on from a sample to all the rows, once the answer has."""
        if self._previewed and not (self.state.stale or self.state.estimating):
            self._refresh()

    def _paint(self) -> None:
        overlaid = partial(self._overlaid, self._base) if self._base.layers else lambda: self._base
        # A control may be set to a level that the sample lacks.
        chart = (
            as_preview(unless_refused(overlaid) or self._base) if self._previewed else overlaid()
        )
        self.chart = chart.without(self.state.said)
        if not self.chart.layers and not self.chart.notes:  # an empty frame must say something
            self.chart = replace(chart, notes=(refusal_once(chart.note, self.state.said),))
        if not self._put_off:
            self._draw_chart(self.chart.legible())

    def _draw_chart(self, drawn: Chart) -> None:
        self._drawing.draw(drawn)
        self._title.value, self._foot.value = as_html(drawn.title), as_html(drawn.x.label)
        self._side.value = render("chart.side", drawn.y)
        self._caption.value = render("chart.brief_caption", key(drawn), drawn)
        set_class(self._picture, "slem-named", bool(drawn.x.levels))
        set_class(self._picture, "slem-empty", not drawn.layers)
