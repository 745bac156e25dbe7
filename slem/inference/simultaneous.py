"""What several estimates say together: a band for a whole curve, a joint test, and products."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from scipy import stats

from slem.inference.estimates import Estimates

_DRAWS = 20_000


def whole_band(curve: Estimates, miss: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
    """Limits that hold at every point at once."""
    varies = curve.se > 0
    if not varies.any():
        return curve.interval(miss)
    worst = np.abs(_draws(curve.errors[:, varies] / curve.se[varies])).max(axis=1)
    return curve.interval(min(2 * stats.norm.sf(np.quantile(worst, 1 - miss)), miss))


def all_zero_p_value(estimates: Estimates) -> float:
    """Wald's test, on the F scale."""
    errors, values = estimates.errors, estimates.values
    if not (estimates.se > 0).all() or not len(values):
        return np.nan
    errors, values = errors / estimates.se, values / estimates.se
    inverse, rank = np.linalg.pinv(errors.T @ errors, 1e-9), np.linalg.matrix_rank(errors, 1e-4)
    return float(stats.f.sf(values @ inverse @ values / rank, rank, np.median(estimates.degrees)))


def skewed_as_product(effect: Estimates, firsts: Estimates, seconds: Estimates) -> Estimates:
    """`effect` with the lopsided interval of a sum of products: the Monte Carlo method.

    Its own errors are those of each factor times the other's value. This adds the products of the
    two factors' errors, which is what the sampling distribution's skew comes from.
    """
    draws = _draws(Estimates.joined(dict(enumerate([effect, firsts, seconds]))).errors)
    first, second = np.hsplit(draws[:, 1:], 2)
    values = np.sort(effect.values[0] + draws[:, 0] + (first * second).sum(axis=1))
    return replace(effect, limits=partial(_percentiles, values, effect.degrees[0]))


def _percentiles(values: np.ndarray, degrees: float, miss: float) -> tuple[np.ndarray, np.ndarray]:
    tail = stats.norm.sf(stats.t.isf(miss / 2, degrees))
    return np.quantile(values, [tail]), np.quantile(values, [1 - tail])


def _draws(errors: np.ndarray) -> np.ndarray:
    """Normal draws with the covariance of `errors`. They are the same at every call."""
    unit = np.sqrt((errors**2).sum(axis=0)) + 1e-300
    sizes, axes = np.linalg.eigh((errors / unit).T @ (errors / unit))
    return _normals(len(sizes)) @ (axes * np.sqrt(sizes.clip(0))) @ axes.T * unit


@lru_cache(maxsize=4)
def _normals(columns: int) -> np.ndarray:
    half = np.random.default_rng(0).normal(size=(_DRAWS // 2, columns))
    return np.vstack([half, -half]) / half.std(axis=0)
