"""The report's pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from slem.errors import SlemError
from slem_widgets.present.charts import svg
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.charts.distribution import Distribution
from slem_widgets.present.charts.effect import effect_chart
from slem_widgets.present.charts.moderation import KINDS, moderation_chart
from slem_widgets.present.charts.overlap import overlap_chart
from slem_widgets.present.diagram import dag_svg
from slem_widgets.present.for_readers import without_extremes
from slem_widgets.present.markup import fragment
from slem_widgets.state.analysis import Analysis


@dataclass(frozen=True)
class Figures:
    """`said` stands at the top of the report, so no caption repeats it."""

    analysis: Analysis
    said: tuple[str, ...]

    def diagram(self) -> Markup:
        return dag_svg(self.analysis)

    def plots(self, answered: bool) -> list[str]:
        """A plot that slem refuses gives the reason, unless that stands at the top."""
        analysis, figures = self.analysis, []
        # The first has the observed means, so it is worth drawing also with no estimate.
        charts: list[Callable[[], Chart]] = [lambda: without_extremes(effect_chart(analysis))]
        if answered and analysis.by_adjustment:
            charts.append(partial(overlap_chart, analysis))
            if analysis.document.moderator:
                charts += [partial(self._moderation, kind) for kind in KINDS]
        for draw in charts:
            try:
                figures.append(self.of(draw()))
            except SlemError as refusal:
                if str(refusal) not in self.said:
                    figures.append(fragment("parts.note", f"A plot is left out. {refusal}"))
        return list(dict.fromkeys(figures))

    def distribution(self) -> str:
        analysis, outcome = self.analysis, str(self.analysis.document.outcome)
        chart = Distribution(analysis.learner, outcome).chart(analysis.what_if, analysis.truth)
        return self.of(chart)

    def of(self, chart: Chart) -> str:
        chart = chart.without(self.said)
        return fragment("report.figure", chart.title, svg.chart_svg(chart), svg.caption(chart))

    def _moderation(self, kind: str) -> Chart:
        return without_extremes(moderation_chart(self.analysis, kind))
