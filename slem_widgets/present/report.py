"""The report: one HTML file that needs no script, no network and no other file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from importlib.metadata import version

from markupsafe import Markup

from slem.errors import SlemError
from slem.formats.write_dagitty import to_dagitty
from slem.graph.dag import latents
from slem.inference.estimate import Estimate
from slem_widgets.present import answer, assumptions, mediation, models, what_if
from slem_widgets.present.charts import svg
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.charts.distribution import Distribution
from slem_widgets.present.charts.effect import effect_chart
from slem_widgets.present.charts.moderation import KINDS, moderation_chart
from slem_widgets.present.charts.overlap import overlap_chart
from slem_widgets.present.comparisons import compared, tracks_for
from slem_widgets.present.diagram import dag_svg
from slem_widgets.present.for_readers import ForReaders, without_extremes
from slem_widgets.present.markup import Row, Table, Term, fragment, render, stylesheet
from slem_widgets.present.rows_used import rows_used
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import unless_refused


def report_html(analysis: Analysis, script: str) -> str:
    return render("report.page", Report(ForReaders.of(analysis), script))


@dataclass(frozen=True)
class Report:
    """Works out each part when the template asks for it."""

    analysis: Analysis
    script: str

    @property
    def style(self) -> Markup:
        return Markup(stylesheet("shared", "report"))

    @property
    def made(self) -> tuple[date, str]:
        return date.today(), version("slem-widgets")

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

    def sentence(self) -> str:
        return answer.sentence(self.analysis)

    def rows(self) -> str:
        return rows_used(self.analysis.effect())

    def arms(self) -> Table | None:
        """Paper has no pop-ups, so the reason for a refused arm is written out."""

        def written_out(cell: object) -> object:
            explained = isinstance(cell, Term) and cell.explanation
            return (str(cell), fragment("parts.small", explained)) if explained else cell

        table = answer.arms_table(self.analysis) if self.estimate is not None else None
        if table is None:
            return None
        rows = [replace(row, cells=list(map(written_out, row.cells))) for row in table.rows]
        return replace(table, rows=rows)

    def comparisons(self) -> Table:
        """Each with its method and its adjustment, or the reason that it has no number."""
        display, rows = self.analysis.question.display, []
        others = compared(self.analysis, self.estimate)
        tracks = tracks_for([other.numbers for other in others], display.null)
        for other, track in zip(others, tracks, strict=True):
            value, low, high = other.numbers
            how = fragment("report.how", other.found, isinstance(other.found, SlemError))
            cells = [(other.label, how), display.number(value), display.interval(low, high), track]
            rows.append(Row(cells, f"slem-row-{other.kind}"))
        return Table("slem-table slem-compared", ["", "Estimate", "95% interval", ""], rows)

    def split(self) -> str | None:
        if self.estimate is None or not self.analysis.document.has_mediator:
            return None
        return self.or_reason(
            lambda: mediation.describe_split(
                self.analysis.question, mediation.split_effect(self.analysis), self.said
            )
        )

    def simulated(self) -> tuple[str, Table]:
        return what_if.interventions_in_words(self.analysis), what_if.changes_table(self.analysis)

    # Pictures

    def diagram(self) -> Markup:
        return dag_svg(self.analysis)

    def plots(self) -> list[str]:
        """A plot that slem refuses gives the reason, unless that stands at the top."""
        analysis, figures = self.analysis, []
        # The first has the observed means, so it is worth drawing also with no estimate.
        charts: list[Callable[[], Chart]] = [lambda: without_extremes(effect_chart(analysis))]
        if self.estimate is not None:
            charts.append(partial(overlap_chart, analysis))
            if analysis.document.moderator:
                charts += [partial(self._moderation, kind) for kind in KINDS]
        for draw in charts:
            try:
                figures.append(self._figure(draw()))
            except SlemError as refusal:
                if str(refusal) not in self.said:
                    figures.append(fragment("parts.note", f"A plot is left out. {refusal}"))
        return list(dict.fromkeys(figures))

    def distribution(self) -> str:
        analysis, outcome = self.analysis, str(self.analysis.document.outcome)
        chart = Distribution(analysis.learner, outcome).chart(analysis.what_if, analysis.truth)
        return self._figure(chart)

    def _moderation(self, kind: str) -> Chart:
        return without_extremes(moderation_chart(self.analysis, kind))

    def _figure(self, chart: Chart) -> str:
        chart = chart.without(self.said)
        return fragment("report.figure", chart.title, svg.chart_svg(chart), svg.caption(chart))

    # Assumptions and checks

    @property
    def hidden(self) -> list[str]:
        return sorted(latents(self.analysis.document.dag))

    @property
    def incomplete(self) -> list[str]:
        return list(self.analysis.gaps.counts)

    @cached_property
    def dag_test(self) -> assumptions.DagTest:
        document = self.analysis.document
        adjustment = Adjustment.of(document, self.analysis.gaps) if document.asked else None
        return assumptions.DagTest(self.analysis.learner.test_dag(), adjustment)

    def sensitivity(self) -> tuple[str, Table]:
        found = self.analysis.sensitivity()
        return found.sentence(), assumptions.benchmarks_table(found)

    # The appendix

    def arrows(self) -> Table:
        return models.paths_table(self.analysis.arrows, self.analysis.document, self.said)

    def models(self) -> Table:
        return models.models_table(self.analysis.learner)

    def dagitty(self) -> str:
        return to_dagitty(self.analysis.document.marked_dag())
