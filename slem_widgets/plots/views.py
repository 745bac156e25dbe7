"""The four plots: what each depends on, and which chart it asks for."""

from functools import partial
from typing import Any

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.plots.plot import Plot
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.charts.distribution import Distribution
from slem_widgets.present.charts.effect import effect_chart, with_marker
from slem_widgets.present.charts.moderation import KINDS, moderation_chart, moderator_of
from slem_widgets.present.charts.overlap import overlap_chart
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.analysis import Analysis
from slem_widgets.view import set_class

_CURVE = ("band", "estimate", "estimate points", "truth", "truth points")


class EffectPlot(Plot):
    """The mean outcome if everybody were given each value of the treatment."""

    TITLE = "Doing against seeing"
    PENS = (*_CURVE, "data", "observed", "observed points", "tails", "marker")

    def build(self) -> None:
        self._start("reading", ("level",))

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        self._question = analysis.question
        return self._question, analysis.given(), analysis.truth

    def _work_out(self, analysis: Analysis) -> None:
        self._compute_chart(partial(effect_chart, analysis))

    def _overlaid(self, chart: Chart) -> Chart:
        return with_marker(chart, self._question, self.state.reading)


class ModerationPlot(Plot):
    """`kind="among"` compares people who have each value; `kind="set"` intervenes on it."""

    TITLE = "How the effect varies"
    PENS = (*_CURVE, "zero", "average")

    def __init__(self, source: Any, *, kind: str = "among", active: bool = True) -> None:
        if kind not in KINDS:
            raise SlemError(f"kind must be 'among' or 'set', not {kind!r}.")
        self._first_kind = kind
        super().__init__(source, active=active)

    def build(self) -> None:
        self.kind_list = widgets.Dropdown(
            options=[(words, name) for name, words in KINDS.items()],
            value=self._first_kind,
            description="Effect",
        ).add_class("slem-choice")
        self.on_input(self.kind_list, lambda _: self._refresh())
        self._start("moderator interventions", ("level", "treated"), self.kind_list)

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        for control in (self.kind_list, self._choices):
            set_class(control, "slem-hidden", self.state.moderator is None)
        question, by = analysis.question, moderator_of(analysis)
        return question, by, analysis.given(but=by), self.kind_list.value, analysis.truth

    def _work_out(self, analysis: Analysis) -> None:
        self._compute_chart(partial(moderation_chart, analysis, self.kind_list.value))


class DistributionPlot(Plot):
    """The outcome's distribution, as observed and under the interventions. It follows a drag."""

    TITLE = "The outcome, observed and intervened on"
    PENS = ("data", "outline", "truth", "truth points")
    _observed: Distribution | None = None

    def build(self) -> None:
        self._start("reading outcome", ())

    def let_go(self) -> None:
        super().let_go()
        self._observed = None

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        if self.state.outcome is None:
            raise SlemError("Choose an outcome.")
        return self.state.outcome, self.state.reading, analysis.truth

    def _work_out(self, analysis: Analysis) -> None:
        known, outcome, what_if = self._observed, self.state.outcome, self.state.reading
        if known is None or (known.learner, known.outcome) != (analysis.learner, outcome):
            known = self._observed = Distribution(analysis.learner, outcome)
        self.cancel()
        self._show(known.chart(what_if))
        if analysis.truth is not None:
            # The world's many rows are too slow to follow the hand, so they wait for it to rest.
            work = partial(known.chart, what_if, analysis.truth)
            self.compute("truth", work, self._show, Priority.SIMULATION)


class OverlapPlot(Plot):
    """Each group's chance of being treated, or a continuous treatment against its prediction."""

    TITLE = "Overlap"
    PENS = ("data", "outline", "cloud")

    def build(self) -> None:
        self._start("adjusted", ("level", "treated"))

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        return analysis.question, analysis.document.adjusted

    def _work_out(self, analysis: Analysis) -> None:
        self._compute_chart(partial(overlap_chart, analysis))
