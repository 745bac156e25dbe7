"""The tabs Who benefits and Balance, each a table beside a plot."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from traitlets import Unicode, dlink

from slem.errors import SlemError
from slem_widgets.plots.plot import Plot
from slem_widgets.plots.views import ModerationPlot
from slem_widgets.present.balance import balance_chart, balance_notes, balance_table
from slem_widgets.present.benefits import benefits_table, finding
from slem_widgets.present.markup import render
from slem_widgets.present.wording import refusal_once
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import explain
from slem_widgets.view import View, set_class


class _Findings(Scripted):
    """HTML whose rows can be chosen. Marking the `chosen` one leaves the focus where it is."""

    _esm = module(Path(__file__).with_suffix(".js"))
    value = Unicode().tag(sync=True)
    chosen = Unicode(None, allow_none=True).tag(sync=True)


class _TableBesidePlot(View):
    """If the question is refused, the reason stands alone."""

    STYLES = ("answer", "benefits")
    WATCHED: ClassVar[str] = "snapshot stale asked said"

    def _start(self, plot: Plot) -> None:
        self.findings, self.plot = _Findings().add_class("slem-findings"), self.own(plot.embed())
        dlink((self, "active"), (plot, "active"))
        self.add_class("slem-beside")
        self.show(self.findings)
        self.watch(self.WATCHED, self._refresh)

    def _text(self, analysis: Analysis, said: tuple[str, ...]) -> str:
        raise NotImplementedError

    def _refresh(self) -> None:
        self.cancel()
        set_class(self.findings, "slem-stale", self.state.stale)
        if not self.findings.value:
            self.findings.value = render("parts.note", "Working it out…")
        if not self.state.stale:
            work = partial(self._text, self.state.analysis(), self.state.said)
            self.compute("table", work, self._show, fail=self._refuse, dim=self.findings)

    def _show(self, text: str) -> None:
        self.findings.value = text
        self.show(self.findings, self.plot)

    def _refuse(self, error: Exception) -> None:
        self.findings.value = render("parts.note", refusal_once(explain(error), self.state.said))
        self.show(self.findings)
        if not isinstance(error, SlemError):
            raise error


class BenefitsPanel(_TableBesidePlot):
    """The possible moderators, ranked. Choosing one makes it the question's, and plots it."""

    def build(self) -> None:
        self._start(ModerationPlot(self.state, active=self.active))
        self.on_request(self.findings, self._choose)
        self.watch("moderator", self._mark)

    def _text(self, analysis: Analysis, said: tuple[str, ...]) -> str:
        ranking, shown = analysis.table("heterogeneity"), benefits_table(analysis, choosable=True)
        notes = [note for note in ranking.attrs["notes"] if note not in said]
        parts = analysis.question, finding(ranking), shown, ranking.attrs["left_out"], notes
        return render("benefits.ranking", *parts)

    def _choose(self, request: dict[str, Any]) -> None:
        if request["name"] in self.state.dag:  # a faded row may have outlived its variable
            self.state.choose("moderator", request["name"])

    def _mark(self) -> None:
        self.findings.chosen = self.state.moderator


class BalancePlot(Plot):
    """A Love plot: each covariate's imbalance, before and after weighting."""

    TITLE = "Balance"
    PENS = ("zero", "setting", "observed points", "estimate points")

    def build(self) -> None:
        self.add_class("slem-love")
        self._start("adjusted")

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        return analysis.question, analysis.document.adjusted

    def _work_out(self, analysis: Analysis) -> None:
        self._compute(partial(balance_chart, analysis), self._show)


class BalancePanel(_TableBesidePlot):
    """How alike weighting makes the arms, in what is adjusted for."""

    WATCHED = "snapshot stale asked said adjusted"

    def build(self) -> None:
        self._start(BalancePlot(self.state, active=self.active))

    def _text(self, analysis: Analysis, said: tuple[str, ...]) -> str:
        notes = [note for note in analysis.table("balance").attrs["notes"] if note not in said]
        shown = balance_table(analysis)
        return render("benefits.balance", shown, [*balance_notes(analysis), *notes])
