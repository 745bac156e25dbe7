"""Whether treated and untreated rows are alike enough to be compared."""

from dataclasses import replace
from typing import Any

import numpy as np

from slem import SlemError
from slem.graph.dag import latents
from slem_widgets.plots.chart import Axis, Chart, Layer, skyline
from slem_widgets.plots.choices import LevelChoices
from slem_widgets.plots.pens import pens
from slem_widgets.plots.plot import Plot
from slem_widgets.plots.query import Query

_EDGES = np.linspace(0, 1, 26)
_MOST_POINTS = 600


class OverlapPlot(Plot):
    """Each group's chance of being treated, or a continuous treatment against its prediction."""

    TITLE = "Overlap"
    PENS = pens("data", "outline", "cloud")

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self._choices = LevelChoices(self, self._refresh)
        self._start("adjusted", self._choices)

    def _question(self) -> tuple[Query, frozenset[str] | None]:
        query = Query.of(self.state, **self._choices.chosen())
        return replace(query, given={}, truth=None), self.state.adjusted

    def _answer(self, question: tuple[Query, frozenset[str] | None]) -> None:
        self._compute_chart(lambda: overlap_chart(*question))


def overlap_chart(query: Query, adjusted: frozenset[str] | None) -> Chart:
    treatment = query.variable(query.treatment)
    if not treatment.discrete:
        return _spread_chart(query)
    estimate = query.learner.effect(
        query.treatment, query.outcome, level=query.level, adjust=adjusted, **query.contrast
    )
    if estimate.overlap is None:
        raise SlemError(
            "Nothing is adjusted for, so every row has the same chance of treatment and there "
            "is no overlap to check."
        )
    treated = estimate.overlap["treated"].to_numpy(bool)
    chance = estimate.overlap["propensity"].to_numpy(float)
    level = treatment.levels[1] if query.treated is None else query.treated
    layers = {}
    for pen, rows, value in [("data", ~treated, treatment.levels[0]), ("outline", treated, level)]:
        shares = np.histogram(chance[rows], _EDGES)[0] / max(rows.sum(), 1)
        layers[pen] = skyline(_EDGES, shares, f"{treatment.label(value)} ({rows.sum():,} rows)")
    top = 1.08 * max(float(np.max(layer.y)) for layer in layers.values())
    note = (
        "Poor overlap: some rows have almost no counterpart in the other group."
        if estimate.poor_overlap
        else "The groups can be compared where both have rows."
    )
    return Chart(
        f"Overlap between the groups of {treatment.name}",
        Axis(f"Estimated chance of {treatment.label(level)}", 0, 1),
        Axis("Share of group", 0, top, percent=True),
        layers,
        note,
    )


def _spread_chart(query: Query) -> Chart:
    """A continuous treatment can be studied only as far as it varies apart from its causes."""
    name, learner = query.treatment, query.learner
    if not set(learner.dag.predecessors(name)) - latents(learner.dag):
        raise SlemError(f"{name} has no measured cause in the DAG, so overlap does not arise.")
    rows = learner.data_.sample(min(len(learner.data_), _MOST_POINTS), random_state=0)
    predicted = np.asarray(learner.predict(rows, name), dtype=float)
    observed = query.variable(name).read(rows)
    return Chart(
        f"How freely {name} varies, given its causes",
        Axis.spanning("Predicted from its causes", predicted),
        Axis.spanning(name, observed),
        {"cloud": Layer(predicted, observed, "one row")},
        "A narrow cloud means poor overlap: similar rows all got much the same value.",
    )
