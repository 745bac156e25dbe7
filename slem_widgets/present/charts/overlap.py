"""Whether treated and untreated rows are alike enough to be compared."""

import numpy as np

from slem.errors import SlemError
from slem.graph.dag import latents
from slem_widgets.present.anonymity import pooled_counts
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import grouped, ribbon, skyline
from slem_widgets.present.what_if import named
from slem_widgets.state.analysis import Analysis

_EDGES = np.linspace(0, 1, 26)
_COLUMNS = ["propensity", "weight"]
_MOST_ROWS = 5000


def overlap_chart(analysis: Analysis) -> Chart:
    treatment = analysis.question.treatment
    if detour := analysis.document.detour:
        raise SlemError(f"Nothing to show, as {detour} does not compare the arms directly.")
    if not treatment.discrete:
        return _spread_chart(analysis)
    estimate = analysis.effect(scale="difference")  # a baseline's ratio has no chances behind it
    if (predictions := estimate.predictions) is None and estimate.adjusted_for:
        raise SlemError("This regression has no model of who is treated. Balance has one.")
    if predictions is None:
        raise SlemError(
            "Nothing is adjusted for, so every row has the same chance of treatment and there "
            "is no overlap to check."
        )
    control, level = analysis.question.contrast.labels
    layers = {}
    for pen, arm, label in [("data", "control", control), ("outline", "treated", level)]:
        chance, weights = predictions.loc[predictions[arm].to_numpy(), _COLUMNS].to_numpy().T
        shares = pooled_counts(chance, _EDGES, weights / weights.sum())
        layers[pen] = skyline(_EDGES, shares, f"{label} ({len(chance):,} rows)")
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
        (note,),
    )


def _spread_chart(analysis: Analysis) -> Chart:
    """A continuous treatment can be studied only as far as it varies apart from its causes."""
    treatment, learner = analysis.question.treatment, analysis.learner
    name = treatment.name
    if not set(learner.dag.predecessors(name)) - latents(learner.dag):
        raise SlemError(f"{name} has no measured cause in the DAG, so overlap does not arise.")
    rows = analysis.snapshot.few_of(learner.table_.weights > 0, _MOST_ROWS).data
    predicted = np.asarray(learner.predict(rows, name), dtype=float)
    groups = grouped(predicted, treatment.read(rows))
    x, middle, spread = groups["x"].mean(), groups["y"].mean(), 2 * groups["y"].std()
    band = ribbon(x, middle - spread, middle + spread, "± 2 SD")
    return Chart(
        f"How freely {name} varies, given its causes",
        Axis.spanning("Predicted from its causes", x),
        Axis.spanning(named(treatment), band.y),
        {"band": band, "estimate": Layer(x, middle, "mean")},
        ("A narrow band means poor overlap: similar rows all got much the same value.",),
    )
