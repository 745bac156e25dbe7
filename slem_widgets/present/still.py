"""A widget as words and plain images, which a notebook keeps and any viewer can show."""

from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from slem.drawing.svg import to_svg
from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem_widgets.present import wording
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.charts.distribution import Distribution
from slem_widgets.present.charts.effect import effect_chart
from slem_widgets.present.charts.moderation import moderation_chart
from slem_widgets.present.charts.overlap import overlap_chart
from slem_widgets.present.design import design_in_full
from slem_widgets.present.diagram import dag_svg
from slem_widgets.present.for_readers import ForReaders, without_extremes, written_out
from slem_widgets.present.markup import Table, fragment, render
from slem_widgets.present.poster import as_png, poster
from slem_widgets.present.rivals import pins_table
from slem_widgets.present.what_if import changes_table, interventions_in_words
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import explain, unless_refused
from slem_widgets.state.explorer_state import ExplorerState, Phase

PARTS = GRAPH, ANSWER, EFFECT, MODERATION, WHAT_IF = (
    "graph",
    "answer",
    "effect plot",
    "moderation plot",
    "what if",
)
OVERLAP = "overlap"  # only where a bench shows it


@dataclass(frozen=True)
class Still:
    """`described` says what the picture shows, to a reader who cannot see it."""

    sentence: str
    notes: tuple[str, ...] = ()
    graph: str = ""
    described: str = ""
    charts: tuple[Chart, ...] = ()
    pins: Table | None = None
    what_if: str = ""
    png: bytes = b""

    def bundle(self, name: str) -> dict[str, Any]:
        """As an output. Images go in `img` tags, which an untrusted notebook still shows."""
        picture = address(poster(self.graph, self.charts)) if self.graph or self.charts else ""
        forms = {
            "text/plain": self.sentence,
            "text/html": render("still.output", self, name, picture),
        }
        return forms | ({"image/png": b64encode(self.png).decode()} if self.png else {})


def sentence(state: ExplorerState, parts: Collection[str] = PARTS) -> str:
    """The answer if it is known. This waits for nothing."""
    if state.closed:
        return "A closed explorer."
    if ANSWER not in parts or not state.asked or state.phase is Phase.NO_DATA:
        sizes = {"variable": len(state.dag), "arrow": len(state.dag.edges)}
        counted = [f"{many} {wording.plural(thing, many)}" for thing, many in sizes.items()]
        return f"A causal diagram with {wording.listed(counted)}."
    if state.phase is Phase.FAILED:
        return f"No estimate. {state.error}".strip()
    if state.estimating:
        return f"The effect of {state.treatment} on {state.outcome} has not been worked out yet."
    return state.estimate.sentence() if state.refusal is None else explain(state.refusal)


def at_once(state: ExplorerState, parts: Collection[str]) -> Still:
    """What can be shown without any work: the sentence, and the drawing with no numbers."""
    still = Still(sentence(state, parts))
    if ANSWER in parts and state.estimate is not None:
        estimate = state.estimate
        notes = estimate.strength, *estimate.assumptions, *estimate.notes
        still = replace(still, notes=tuple(filter(None, notes)))
    if GRAPH in parts and state.dag:
        arrows = "; ".join(map(" → ".join, state.dag.edges)) or "none"
        graph = to_svg(state.document.marked_dag())
        still = replace(still, graph=graph, described=f"The DAG's arrows: {arrows}.")
    return still


def in_full(still: Still, analysis: Analysis, parts: Collection[str]) -> Still:
    """With the design, the arrows' numbers, the plots and the pinned drawings."""
    analysis = ForReaders.of(analysis, interventions={})
    if ANSWER in parts and (design := design_in_full(analysis)):
        still = replace(still, notes=(design, *still.notes))
    if ANSWER in parts and analysis.document.pins:
        still = replace(still, pins=unless_refused(lambda: written_out(pins_table(analysis))))
    charts = tuple(chart.without(still.notes) for chart in _charts(analysis, parts))
    described = wording.sentences(still.described, *(f"Plot: {chart.title}." for chart in charts))
    graph = still.graph and dag_svg(analysis)
    return with_image(replace(still, graph=graph, charts=charts, described=described))


def with_image(still: Still) -> Still:
    """With all of it as one PNG, for viewers and converters that take no HTML."""
    if not still.graph and not still.charts:
        return still
    whole = poster(still.graph, still.charts, still.sentence, still.notes)
    return replace(still, png=as_png(whole))


def what_if(analysis: Analysis, estimated: Estimate | None) -> Markup:
    """The interventions and what they do, simulated on every row, and `estimated` if asked for."""
    outcome, picture = analysis.document.outcome, ""
    if not analysis.document.interventions:
        return Markup()
    if outcome is not None and analysis.what_if.changes.get(outcome) is not None:
        chart = Distribution(analysis.learner, outcome).chart(analysis.what_if, analysis.truth)
        picture = address(poster("", [chart]))
    settings, cautions = interventions_in_words(analysis), analysis.what_if.simulation.extrapolated
    return fragment(
        "still.what_if", settings, changes_table(analysis), cautions, picture, estimated
    )


def _charts(analysis: Analysis, parts: Collection[str]) -> Iterator[Chart]:
    """A plot that the explorer is refused is left out."""
    if EFFECT in parts:
        with suppress(SlemError):
            yield without_extremes(effect_chart(analysis))
    if MODERATION in parts:
        with suppress(SlemError):
            yield without_extremes(moderation_chart(analysis, "among"))
    if OVERLAP in parts:
        with suppress(SlemError):
            yield overlap_chart(analysis)


def address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
