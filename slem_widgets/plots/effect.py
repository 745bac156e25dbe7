"""The outcome against do(treatment), beside the relation that is merely observed."""

from dataclasses import replace
from typing import Any

import numpy as np

import slem
from slem.data.variables import Variable
from slem_widgets.plots.chart import Axis, Chart, Layer, boxes, skyline
from slem_widgets.plots.choices import LevelChoices
from slem_widgets.plots.curves import (
    beside,
    blank_curve,
    curve_layers,
    histogram_edges,
    set_position,
)
from slem_widgets.plots.pens import pens
from slem_widgets.plots.plot import Plot
from slem_widgets.plots.query import Query, refusal_note, sentences
from slem_widgets.snapshot import Reading

_OBSERVED_BINS = 10
_TAIL_POINTS = 4
_DATA_STRIP = 0.2  # the room under the curves for where the data lie, as a share of their range


class EffectPlot(Plot):
    """The mean outcome if everybody were given each value of the treatment."""

    TITLE = "Doing against seeing"
    PENS = pens(
        *("data", "band", "observed", "observed points", "tails", "estimate", "estimate points"),
        *("truth", "truth points", "marker"),
    )

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self._choices = LevelChoices(self, self._refresh, contrast=False)
        self._start("reading", self._choices)

    def _question(self) -> Query:
        return Query.of(self.state, **self._choices.chosen())

    def _answer(self, query: Query) -> None:
        self._compute_chart(lambda: effect_chart(query, band=False), lambda: effect_chart(query))

    def _overlaid(self, chart: Chart) -> Chart:
        assert isinstance(self._asked, Query)
        return with_marker(chart, self._asked, self.state.reading)


def effect_chart(query: Query, band: bool = True) -> Chart:
    treatment = query.variable(query.treatment)
    question = (query.treatment, query.outcome)
    held = {"level": query.level, "given": query.given}
    try:
        curve = query.table("response_curve", band=band, **held)
    except slem.NotIdentifiedError as refusal:
        curve = blank_curve(treatment, refusal_note(query.learner, refusal))
    truth = query.ask_truth(
        lambda world: world.response_curve(*question, values=list(curve["value"]), **held)
    )
    layers = curve_layers(treatment, curve, "if set (do)", truth)
    x, y = _observed_means(query)
    layers["observed points"] = Layer(beside(treatment, x, -1), y, "as observed")
    if treatment.discrete:
        across = Axis.of_levels(treatment)
    else:
        across = Axis.spanning(treatment.name, [treatment.low, treatment.high])
        layers["observed"] = Layer(x, y)
    if "estimate" in layers:
        layers["tails"] = _tails(query, curve["value"].min(), curve["value"].max())
    up = Axis.spanning(query.outcome_label, *(layer.y for layer in layers.values()))
    strip = _DATA_STRIP * (up.high - up.low)
    floor = max(up.low, 0) if query.variable(query.outcome).discrete else up.low
    up = replace(up, low=up.low - strip, floor=floor)
    layers["data"] = _where_data_lie(query, up.low, 0.8 * strip)
    title = f"{query.outcome} if {query.treatment} were set"
    return Chart(title, across, up, layers, sentences(query.given_note, curve.attrs.get("note")))


def with_marker(chart: Chart, query: Query, reading: Reading) -> Chart:
    """Ring the place where the treatment's control stands."""
    value = reading.interventions.get(query.treatment)
    treatment = query.variable(query.treatment)
    x = set_position(treatment, value)
    unreadable = (
        query.outcome in reading.interventions or query.outcome in reading.simulation.refused
    )
    if x is None or unreadable:
        return chart
    y = reading.simulation.mean(query.outcome, level=query.level)
    across, up = _holding(chart.x, x), _holding(chart.y, y)
    layers = {**chart.layers, "marker": Layer([x], [y], "your setting")}
    return replace(chart, x=across, y=up, layers=layers)


def _holding(axis: Axis, value: float) -> Axis:
    if axis.low <= value <= axis.high or not np.isfinite(value):
        return axis
    room = 0.06 * (max(axis.high, value) - min(axis.low, value))
    return replace(axis, low=min(axis.low, value - room), high=max(axis.high, value + room))


def _tails(query: Query, first: float, last: float) -> Layer:
    """The slider reaches past the bulk of the data. There the curve is thin and has no band."""
    treatment = query.variable(query.treatment)
    x = np.r_[
        np.linspace(treatment.low, first, _TAIL_POINTS),
        np.linspace(last, treatment.high, _TAIL_POINTS),
    ]
    values, order = np.unique(x, return_inverse=True)
    curve = query.learner.response_curve(
        query.treatment,
        query.outcome,
        values=values.tolist(),
        level=query.level,
        given=query.given,
        replicates=0,
    )
    y = curve["estimate"].to_numpy(float)[order]
    return Layer(np.insert(x, _TAIL_POINTS, np.nan), np.insert(y, _TAIL_POINTS, np.nan))


def _observed_means(query: Query) -> tuple[np.ndarray, np.ndarray]:
    """The mean outcome at each level of the treatment, or in each tenth of its values."""
    x, y = query.column(query.treatment), query.observed_outcome()
    complete = np.isfinite(x) & np.isfinite(y)
    x, y = x[complete], y[complete]
    groups = x
    if not query.variable(query.treatment).discrete and len(np.unique(x)) > _OBSERVED_BINS:
        bins = int(np.clip(len(x) // 20, 3, _OBSERVED_BINS))
        groups = np.searchsorted(np.quantile(x, np.linspace(0, 1, bins + 1)[1:-1]), x)
    _, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return np.bincount(group, x) / counts, np.bincount(group, y) / counts


def _where_data_lie(query: Query, base: float, height: float) -> Layer:
    treatment: Variable = query.variable(query.treatment)
    values = query.column(query.treatment)
    values = values[np.isfinite(values)]
    if treatment.discrete:
        counts = np.bincount(values.astype(int), minlength=len(treatment.levels))
        tops = base + height * counts / counts.max()
        return boxes(np.arange(len(counts)), base, tops, 0.5, "where data lie")
    counts, edges = np.histogram(
        values, histogram_edges(treatment, treatment.low, treatment.high, 30)
    )
    return skyline(edges, height * counts / counts.max(), "where data lie", base)
