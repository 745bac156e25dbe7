"""The tabs Who benefits and Balance, each a table beside a plot."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from traitlets import dlink

from slem.errors import SlemError
from slem_widgets.panels.clickable import Clickable
from slem_widgets.plots.plot import Plot
from slem_widgets.plots.views import ModerationPlot
from slem_widgets.present.balance import balance_chart, balance_notes, balance_table
from slem_widgets.present.benefits import choosable_table, finding
from slem_widgets.present.markup import render
from slem_widgets.present.wording import refusal_once
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import explain
from slem_widgets.view import View, box


class _TableBesidePlot(View):
    """If the question is refused, the reason stands alone."""

    STYLES = ("answer", "benefits")
    _found: Any = None
    _message = "Working it out…"

    def _start(self, plot: Plot, watched: str = "") -> None:
        self.text, self.plot = Clickable(), self.own(plot.embed())
        self._findings = box("slem-findings", self.text)
        dlink((self, "active"), (plot, "active"))
        self.add_class("slem-beside")
        self.watch(f"snapshot stale asked {watched}", self._refresh)
        self.watch("said moderator", self._paint)

    def let_go(self) -> None:
        self._found = None

    def _find(self, analysis: Analysis) -> Any:
        """The slow part."""
        raise NotImplementedError

    def _describe(self, found: Any) -> str:
        raise NotImplementedError

    def _refresh(self) -> None:
        self.cancel()
        self._findings.add_class("slem-stale")
        if not self.state.stale:
            work = partial(self._find, self.state.analysis())
            self.compute("table", work, self._show, fail=self._refuse)

    def _show(self, found: Any) -> None:
        self._found = found
        self._paint()
        self._findings.remove_class("slem-stale")

    def _refuse(self, error: Exception) -> None:
        self._message = explain(error)
        self._show(None)
        if not isinstance(error, SlemError):
            raise error

    def _paint(self) -> None:
        if self._found is None:
            self.text.value = render("parts.note", refusal_once(self._message, self.state.said))
            self.show(self._findings)
        else:
            self.text.value = self._describe(self._found)
            self.show(self._findings, self.plot)

    def _unsaid(self, notes: Iterable[str]) -> list[str]:
        return [note for note in notes if note not in self.state.said]


class BenefitsPanel(_TableBesidePlot):
    """The possible moderators, ranked. Choosing one makes it the question's, and plots it."""

    def build(self) -> None:
        self._start(ModerationPlot(self.state, active=self.active))
        self.on_request(self.text, self._choose)

    def _find(self, analysis: Analysis) -> Any:
        return analysis, analysis.table("heterogeneity")

    def _describe(self, found: Any) -> str:
        analysis, ranking = found
        shown = choosable_table(analysis, ranking, self.state.moderator)
        left_out, notes = ranking.attrs["left_out"], self._unsaid(ranking.attrs["notes"])
        return render(
            "benefits.ranking", analysis.question, finding(ranking), shown, left_out, notes
        )

    def _choose(self, request: dict[str, Any]) -> None:
        # A faded row may have outlived its variable.
        if request["action"] == "choose" and request["key"] in self.state.dag:
            self.state.choose("moderator", request["key"])


class BalancePlot(Plot):
    """A Love plot: each covariate's imbalance, before and after weighting."""

    TITLE = "Balance"
    PENS = ("zero", "setting", "observed points", "estimate points")
    PREVIEWS = False

    def build(self) -> None:
        self.add_class("slem-love")
        self._start("adjusted")

    def _inputs(self, analysis: Analysis) -> tuple[Any, ...]:
        return analysis.question, analysis.document.adjusted

    def _work_out(self, analysis: Analysis) -> None:
        self._compute(partial(balance_chart, analysis), self._show)


class BalancePanel(_TableBesidePlot):
    """How alike weighting makes the arms, in what is adjusted for."""

    def build(self) -> None:
        self._start(BalancePlot(self.state, active=self.active), "adjusted")

    def _find(self, analysis: Analysis) -> Any:
        notes = analysis.table("balance").attrs["notes"]
        return balance_table(analysis), [*balance_notes(analysis), *notes]

    def _describe(self, found: Any) -> str:
        shown, notes = found
        return render("benefits.balance", shown, self._unsaid(notes))
