"""The report: one HTML file that needs no script, no network and no other file."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from importlib.metadata import version

from markupsafe import Markup

from slem.errors import SlemError
from slem.formats.write_dagitty import to_dagitty
from slem.graph.dag import latents
from slem.graph.verdict import analyse_adjustment
from slem_widgets.present import answer, assumptions, graph, mediation, models, what_if
from slem_widgets.present.charts import moderation, svg
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.charts.distribution import Distribution
from slem_widgets.present.charts.overlap import overlap_chart
from slem_widgets.present.charts.what_if_curve import WhatIfCurve
from slem_widgets.present.markup import fragment, render, stylesheet
from slem_widgets.present.wording import unsaid
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.analysis import Analysis


def report_html(analysis: Analysis, script: str) -> str:
    document, estimate = analysis.document, analysis.estimate
    said = _said(analysis)
    facts = {
        "said": said,
        "date": date.today(),
        "version": version("slem-widgets"),
        "style": Markup(stylesheet("report")),
        "hidden": sorted(latents(document.dag)),
        "incomplete": list(analysis.gaps.counts),
        "verdict": estimate and analyse_adjustment(*Adjustment.of(document, analysis.gaps)),
        "figures": list(dict.fromkeys(_figures(analysis, said))) if document.asked else [],
        "script": script,
        "dagitty": to_dagitty(document.marked_dag()),
    }
    writers = answer, assumptions, graph, mediation, models, what_if
    return render("report.page", analysis, facts, _or_refusal, *writers)


def _or_refusal(caller: Callable[[], str]) -> str:
    """A part that slem refuses to work out gives the reason, and the rest carries on."""
    try:
        return caller()
    except SlemError as refusal:
        return fragment("report.paragraph", refusal, "slem-warning")


def _said(analysis: Analysis) -> tuple[str, ...]:
    """What the top of the report says, and the parts below it leave out."""
    try:
        return analysis.effect().notes
    except SlemError as refusal:
        return (str(refusal),)


def _figures(analysis: Analysis, said: tuple[str, ...]) -> Iterator[str]:
    outcome, by = str(analysis.document.outcome), analysis.document.moderator
    kinds = moderation.KINDS if by else ()
    charts: list[Callable[[], Chart]] = [
        lambda: WhatIfCurve(analysis).chart(analysis.what_if),
        lambda: Distribution(analysis.learner, outcome).chart(analysis.what_if, analysis.truth),
        *(partial(moderation.moderation_chart, analysis, kind) for kind in kinds),
        partial(overlap_chart, analysis),
    ]
    for draw in charts:
        try:
            chart = draw()
        except SlemError as refusal:
            note = unsaid(f"A plot is left out. {refusal}", said)
            yield fragment("report.paragraph", note, "slem-note")
        else:
            chart = chart.without(said)
            yield fragment("report.figure", chart.title, svg.chart_svg(chart), svg.caption(chart))
