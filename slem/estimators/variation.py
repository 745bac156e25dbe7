"""How an effect varies along one variable, read from scores that were made for its average.

The test asks whether the rows' departures from a constant effect go with the variable.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from slem.estimators.scores import Scores
from slem.inference.estimates import Estimates
from slem.inference.simultaneous import all_zero_p_value
from slem.questions.question import Question

# The least share of the variance that evenly spread noise would give.
_LEAST_VARIANCE = 0.75


class _Constant(NamedTuple):
    """If the effect is constant, `treated` times one arm's mean less `control` times the other's
    is `offset`. `steepness` is how fast that gap closes as the constant grows."""

    treated: np.ndarray | float
    control: np.ndarray | float
    offset: np.ndarray | float
    steepness: np.ndarray | float


def smoothed(scores: Scores, design: np.ndarray) -> np.ndarray:
    """The coefficients of the scores' regression on `design`."""
    weighted = design.T * scores.sample.weights
    totals = weighted @ (scores.share * scores.prediction + scores.correction)
    return np.linalg.pinv(weighted @ (scores.share * design)) @ totals[:, 0]


def constant_effect_p_value(
    question: Question, control: Scores, treated: Scores, design: np.ndarray
) -> float:
    """Against any curve in `design`. Its first column marks the rows that count."""
    sample, share = control.sample, control.share[:, 0]
    counts = sample.weights * share * design[:, 0]
    means = (design @ smoothed(arm, design) for arm in (control, treated))
    constant = _constant_effect(question, *means, counts)

    def gap(part: str) -> np.ndarray:
        high, low = (getattr(arm, part)[:, 0] for arm in (treated, control))
        return constant.treated * high - constant.control * low

    # Centring allows for the constant's having been estimated. The first column stays as it is.
    centres = np.average(design[:, 1:], axis=0, weights=counts * constant.steepness)
    design = design - design[:, :1] * np.r_[0, centres]
    weighted = design * sample.weights[:, None]
    predicted, leverage = share * (gap("prediction") - constant.offset), gap("leverage")
    totals = sample.estimates(
        weighted.T @ (predicted + gap("correction")),
        weighted * (predicted + gap("noise"))[:, None],
        design * leverage[:, None],
    )
    departures = totals.take(np.arange(1, design.shape[1]))
    if sample.model.table.strata is None:
        p_value = _sign_flip_p_value(departures)
    else:
        p_value = all_zero_p_value(departures)

    # A few rows with no event, or none from a long tail, look alike by chance.
    noise = sample.portions @ gap("correction") ** 2 / (sample.portions @ leverage**2)
    even = noise * weighted.T @ (design * (sample.row_weights * leverage**2)[:, None])
    even *= _LEAST_VARIANCE * min(totals.se[0] ** 2 / (even[0, 0] + 1e-300), 1)
    inverse, rank = _inverse(even[1:, 1:])
    at_most = departures.values @ inverse @ departures.values
    return float(np.maximum(p_value, stats.chi2.sf(at_most, rank)))


def _constant_effect(
    question: Question, low: np.ndarray, high: np.ndarray, counts: np.ndarray
) -> _Constant:
    """From each entry's smoothed means. An odds ratio is Mantel and Haenszel's, made linear."""
    if not question.null:
        return _Constant(1, 1, np.average(high - low, weights=counts), 1)
    if question.scale == "ratio":
        return _Constant(1, counts @ high / (counts @ low), 0, low)
    ratio = counts @ (high * (1 - low)) / (counts @ (low * (1 - high)))
    excess = ratio - 1
    return _Constant(1 + excess * low, ratio - excess * high, excess * low * high, low * (1 - high))


def _sign_flip_p_value(totals: Estimates) -> float:
    """A score test, judged by the mean and variance that it has if each error could change sign.

    Its errors hold the departures themselves, so a few rows or groups can never make it large.
    """
    inverse, rank = _inverse(totals.errors.T @ totals.errors)
    units = totals.errors[: len(totals.errors) - len(totals.deviations)]
    if not 0 < rank < len(units) - 2:
        return np.nan
    pull = ((units @ inverse) * units).sum(axis=1)
    spread = max(1 - pull @ pull / rank, 0.5)
    return float(stats.chi2.sf(totals.values @ inverse @ totals.values / spread, rank / spread))


def _inverse(covariance: np.ndarray) -> tuple[np.ndarray, int]:
    """With the rank. Directions that hardly vary drop out, whatever the columns' units."""
    units = np.sqrt(np.outer(*[covariance.diagonal() + 1e-150] * 2))
    inverse = np.linalg.pinv(covariance / units, 1e-9, hermitian=True) / units
    return inverse, round(np.trace(inverse @ covariance))
