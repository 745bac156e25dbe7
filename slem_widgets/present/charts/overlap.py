"""Whether treated and untreated rows are alike enough to be compared."""

import numpy as np

from slem.errors import SlemError
from slem.graph.dag import latents
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import skyline
from slem_widgets.state.analysis import Analysis

_EDGES = np.linspace(0, 1, 26)
_MOST_POINTS = 600


def overlap_chart(analysis: Analysis) -> Chart:
    treatment = analysis.question.treatment
    if not treatment.discrete:
        return _spread_chart(analysis)
    estimate = analysis.effect()
    if estimate.overlap is None:
        raise SlemError(
            "Nothing is adjusted for, so every row has the same chance of treatment and there "
            "is no overlap to check."
        )
    treated = estimate.overlap["treated"].to_numpy(bool)
    chance = estimate.overlap["propensity"].to_numpy(float)
    control, level = analysis.question.contrast.labels
    layers = {}
    for pen, rows, label in [("data", ~treated, control), ("outline", treated, level)]:
        shares = np.histogram(chance[rows], _EDGES)[0] / max(rows.sum(), 1)
        layers[pen] = skyline(_EDGES, shares, f"{label} ({rows.sum():,} rows)")
    top = 1.08 * max(float(np.max(layer.y)) for layer in layers.values())
    note = (
        "Where only one group has rows, there is nobody to compare with."
        if estimate.poor_overlap
        else "The groups can be compared where both have rows."
    )
    return Chart(
        f"Overlap between the groups of {treatment.name}",
        Axis(f"Estimated chance of {level}", 0, 1),
        Axis("Share of group", 0, top, percent=True),
        layers,
        note,
    )


def _spread_chart(analysis: Analysis) -> Chart:
    """A continuous treatment can be studied only as far as it varies apart from its causes."""
    name, learner = analysis.question.treatment.name, analysis.learner
    if not set(learner.dag.predecessors(name)) - latents(learner.dag):
        raise SlemError(f"{name} has no measured cause in the DAG, so overlap does not arise.")
    rows = learner.data_.sample(min(len(learner.data_), _MOST_POINTS), random_state=0)
    predicted = np.asarray(learner.predict(rows, name), dtype=float)
    observed = analysis.variables[name].read(rows)
    return Chart(
        f"How freely {name} varies, given its causes",
        Axis.spanning("Predicted from its causes", predicted),
        Axis.spanning(name, observed),
        {"cloud": Layer(predicted, observed, "one row")},
        "A narrow cloud means poor overlap: similar rows all got much the same value.",
    )
