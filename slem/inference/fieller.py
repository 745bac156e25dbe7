"""A ratio whose denominator may be near zero, with an interval that stays valid if it is."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from slem.inference.estimates import Estimates

_DRAWS = 4000
_TRIED = np.tan(np.linspace(-1.55, 1.55, 31))  # standard errors from the estimate


def ratio(tops: Estimates, bottoms: Estimates, metric: np.ndarray) -> Estimates:
    """The multiple of `bottoms` that lies nearest to `tops`, with distance measured by `metric`.

    The interval holds every multiple that a test of what it leaves over would accept (Anderson
    and Rubin; Fieller). It is the whole line unless `bottoms` differ clearly from zero.
    """
    weights = metric @ bottoms.values / (bottoms.values @ metric @ bottoms.values)
    value, both = weights @ tops.values, Estimates.joined({0: tops, 1: bottoms})
    parts = both.combined(np.block([[weights, -value * weights], [0 * weights, weights]]))
    found = parts.take(np.array([0]))
    found = replace(found, values=np.array([value]), freedom=float(np.median(both.freedom)))
    stretch = _stretch(both, metric, value + found.se[0] * _TRIED) if len(weights) > 1 else 1.0
    return replace(found, limits=partial(_limits, found, parts.covariance, stretch))


def effective_f(bottoms: Estimates, metric: np.ndarray) -> float:
    """Their squared length over what chance alone would give it (Montiel Olea and Pflueger)."""
    by_chance = (bottoms.covariance * metric).sum()
    return float(bottoms.values @ metric @ bottoms.values / by_chance) if by_chance else np.inf


def _limits(
    found: Estimates, covariance: np.ndarray, stretch: float, miss: float
) -> tuple[np.ndarray, np.ndarray]:
    """`covariance` is that of the ratio's error and of its denominator's relative error."""
    (own, shared), (_, doubt) = covariance * (stretch * stats.t.isf(miss / 2, found.degrees)) ** 2
    if doubt >= 1:
        return np.array([-np.inf]), np.array([np.inf])
    reach = np.sqrt(shared**2 + (1 - doubt) * own)
    low, high = (np.array([-reach, reach]) - shared) / (1 - doubt)
    return found.values + low, found.values + high


def _stretch(both: Estimates, metric: np.ndarray, multiples: np.ndarray) -> float:
    """How far the critical value must grow because several bottoms chose their own weights.

    Under each multiple, the test is simulated given the part of the bottoms that is independent
    of what is left over (as Moreira does). The accepted multiple that needs most decides.
    """
    each, covariance = np.eye(len(metric)), both.covariance
    normals = np.random.default_rng(0).normal(size=(_DRAWS, len(metric)))
    bottoms, needed = both.values[len(metric) :], [1.0]
    for multiple in multiples:
        leaving = np.hstack([each, -multiple * each])
        left, spread = leaving @ both.values, leaving @ covariance @ leaving.T
        sizes, axes = np.linalg.eigh(spread)
        draws = normals @ (axes * np.sqrt(sizes.clip(0))) @ axes.T
        pull = np.linalg.pinv(spread) @ leaving @ covariance[:, len(metric) :]
        chosen = _statistic(draws, (bottoms + (draws - left) @ pull) @ metric, spread)
        fixed = _statistic(draws, bottoms[None] @ metric, spread)
        critical = np.quantile(chosen, 0.95)
        if _statistic(left[None], bottoms[None] @ metric, spread)[0] < critical:
            needed.append(critical / np.quantile(fixed, 0.95))
    return max(needed)


def _statistic(left: np.ndarray, weights: np.ndarray, spread: np.ndarray) -> np.ndarray:
    variance = (weights @ spread * weights).sum(axis=1)
    return np.abs((left * weights).sum(axis=1)) / np.sqrt(np.maximum(variance, 1e-300))
