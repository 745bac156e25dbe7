"""The curves of risk as they follow the controls."""

from dataclasses import replace
from typing import Any

import numpy as np

from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.risk import arms_by_pen
from slem_widgets.present.charts.what_if_curve import WhatIfCurve
from slem_widgets.present.what_if import position_of
from slem_widgets.state.analysis import Analysis

_SLIGHT = 1e-6


class WhatIfRisks(WhatIfCurve):
    """The simulation gives the risk by the horizon, and so moves the end of each arm's curve."""

    _MOVED = (
        "The risk by the horizon is simulated with the intervention on {}. Earlier risks follow as "
        "if hazards kept in proportion. The 95% bands are for the curves without."
    )

    def _take_curves(self) -> dict[str, Layer]:
        treatment = self._analysis.question.treatment
        self._codes = {pen: treatment.code(arm) for pen, arm in arms_by_pen(self._analysis).items()}
        return {
            pen: self.answer.layers[pen] for pen in sorted(self._codes, key=self._codes.__getitem__)
        }

    def _add_tails(self) -> None:
        """These curves run over time, and no slider reaches past them."""

    def _shifted(self, shift: np.ndarray) -> dict[str, Layer]:
        layers = {}
        for pen, curve in self._curves.items():
            risks = np.asarray(curve.y)
            by = np.interp(self._codes[pen], self._places, shift)
            before, after = np.log1p(-np.clip([risks[-1], risks[-1] + by], _SLIGHT, 1 - _SLIGHT))
            layers[pen] = replace(curve, y=1 - (1 - risks) ** (after / before))
        return layers

    def _holding(self, axis: Axis, *shifts: np.ndarray) -> Axis:
        return replace(super()._holding(axis, *shifts), low=0)

    def _relabelled(self, layers: dict[str, Layer]) -> dict[str, Layer]:
        return layers

    def _marked(self, chart: Chart, held: dict[str, Any], shift: np.ndarray) -> dict[str, Layer]:
        """A ring at the horizon. Between and beyond the doses drawn, it follows the simulation."""
        horizon, treatment = chart.layers["setting"], self._analysis.question.treatment
        layers = {"setting": replace(horizon, y=[0, chart.y.high])}
        code, codes = position_of(treatment, held), sorted(self._codes.values())
        if code is None or (treatment.discrete and code not in codes):
            return layers
        ends = [np.asarray(chart.layers[pen].y)[-1] for pen in self._curves]
        *drawn, own = np.interp([*codes, code], self._places, self._unmoved + shift)
        risk = np.clip(own + np.interp(code, codes, np.subtract(ends, drawn)), 0, 1)
        return layers | {"marker": Layer(np.asarray(horizon.x)[:1], [risk])}


def following_controls(analysis: Analysis) -> WhatIfCurve:
    """The effect chart of any question, ready to be moved."""
    over_time = analysis.question.outcome.event and analysis.by_adjustment
    return WhatIfRisks(analysis) if over_time else WhatIfCurve(analysis)
