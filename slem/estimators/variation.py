"""How an effect varies along one variable, read from scores that were made for its average.

The test asks whether the rows' departures from a constant effect go with the variable.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats

from slem.data.matrices import from_blocks, gram, side_by_side
from slem.data.variables import Variable
from slem.estimators.basis import Shape, knots_for, shape_of
from slem.estimators.comparison import on_scale
from slem.estimators.estimator import LEAST_PER_ARM
from slem.estimators.scores import Scores
from slem.inference.estimates import Estimates
from slem.questions.question import Question

# The least share of the variance that evenly spread noise would give.
_LEAST_VARIANCE = 0.75


class Variation(NamedTuple):
    """The test of a constant effect, and the effect at some values of the moderator."""

    p_value: float
    codes: np.ndarray
    effects: np.ndarray


class _Constant(NamedTuple):
    """A constant effect: `treated` times one arm's mean, less `control` times the other's, is
    `offset`. `pull` is each entry's weight in estimating it.
    """

    treated: np.ndarray | float
    control: np.ndarray | float
    offset: np.ndarray | float
    pull: np.ndarray


def variation(question: Question, arms: list[Scores], by: Variable, codes: np.ndarray) -> Variation:
    """The effect is given at those of `codes` that the rows bear on. The p-value may be NaN."""
    sample = arms[0].sample
    values = sample.column(by.name)
    if by.discrete:
        levels = [at for at in np.unique(values) if _comparable(question, arms[0], values == at)]
        terms, codes = partial(_levels, np.array(levels)), np.intersect1d(codes, levels)
    else:
        terms = partial(_curve, shape_of(by, values, knots_for(sample.weights.sum())))
        codes = codes.clip(values.min(), values.max())
    design = from_blocks(lambda block: terms(values[block]), len(values))
    if design.shape[1] < 2 or not np.ptp(values):
        return Variation(np.nan, codes[:0], codes[:0])
    fits = [_smoothed(arm, design) for arm in arms]
    constant = _constant_effect(question, arms[0], design, fits)
    means = (Estimates.exact(terms(codes) @ fit, sample.model.table) for fit in fits)
    return Variation(_p_value(constant, arms, design), codes, on_scale(question, *means).values)


def _comparable(question: Question, scores: Scores, inside: np.ndarray) -> bool:
    """Whether these entries hold enough rows with an outcome, from several groups, in each arm."""
    sample, treatment = scores.sample, question.treatment
    inside = inside & ~np.isnan(scores.outcome)
    arms, least = [inside], 2 * LEAST_PER_ARM
    if treatment.discrete:
        codes = {*(question.contrast.codes or ()), question.among.treatment_level} - {None}
        arms = [inside & (sample.column(treatment.name) == code) for code in codes]
        least = LEAST_PER_ARM
    return all(
        round(sample.portions @ arm) >= least and sample.model.table.units(sample.rows[arm]).any()
        for arm in arms
    )


def _levels(kept: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.isin(values, kept), values[:, None] == kept[1:]]).astype(float)


def _curve(shape: Shape, values: np.ndarray) -> np.ndarray:
    return side_by_side([np.ones((len(values), 1)), shape(values)])


def _smoothed(scores: Scores, design: np.ndarray) -> np.ndarray:
    """The coefficients of the scores' regression on `design`."""
    weights, share = scores.sample.weights, scores.share[:, 0]
    each = share * scores.prediction[:, 0] + scores.correction[:, 0]
    return np.linalg.pinv(gram(design, weights * share)) @ ((weights * each) @ design)


def _constant_effect(
    question: Question, scores: Scores, design: np.ndarray, fits: list[np.ndarray]
) -> _Constant:
    """From the arms' smoothed means. An odds ratio is Mantel and Haenszel's, made linear."""
    counts = scores.sample.weights * scores.share[:, 0] * design[:, 0]
    low, high = (design @ fit for fit in fits)
    if not question.null:
        return _Constant(1, 1, np.average(high - low, weights=counts), counts)
    if question.scale == "ratio":
        return _Constant(1, counts @ high / (counts @ low), 0, counts * low)
    pull = counts * low * (1 - high)
    excess = counts @ (high * (1 - low)) / pull.sum() - 1
    return _Constant(1 + excess * low, 1 + excess * (1 - high), excess * low * high, pull)


def _p_value(constant: _Constant, arms: list[Scores], design: np.ndarray) -> float:
    """Against any curve in `design`. Its first column marks the rows that count."""
    control, treated = arms
    sample, share = control.sample, control.share[:, 0]
    if np.nanmin(control.outcome) == np.nanmax(control.outcome):
        return 1.0  # the scores then hold only the models' own errors

    def gap(part: str) -> np.ndarray:
        high, low = (getattr(arm, part)[:, 0] for arm in (treated, control))
        return constant.treated * high - constant.control * low

    # Centring allows for the constant's having been estimated. The first column stays as it is.
    centring = np.eye(design.shape[1])
    centring[1:, 0] = -constant.pull @ design[:, 1:] / constant.pull.sum()
    predicted, leverage = share * (gap("prediction") - constant.offset), gap("leverage")
    uncentred = sample.estimates(
        (sample.weights * (predicted + gap("correction"))) @ design,
        design * (sample.weights * (predicted + gap("noise")))[:, None],
        design[:, :1] * leverage[:, None],
    )
    totals = uncentred.combined(centring)
    departures = totals.take(np.arange(1, design.shape[1]))
    if sample.model.table.strata is None:
        p_value = _sign_flip_p_value(departures)
    else:
        p_value = _design_p_value(departures, uncentred.degrees[0])

    # A few rows with no event, or none from a long tail, look alike by chance.
    noise = sample.portions @ gap("correction") ** 2 / (sample.portions @ leverage**2)
    even = gram(design, noise * sample.weights * sample.row_weights * leverage**2)
    even = centring @ even @ centring.T
    even *= _LEAST_VARIANCE * min(totals.se[0] ** 2 / (even[0, 0] + 1e-300), 1)
    inverse, rank = _inverse(even[1:, 1:])
    at_most = departures.values @ inverse @ departures.values
    return float(np.maximum(p_value, stats.chi2.sf(at_most, rank)))


def _sign_flip_p_value(totals: Estimates) -> float:
    """A score test, judged by the mean and variance that it has if each error could change sign.

    Its errors hold the departures themselves, so a few rows or groups can never make it large.
    """
    inverse, rank = _inverse(totals.covariance)
    if not 0 < rank < totals.influence.units - 2:
        return np.nan
    blocks = totals.influence.by_unit()
    leverage = np.concatenate([((units @ inverse) * units).sum(axis=1) for units in blocks])
    spread = max(1 - leverage @ leverage / rank, 0.5)
    return float(stats.chi2.sf(totals.values @ inverse @ totals.values / spread, rank / spread))


def _design_p_value(totals: Estimates, degrees: float) -> float:
    """Errors that are centred within strata hold no departures, so this is Hotelling's test."""
    inverse, rank = _inverse(totals.covariance)
    if not rank or (left := degrees - rank + 1) < 1:
        return np.nan
    statistic = totals.values @ inverse @ totals.values / rank
    return float(stats.f.sf(statistic * left / degrees, rank, left))


def _inverse(covariance: np.ndarray) -> tuple[np.ndarray, int]:
    """With the rank. Directions that hardly vary drop out, whatever the columns' units."""
    units = np.sqrt(np.outer(*[covariance.diagonal() + 1e-150] * 2))
    inverse = np.linalg.pinv(covariance / units, 1e-9, hermitian=True) / units
    return inverse, round(np.trace(inverse @ covariance))
