"""The outcome's distribution, as observed and under the interventions."""

import math
from typing import Any

import numpy as np

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem_widgets.present.charts.chart import Axis, Chart, Layer, round_step
from slem_widgets.present.charts.layers import boxes, histogram_edges, skyline
from slem_widgets.present.wording import refusal_note
from slem_widgets.state.snapshot import WhatIf

_BINS = 20
_MOST_BINS = 120
_SHOWN = (0.005, 0.995)  # a few far-out rows must not squeeze the rest into one bar


class Distribution:
    """Holds the observed side, so that a slider move works out only the intervened one."""

    def __init__(self, learner: DAGLearner, outcome: str) -> None:
        self.learner, self.outcome = learner, outcome
        self._variable = variable = learner.variables_[outcome]
        values = variable.read(learner.data_)
        values = values[np.isfinite(values)]
        if variable.discrete:
            self._axis = Axis.of_levels(variable)
            self._edges = np.arange(len(variable.levels) + 1) - 0.5
        else:
            low, high = np.quantile(values, _SHOWN)
            self._edges = histogram_edges(variable, low, high, _BINS)
            self._axis = Axis(outcome, float(self._edges[0]), float(self._edges[-1]))
        self._shares = _shares(values, self._edges)
        self._top = 0.0
        if variable.discrete:
            centres = self._edges[1:] - 0.5
            self._observed = boxes(centres, 0, self._shares, 0.72, "as observed")
        else:
            whole = self._edges_reaching(values.min(), values.max())
            self._observed = skyline(whole, _shares(values, whole), "as observed")

    def chart(self, what_if: WhatIf, truth: Any = None) -> Chart:
        variable, simulation = self._variable, what_if.simulation
        name, layers, across = variable.name, {"data": self._observed}, self._axis
        edges = self._edges
        note = ""
        if not what_if.interventions:
            note = "Switch on a variable's control to see what would change."
        elif name in simulation.refused:
            note = refusal_note(self.learner.dag, simulation.refused[name])
        elif name in what_if.interventions:
            note = f"{name} is itself intervened on. Switch its control off to see it respond."
        elif name not in simulation.affected:
            note = f"No arrows lead from the intervention to {name}, so it stays as observed."
        elif variable.discrete:
            shares = simulation.shares(name)
            layers["outline"] = boxes(edges[1:] - 0.5, 0, shares, 0.4, "if set (do)")
        else:
            draws = what_if.draws(name)
            if (draws := draws[np.isfinite(draws)]).size:
                edges = self._edges_reaching(*np.quantile(draws, (0.02, 0.98)))
                layers["outline"] = skyline(edges, _shares(draws, edges), "if set (do)")
        if (true_values := self._true_values(truth, what_if)) is not None:
            if variable.discrete:
                layers["truth points"] = Layer(
                    edges[1:] - 0.5, _shares(true_values, edges), "truth"
                )
            else:
                reach = np.r_[np.quantile(true_values, (0.02, 0.98)), edges[1], edges[-2]]
                edges = self._edges_reaching(reach.min(), reach.max())
                centres = (edges[1:] + edges[:-1]) / 2
                layers["truth"] = Layer(centres, _shares(true_values, edges), "truth")
        if not variable.discrete:
            across = Axis(name, float(edges[0]), float(edges[-1]))
        return Chart(f"Distribution of {name}", across, self._share_axis(layers), layers, note)

    def _edges_reaching(self, low: float, high: float) -> np.ndarray:
        """The observed bins, with more added five at a time so that the axis seldom moves."""
        first, last, width = self._edges[0], self._edges[-1], self._edges[1] - self._edges[0]
        before, after = (
            min(5 * math.ceil(max(beyond, 0) / width / 5), _MOST_BINS)
            for beyond in (first - low, high - last)
        )
        return first + width * np.arange(-before, len(self._edges) + after)

    def _share_axis(self, layers: dict[str, Layer]) -> Axis:
        tallest = max(np.nanmax(np.asarray(layer.y, dtype=float)) for layer in layers.values())
        step = round_step(max(self._shares.max(), 0.01) / 4)
        top = math.ceil(max(1.2 * self._shares.max(), 1.03 * tallest) / step) * step
        # While a control is on the axis only grows, so that the picture does not pump in a drag.
        self._top = max(top, self._top) if "outline" in layers else top
        return Axis("Share of rows", 0, min(self._top, 1.04), percent=True)

    def _true_values(self, truth: Any, what_if: WhatIf) -> np.ndarray | None:
        if truth is None:
            return None
        try:
            world = truth.simulate(what_if.interventions)
            return self._variable.read(world) if self._variable.name in world else None
        except SlemError:  # the DAG has a variable that the world lacks
            return None


def _shares(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.histogram(values, edges)[0] / len(values)
