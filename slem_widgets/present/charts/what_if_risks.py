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
_MOST_STRETCH = 2.5  # the answer is the gap between curves, which is a small part of their height


class WhatIfRisks(WhatIfCurve):
    """The simulation gives the risk by the horizon, and so moves the end of each arm's curve."""

    _MOVED = (
        "The risk by the horizon is simulated with the intervention on {}. Earlier risks follow as "
        "if hazards kept in proportion. The 95% bands are for the curves without."
    )

    def _deserves_room(self, name: str, stretch: float) -> bool:
        return stretch <= _MOST_STRETCH

    def _take_curves(self) -> dict[str, Layer]:
        treatment = self._analysis.question.treatment
        self._codes = {pen: treatment.code(arm) for pen, arm in arms_by_pen(self._analysis).items()}
        return {pen: self.answer.layers[pen] for pen in self._codes}

    def _add_tails(self) -> None:
        """The slider reaches past the doses that are drawn, and its ring needs room there."""
        self.answer = replace(self.answer, y=self._holding(self.answer.y, 0 * self._unmoved))

    def _shifted(self, shift: np.ndarray) -> dict[str, Layer]:
        layers = {}
        for pen, curve in self._curves.items():
            risks = np.asarray(curve.y)
            by = np.interp(self._codes[pen], self._places, shift)
            before, after = np.log1p(-np.clip([risks[-1], risks[-1] + by], _SLIGHT, 1 - _SLIGHT))
            layers[pen] = replace(curve, y=1 - (1 - risks) ** (after / before))
        return layers

    def _holding(self, axis: Axis, *shifts: np.ndarray) -> Axis:
        rings = [self._ends(self._places, shift) for shift in shifts]
        return replace(super()._holding(axis, *shifts).holding(*rings), low=0)

    def _ends(self, doses: list[float], shift: np.ndarray) -> np.ndarray:
        """Risks by the horizon. Away from the doses that are drawn, they follow the simulation."""
        codes = list(self._codes.values())
        drawn = [np.asarray(curve.y)[-1] for curve in self._curves.values()]
        gaps = drawn - np.interp(codes, self._places, self._unmoved)
        simulated = np.interp(doses, self._places, self._unmoved + shift)
        return np.clip(simulated + np.interp(doses, codes, gaps), 0, 1)

    def _relabelled(self, layers: dict[str, Layer]) -> dict[str, Layer]:
        return layers | {"band": replace(layers["band"], label="without")}

    def _marked(self, chart: Chart, held: dict[str, Any], shift: np.ndarray) -> dict[str, Layer]:
        """A ring on the horizon, whose line grows with the axis."""
        horizon, treatment = chart.layers["setting"], self._analysis.question.treatment
        layers = {"setting": replace(horizon, y=[0, chart.y.high])}
        code = position_of(treatment, held)
        if code is None or (treatment.discrete and code not in self._codes.values()):
            return layers
        return layers | {"marker": Layer(np.asarray(horizon.x)[:1], self._ends([code], shift))}


def following_controls(analysis: Analysis) -> WhatIfCurve:
    """The effect chart of any question, ready to be moved."""
    over_time = analysis.question.outcome.event and analysis.by_adjustment
    return WhatIfRisks(analysis) if over_time else WhatIfCurve(analysis)
