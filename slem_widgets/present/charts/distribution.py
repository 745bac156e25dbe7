"""The outcome's distribution, as observed and under the interventions."""

from typing import Any

import numpy as np

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem_widgets.present.anonymity import crowded, crowded_range, pooled_counts
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import boxes, histogram_edges, refusal_notes, skyline
from slem_widgets.present.charts.track import Given, Track
from slem_widgets.present.what_if import named
from slem_widgets.state.snapshot import Slide, WhatIf

_MOST_BINS = 40
_BULK = (0.005, 0.995)  # a few far-out rows must not squeeze the rest into one bar
_HEADROOM = 1.5


class Distribution:
    """Holds the observed side, so that a slider move works out only the intervened one.

    The axes leave room for a drag. They grow if the outcome still leaves them, and shrink again
    only once every control is off.
    """

    def __init__(self, learner: DAGLearner, outcome: str) -> None:
        self.learner, self.outcome = learner, outcome
        self._variable = learner.variables_[outcome]
        values, weights = learner.table_.column(outcome), learner.table_.weights
        self._values, self._weights = _counted(values, weights)
        self.track: Track | None = None
        self._start_axes()

    def chart(self, what_if: WhatIf, truth: Any = None) -> Chart:
        variable, simulation = self._variable, what_if.simulation
        name, gist, drawn = variable.name, "", {}
        notes: tuple[str, ...] = ()
        if not what_if.interventions:
            self._start_axes()
        elif name in simulation.refused:
            notes = refusal_notes(self.learner.dag, simulation.refused[name])
            gist = "Not identified"
        elif name in what_if.interventions:
            notes, gist = (f"{name} is itself intervened on, so it cannot respond.",), "Itself set"
        elif name not in simulation.affected:
            notes, gist = (f"No arrows lead from the intervention to {name}.",), "Unchanged"
        else:
            values = simulation.shares(name) if variable.discrete else what_if.draws(name)
            drawn = self._outline(values, simulation.weights)
        if (true_values := self._true_values(truth, what_if)) is not None:
            pen = "truth points" if variable.discrete else "truth"
            drawn[pen] = Layer(
                self._centres, self._shares(true_values, np.ones(len(true_values))), "truth"
            )
        return self._chart(drawn, notes, gist)

    def during(self, slide: Slide) -> Chart | None:
        """As read off the slider's track. None if the outcome has no simulation to show."""
        name = self.outcome

        def simulate(given: Given) -> np.ndarray:
            found = self.learner.simulate(slide.rows, given, [name])
            if name not in found.affected:
                return np.array([np.nan])
            return found.shares(name) if self._variable.discrete else found.draws(name)

        self.track = Track.along(slide.variable, slide.interventions, simulate, self.track)
        if np.isnan(values := self.track.at(slide.interventions)).all():
            return None
        return self._chart(self._outline(values, slide.rows.weights))

    def _chart(self, drawn: dict[str, Layer], notes: tuple[str, ...] = (), gist: str = "") -> Chart:
        layers = {"data": self._observed, **drawn}
        return Chart(f"Distribution of {self.outcome}", *self._axes(layers), layers, notes, gist)

    def _outline(self, values: np.ndarray, weights: np.ndarray) -> dict[str, Layer]:
        """From each level's share, or from each row's draw and weight."""
        if self._variable.discrete:
            return {"outline": boxes(self._centres, 0, values, 0.4, "simulated")}
        draws, weights = _counted(values, weights)
        if not draws.size:
            return {}
        self._reach(float(np.median(draws)))
        return {"outline": skyline(self._edges, self._shares(draws, weights), "simulated")}

    def _start_axes(self) -> None:
        if self._variable.discrete:
            self._use(np.arange(len(self._variable.levels) + 1) - 0.5)
            return
        low, high = np.clip(np.quantile(self._values, _BULK), *crowded_range(self._values))
        spare, floor = 0.2 * (high - low), 0 if self._values.min() >= 0 else -np.inf
        self._use(
            histogram_edges(self._variable, max(low - spare, floor), high + spare, _MOST_BINS)
        )

    def _reach(self, middle: float) -> None:
        low, high = self._edges[0], self._edges[-1]
        if not low <= middle <= high:
            half = (high - low) / 2
            low, high = (middle - half, high) if middle < low else (low, middle + half)
            self._use(histogram_edges(self._variable, low, high, _MOST_BINS))

    def _use(self, edges: np.ndarray) -> None:
        self._edges, self._centres = edges, (edges[1:] + edges[:-1]) / 2
        shares = self._shares(self._values, self._weights)
        self._top = _HEADROOM * shares.max()
        if self._variable.discrete:
            self._observed = boxes(self._centres, 0, shares, 0.72, "as observed")
        else:
            self._observed = skyline(edges, shares, "as observed")

    def _shares(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if not self._variable.discrete:
            return pooled_counts(values, self._edges, weights) / weights.sum()
        each = [weights[values == code] for code in range(len(self._variable.levels))]
        return np.array([level.sum() * crowded(level) for level in each]) / weights.sum()

    def _axes(self, layers: dict[str, Layer]) -> tuple[Axis, Axis]:
        label = "Share of population" if self.learner.table_.weighted else "Share of rows"
        if self._variable.discrete:
            return Axis.of_levels(self._variable), Axis(label, 0, 1.02, percent=True)
        tallest = max(np.nanmax(np.asarray(layer.y, dtype=float)) for layer in layers.values())
        if tallest > self._top:
            self._top = _HEADROOM * tallest
        across = Axis(named(self._variable), float(self._edges[0]), float(self._edges[-1]))
        # A bar's share depends on the bins' width, so numbers would only distract.
        return across, Axis(label, 0, self._top, numbered=False)

    def _true_values(self, truth: Any, what_if: WhatIf) -> np.ndarray | None:
        if truth is None:
            return None
        try:
            world = truth.simulate(what_if.interventions)
            return self._variable.read(world) if self._variable.name in world else None
        except SlemError:  # the DAG has a variable that the world lacks
            return None


def _counted(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = np.isfinite(values) & (weights > 0)
    return values[counts], weights[counts]
