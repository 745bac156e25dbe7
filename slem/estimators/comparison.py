"""From the scores of two arms to their difference or ratio."""

from dataclasses import replace

import numpy as np

from slem.errors import SlemError
from slem.estimators.scores import Scores
from slem.inference.estimates import Estimates
from slem.inference.proportions import as_proportion, has_few_events
from slem.questions.question import Question


def arm_mean(question: Question, scores: Scores) -> Estimates:
    """An arm's mean outcome. A probability that rests on few events gets a score interval."""
    mean = scores.mean(cushioned=question.code is None)
    rows = scores.sample.weights.sum() / scores.mean_square(scores.leverage)
    few = question.code is not None and has_few_events(mean, rows)
    return as_proportion(mean, rows) if few else mean


def compared(question: Question, control: Scores, treated: Scores) -> Estimates:
    if question.code is None or question.contrast.codes is None:
        return (treated - control).mean()
    plain = (treated - control).mean(cushioned=False)
    low, high = arm_mean(question, control), arm_mean(question, treated)
    if question.scale == "difference":
        return high - low if low.limits or high.limits else plain
    sample = control.sample
    events = sample.column(question.treatment.name)[
        sample.column(question.outcome.name) == question.code
    ]
    none = question.treatment.discrete and not np.isin(question.contrast.codes, events).all()
    if none or min(*low.values, *high.values) <= 1e-9:
        raise SlemError(
            "The outcome never or hardly ever occurs in one group, so there is no risk ratio. "
            "Ask for the difference."
        )
    return replace(high.log() - low.log(), freedom=plain.freedom).exp()
