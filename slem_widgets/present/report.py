"""The report: one HTML file that needs no script, no network and no other file."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from importlib.metadata import version
from typing import Any

import pandas as pd
from markupsafe import Markup

from slem.data.censored_time import CensoredTime
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.formats.write_dagitty import to_dagitty
from slem.graph.dag import latents
from slem.graph.stated_moderators import Moderated, stated_moderators
from slem.inference.estimate import Estimate
from slem_widgets.present import (
    answer,
    benefits,
    mediation,
    models,
    what_if,
)
from slem_widgets.present.comparisons import compared, tracks_for
from slem_widgets.present.conditional_effects import moderator_for
from slem_widgets.present.design import design_in_full
from slem_widgets.present.for_readers import ForReaders, written_out
from slem_widgets.present.markup import Row, Table, fragment, render, stylesheet
from slem_widgets.present.report_checks import Checks
from slem_widgets.present.report_figures import Figures
from slem_widgets.present.rows_used import rows_used
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import explain, unless_refused


def report_html(analysis: Analysis, script: str) -> str:
    return render("report.page", Report(ForReaders.of(analysis), script))


@dataclass(frozen=True)
class Report:
    """Works out each part when the template asks for it."""

    analysis: Analysis
    script: str

    @property
    def style(self) -> Markup:
        return Markup(stylesheet("shared", "benefits", "report"))

    @property
    def made(self) -> tuple[date, str]:
        return date.today(), version("slem-widgets")

    @property
    def figures(self) -> Figures:
        return Figures(self.analysis, self.said)

    @cached_property
    def checks(self) -> Checks:
        return Checks(self.analysis, self.by_adjustment)

    def or_reason(self, caller: Callable[[], str]) -> str:
        """A part that slem refuses to work out gives the reason, and the rest carries on."""
        try:
            return caller()
        except SlemError as refusal:
            reason = "See the reason at the top." if str(refusal) in self.said else refusal
            return fragment("parts.prompt", f"Not available. {reason}")

    # The answer

    @cached_property
    def estimate(self) -> Estimate | None:
        """None if there is no question, or slem refuses it."""
        return unless_refused(self.analysis.effect)

    @cached_property
    def said(self) -> tuple[str, ...]:
        """What the top of the report says, and the parts below it leave out."""
        try:
            return self.analysis.effect().notes
        except SlemError as refusal:
            return (str(refusal),)

    @property
    def by_adjustment(self) -> bool:
        """Whether there is an estimate of the kind that curves and most checks are about."""
        estimate = self.estimate
        return estimate is not None and not estimate.assumed and self.analysis.by_adjustment

    def sentence(self) -> str:
        return answer.sentence(self.analysis)

    def rows(self) -> str:
        return rows_used(self.analysis.effect())

    @property
    def rows_counted(self) -> int:
        return int((self.analysis.snapshot.every_row.weights > 0).sum())

    def design(self) -> str:
        return design_in_full(self.analysis)

    def arms(self) -> Table | None:
        table = answer.arms_table(self.analysis) if self.estimate is not None else None
        return table and written_out(table)

    def comparisons(self) -> Table:
        """Each with its method and its adjustment, or the reason that it has no number."""
        display, rows = self.analysis.question.display, []
        others = compared(self.analysis, self.estimate)
        tracks = tracks_for([other.numbers for other in others], display.null)
        for other, track in zip(others, tracks, strict=True):
            value, low, high = other.numbers
            refusal = explain(other.found) if isinstance(other.found, SlemError) else ""
            how = fragment("report.how", other.found, refusal)
            cells = [(other.label, how), display.number(value), display.interval(low, high), track]
            rows.append(Row(cells, f"slem-row-{other.kind}"))
        return Table("slem-table slem-compared", ["", "Estimate", "95% interval", ""], rows)

    @cached_property
    def benefits(self) -> tuple[str, Table] | None:
        ranking = self._table("heterogeneity")
        if ranking is None or ranking.empty:
            return None
        return benefits.finding(ranking), benefits.benefits_table(self.analysis)

    @property
    def moderated(self) -> bool:
        by = self.analysis.document.moderator
        given = by and self.analysis.given(but=by)
        return bool(by) and self._table("moderation", by, kind="among", given=given) is not None

    @property
    def mediated(self) -> bool:
        has_one = self.by_adjustment and self.analysis.document.has_mediator
        return has_one and self._table("mediation") is not None

    @property
    def mediated_by(self) -> str | None:
        by = moderator_for(self.analysis.document)
        return by if by and self._table("mediation", by) is not None else None

    def split(self) -> str:
        return mediation.describe_mediation(self.analysis, self.said)

    def _table(self, method: str, by: str | None = None, **more: Any) -> pd.DataFrame | None:
        if not self.by_adjustment:
            return None
        return unless_refused(lambda: self.analysis.table(method, by, **more))

    # The interventions

    @property
    def settings(self) -> str:
        return what_if.interventions_in_words(self.analysis)

    def simulated(self) -> Table:
        return what_if.changes_table(self.analysis)

    @cached_property
    def estimated_change(self) -> Estimate | None:
        analysis = self.analysis
        if not what_if.estimable(analysis.document, analysis.what_if):
            return None
        return unless_refused(analysis.what_if_effect)

    # What is assumed

    @property
    def hidden(self) -> list[str]:
        return sorted(latents(self.analysis.document.dag))

    @property
    def stated(self) -> list[Moderated]:
        return stated_moderators(self.analysis.document.dag)

    @property
    def incomplete(self) -> list[str]:
        return list(self.analysis.gaps.counts)

    @property
    def censored(self) -> list[Variable]:
        return [variable for variable in self.analysis.variables.values() if variable.event]

    @property
    def lost_early(self) -> bool:
        """Whether the outcome is a time, and some row left follow-up before the horizon."""
        outcome = self.analysis.question.outcome
        if not isinstance(outcome, CensoredTime):
            return False
        times, events = outcome.follow_up(self.analysis.learner.data_)
        return bool(((events == 0) & (times < outcome.horizon)).any())

    # The appendix

    def arrows(self) -> Table:
        return models.paths_table(self.analysis.arrows, self.analysis.document, self.said)

    def models(self) -> Table:
        return models.models_table(self.analysis.learner)

    def dagitty(self) -> str:
        return to_dagitty(self.analysis.document.marked_dag())
