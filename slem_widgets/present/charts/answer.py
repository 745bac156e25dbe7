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


def answer_chart(analysis: Analysis) -> Chart:
    """The answer as a step from the control, or a line through the mean, beside the plain one."""
    answer, question = analysis.sound_effect, analysis.question
    treatment, null = question.treatment, question.null
    x, steps = _places(question)

    def heights(effect: float) -> np.ndarray:
        return null + (effect - null) * steps

    plain, plain_x = heights(unadjusted(analysis).numbers[0]), beside(treatment, x, -1)
    layers = {"observed": Layer(plain_x, plain, "as observed" * (not question.contrast.codes))}
    if question.contrast.codes:
        layers["observed points"] = Layer(plain_x, plain, "as observed")
        layers["compared"] = Layer(x, heights(answer.estimate))
        layers["estimate points"] = Layer(x, heights(answer.estimate), answer.approach)
    else:
        layers["estimate"] = Layer(x, heights(answer.estimate), answer.approach)
    low, high = answer.ci_low, answer.ci_high
    if (bounded := isfinite(low + high)) and question.contrast.codes:
        layers["band"] = boxes(
            x[1:], low, high, 0.1 if treatment.discrete else np.ptp(x) / 20, "95%"
        )
    elif bounded:
        layers["band"] = ribbon(x, heights(low), heights(high), "95%")
    if (truth := analysis.ask_truth("effect")) is not None:
        layers["truth"] = Layer(x, heights(truth), "truth")

    across = Axis.spanning(named(treatment), x)
    across = Axis.of_levels(treatment) if treatment.discrete else across
    display = question.display if null else Display.of_change(question.outcome)
    layers["zero"] = level_line(across, null)
    layers = {n: replace(part, y=display.scaled(np.asarray(part.y))) for n, part in layers.items()}
    unit = f" ({display.short_unit})" * bool(display.unit)
    label = display.ratio.capitalize() or f"Change in {briefly(question)}{unit}"
    up = Axis.spanning(label, *(layer.y for layer in layers.values()))
    whom = f", for {answer.whom}" * bool(answer.whom)
    start = f"{treatment.name} = {question.contrast.labels[0]}" if question.contrast.codes else ""
    notes = (
        f"It shows the change from {start or f'the mean {treatment.name}'}{whom}.",
        "" if bounded else "The interval has no ends, so none is drawn.",
    )
    gist = "Note" if bounded else "⚠ Unbounded"
    return Chart(f"If {treatment.name} were changed", across, up, layers, notes, gist)


def _places(question: Question) -> tuple[np.ndarray, np.ndarray]:
    """Values of the treatment, and how many times the effect lies between each and the start."""
    if codes := question.contrast.codes:
        return np.array(codes), np.array([0.0, 1.0])
    treatment = question.treatment
    x = np.sort([*treatment.central, treatment.mean])
    return x, x - treatment.mean
