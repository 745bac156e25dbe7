"""The effect plot for an instrument or a front door, which give a change and no curve of means."""

from dataclasses import replace
from math import isfinite

import numpy as np

from slem.questions.display import Display
from slem.questions.question import Question
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import beside, boxes, level_line, ribbon
from slem_widgets.present.comparisons import unadjusted
from slem_widgets.present.what_if import named
from slem_widgets.present.wording import briefly
from slem_widgets.state.analysis import Analysis

_OBSERVED = ("observed", "observed points")


def answer_chart(analysis: Analysis) -> Chart:
    """The answer as a step from the control, or a line through the mean, beside the plain one."""
    answer, question = analysis.sound_effect, analysis.question
    treatment, layers = question.treatment, _layers(analysis)
    if treatment.discrete:
        across = Axis.of_levels(treatment)
    else:
        across = Axis.spanning(named(treatment), *(layer.x for layer in layers.values()))
    if analysis.document.in_waves:  # they have no plain comparison
        across = replace(across, label="Every treatment")
        layers = {name: part for name, part in layers.items() if name not in _OBSERVED}
    layers["zero"] = level_line(across, question.null)

    display = question.display if question.null else Display.of_change(question.outcome)
    layers = {n: replace(part, y=display.scaled(np.asarray(part.y))) for n, part in layers.items()}
    unit = f" ({display.short_unit})" * bool(display.unit)
    label = display.ratio.capitalize() or f"Change in {briefly(question)}{unit}"
    up = Axis.spanning(label, *(layer.y for layer in layers.values()))

    start = question.contrast.labels[0] if question.contrast.codes else "its mean"
    whom = f", among {answer.whom}" * bool(answer.whom)
    changed = " and ".join(map(str, analysis.document.treatments))
    mover = "the treatment" if analysis.document.in_waves else changed
    notes, gist = [f"The change as {mover} moves from {start}{whom}."], "Note"
    if "band" not in layers:
        notes, gist = [*notes, "The interval has no ends, so none is drawn."], "⚠ Unbounded"
    return Chart(f"If {changed} were changed", across, up, layers, tuple(notes), gist)


def _layers(analysis: Analysis) -> dict[str, Layer]:
    answer, question = analysis.sound_effect, analysis.question
    treatment, stepped = question.treatment, bool(question.contrast.codes)
    x, steps = _places(question)

    def heights(effect: float) -> np.ndarray:
        return question.null + (effect - question.null) * steps

    own = Layer(x, heights(answer.estimate), answer.approach)
    plain = Layer(beside(treatment, x, -1), heights(unadjusted(analysis).numbers[0]), "as observed")
    layers = {"estimate": own, "observed": plain}
    if stepped:
        lines = {"compared": replace(own, label=""), "observed": replace(plain, label="")}
        layers = {"estimate points": own, "observed points": plain, **lines}
    low, high = answer.ci_low, answer.ci_high
    if isfinite(low + high) and stepped:
        layers["band"] = boxes(x[1:], low, high, np.ptp(x) / 10, "95%")
    elif isfinite(low + high):
        layers["band"] = ribbon(x, heights(low), heights(high), "95%")
    if (truth := analysis.ask_truth("effect")) is not None:
        layers["truth"] = Layer(x, heights(truth), "truth")
    return layers


def _places(question: Question) -> tuple[np.ndarray, np.ndarray]:
    """Values of the treatment, and how many times the effect lies between each and the start."""
    if codes := question.contrast.codes:
        return np.array(codes), np.array([0.0, 1.0])
    treatment = question.treatment
    x = np.sort([*treatment.central, treatment.mean])
    return x, x - treatment.mean
