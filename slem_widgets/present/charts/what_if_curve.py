"""The effect chart as it follows the controls, on axes that stay still during a drag."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.progress import checkpoint
from slem.questions.interventions import Shift
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.effect import effect_chart, rows_asked_about
from slem_widgets.present.charts.layers import marker_on
from slem_widgets.present.charts.track import Given, Track
from slem_widgets.present.influence import by_influence
from slem_widgets.present.wording import listed
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.observable import same
from slem_widgets.state.snapshot import Slide, WhatIf

_CURVE = ("estimate", "estimate points", "tails")
_FORESEEN = 4  # the controls, of those that matter most, for which room is made in advance
_MOST_STRETCH = 5  # a longer axis than this many times the answer's would flatten the answer


class WhatIfCurve:
    """The `answer` chart, moved by what the other interventions change in a simulation.

    That takes one simulation at each level, or at five values. The band stays behind, with the
    answer.
    """

    _MOVED = "Simulated with the intervention on {}. The 95% band is for the curve without."

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self.answer = analysis, effect_chart(analysis)
        # A simulation knows nothing of an instrument or a front door.
        self._curves = self._take_curves() if analysis.by_adjustment else {}
        dag, name, outcome = analysis.document.posed
        self._causes = nx.ancestors(nx.restricted_view(dag, [name], []), outcome)
        treatment = analysis.variables[name]
        self._rows = analysis.snapshot.few_of(rows_asked_about(analysis))
        ends = () if treatment.discrete else (treatment.low, treatment.high)
        self._doses = sorted({*treatment.grid(3), *ends}, key=treatment.code)
        self._places = [treatment.code(dose) for dose in self._doses]
        self._unmoved = self._simulate({})
        if "estimate" in self._curves:
            self._add_tails()
        self._reaches: dict[tuple[str, bool], np.ndarray] = {}
        self._latest: tuple[dict[str, Any], np.ndarray] = ({}, 0 * self._unmoved)  # simulated
        self._drawn: set[str] = set()  # the controls that moved it last
        self.track: Track | None = None
        self._up = self.answer.y  # as the controls that are on have lengthened it

    def make_room(self) -> "WhatIfCurve":
        """Lengthen the axis now for all that the main sliders can do, one at a time."""
        document, up = self._analysis.document, self.answer.y
        causes = self._causes & set(self._analysis.variables) if self._curves else set()
        own = up.high - up.low
        foreseen = by_influence(document, sorted(causes), self._analysis.snapshot)[:_FORESEEN]
        for name in [name for name in foreseen if not self._analysis.variables[name].discrete]:
            checkpoint()
            longer = self._holding(up, *self._reach(name, shifting=False))
            if self._deserves_room(name, (longer.high - longer.low) / own):
                up = longer
        self.answer, self._up = replace(self.answer, y=up), up
        return self

    def chart(self, what_if: WhatIf | Slide) -> Chart:
        chart, held, question = self.answer, what_if.interventions, self._analysis.question
        if question.outcome.name in held:
            return chart
        given = {name: to for name, to in held.items() if name in self._causes}
        if given and self._curves:
            shift = self._shift(given, what_if.variable if isinstance(what_if, Slide) else None)
            chart, shift = self._moved(given, shift), np.nan_to_num(shift)
        else:
            self._up, shift = chart.y, 0 * self._unmoved
        return replace(chart, layers=chart.layers | self._marked(chart, held, shift))

    def _deserves_room(self, name: str, stretch: float) -> bool:
        return name == self._analysis.document.moderator or stretch <= _MOST_STRETCH

    def _take_curves(self) -> dict[str, Layer]:
        return {name: layer for name, layer in self.answer.layers.items() if name in _CURVE}

    def _marked(self, chart: Chart, held: dict[str, Any], shift: np.ndarray) -> dict[str, Layer]:
        """A ring where the treatment's control stands."""
        curves = [layer for name, layer in chart.layers.items() if name in _CURVE]
        if not curves:
            return {}
        x, y = np.hstack([np.array(curve.coordinates(keep_gaps=False)) for curve in curves])
        return marker_on(Layer(x, y), self._analysis.question.treatment, held)

    def _add_tails(self) -> None:
        """The slider reaches past the bulk of the data, where an estimate would follow single rows.

        There the curve goes on as the simulation does, thin and with no band.
        """
        x, y = self._curves["estimate"].coordinates(keep_gaps=False)
        along = np.array([self._places[0], x[0], np.nan, x[-1], self._places[-1]])
        simulated = np.interp(along, self._places, self._unmoved)
        heights = simulated + np.repeat([y[0] - simulated[1], y[-1] - simulated[3]], [2, 3])
        up = self.answer.y
        tails = self._curves["tails"] = Layer(along, heights.clip(0, 1) if up.percent else heights)
        layers = self.answer.layers | {"tails": tails}
        self.answer = replace(self.answer, y=up.holding(tails.y), layers=layers)

    def _shift(self, given: dict[str, Any], sliding: Variable | None) -> np.ndarray:
        if same(given, self._latest[0]):
            return self._latest[1]
        if sliding and sliding.name in given:
            self.track = Track.along(sliding, given, self._simulate, self.track)
            return self.track.at(given) - self._unmoved
        self._latest = given, self._simulate(given) - self._unmoved
        return self._latest[1]

    def _moved(self, given: dict[str, Any], shift: np.ndarray) -> Chart:
        if not given.keys() & self._drawn:
            self._up = self.answer.y
        self._drawn, chart, names = set(given), self.answer, listed(list(given))
        if not np.isfinite(shift).any():
            note = f"The curve leaves out the intervention on {names}, which is not identified."
            return replace(chart, notes=(note, *chart.notes), gist="Without your settings")
        if self._holding(self._up, shift) != self._up:  # then once, for all that may follow
            reach = sum(self._reach(name, isinstance(to, Shift)) for name, to in given.items())
            self._up = self._holding(self._up, *np.asarray(reach), shift)
        layers = self._relabelled(chart.layers | self._shifted(shift))
        notes = self._MOVED.format(names), *chart.notes
        return replace(chart, y=self._up, layers=layers, notes=notes, gist="Simulated")

    def _relabelled(self, layers: dict[str, Layer]) -> dict[str, Layer]:
        labels = dict.fromkeys(_CURVE, "with settings") | {"band": "without"}
        return {
            name: replace(layer, label=layer.label and labels.get(name, layer.label))
            for name, layer in layers.items()
            if name != "compared"
        }

    def _simulate(self, given: Given) -> np.ndarray:
        """The mean outcome at each dose, or NaN where that is refused."""
        question, means = self._analysis.question, np.full(len(self._doses), np.nan)
        treatment, outcome = question.names
        for at, dose in enumerate(self._doses if self._curves else ()):
            with suppress(SlemError):
                held = {**given, treatment: dose}
                found = self._analysis.learner.simulate(self._rows, held, [outcome])
                means[at] = found.mean(outcome, question.level)
        return means

    def _reach(self, name: str, shifting: bool) -> np.ndarray:
        """How far down, and how far up, one control can move the curve at each dose."""
        if (name, shifting) not in self._reaches:
            variable = self._analysis.variables[name]
            values: Any = variable.levels or np.linspace(variable.low, variable.high, 3)
            if shifting and not variable.discrete:
                values = map(Shift, values - values.mean())
            shifts = np.nan_to_num([self._simulate({name: to}) - self._unmoved for to in values])
            self._reaches[name, shifting] = np.array([shifts.min(axis=0), shifts.max(axis=0)])
        return self._reaches[name, shifting]

    def _shifted(self, shift: np.ndarray) -> dict[str, Layer]:
        layers = {}
        for name, layer in self._curves.items():
            y = np.asarray(layer.y) + np.interp(np.asarray(layer.x), self._places, shift)
            layers[name] = replace(layer, y=y.clip(0, 1) if self.answer.y.percent else y)
        return layers

    def _holding(self, axis: Axis, *shifts: np.ndarray) -> Axis:
        return axis.holding(*(part.y for by in shifts for part in self._shifted(by).values()))
