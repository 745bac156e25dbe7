"""From the scores of two arms to their difference or ratio."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slem.data.weighting import as_if_among
from slem.errors import SlemError
from slem.estimators.scores import Scores
from slem.inference.estimates import Estimates
from slem.inference.proportions import as_proportion, has_few_events
from slem.questions.question import Question


def arm_mean(question: Question, scores: Scores) -> Estimates:
    """An arm's mean outcome. A probability that rests on few events gets a score interval."""
    mean, sample = scores.mean(cushioned=question.code is None), scores.sample
    if question.code is None:
        return mean
    weights = as_if_among(sample.row_weights, scores.outcome == (mean.values[0] < 0.5))
    rows = sample.weights.sum() / scores.mean_square(scores.leverage * np.sqrt(weights)[:, None])
    return as_proportion(mean, rows) if has_few_events(mean, rows) else mean


def on_scale(question: Question, low: Estimates, high: Estimates) -> Estimates:
    """From the two arms' means. A ratio is NaN where a mean is one that cannot have it."""
    if question.scale == "odds ratio":
        return (high.log_odds() - low.log_odds()).exp()
    return high / low if question.scale == "ratio" else high - low


def compared(
    question: Question, control: Scores, treated: Scores, *, members: Sequence[np.ndarray] = ()
) -> Estimates:
    """`members` are each arm's entries, where the treatment's level does not tell them."""
    if not question.null and (question.code is None or question.contrast.codes is None):
        return (treated - control).mean()
    plain = (treated - control).mean(cushioned=False)
    low, high = arm_mean(question, control), arm_mean(question, treated)
    if not question.null:
        return high - low if low.limits or high.limits else plain
    if not members and question.treatment.discrete:
        given = control.sample.column(question.treatment.name)
        members = [given == code for code in question.contrast.codes or ()]
    _require_ratio(question, control, np.append(low.values, high.values), members)
    linked = Estimates.log_odds if question.scale == "odds ratio" else Estimates.log
    return replace(linked(high) - linked(low), freedom=plain.freedom).exp()


def _require_ratio(
    question: Question, scores: Scores, means: np.ndarray, members: Sequence[np.ndarray]
) -> None:
    kinds = {"occurs": (scores.outcome > 0, means)}
    if question.scale == "odds ratio":
        kinds["fails to occur"] = scores.outcome < 1, 1 - means
    for happens, (rows, sizes) in kinds.items():
        none = not all((rows & arm).any() for arm in members)
        if none or sizes.min() <= 1e-9 * sizes.max():
            raise SlemError(
                f"The outcome never or hardly ever {happens} in one group, so there is no "
                f"{question.display.label}. Ask for the difference."
            )
