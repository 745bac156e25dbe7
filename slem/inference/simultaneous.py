"""What several estimates say together: a band for a whole curve, a joint test, and products."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, zip_longest

import numpy as np
from scipy import stats

from slem.inference.estimates import Estimates

_DRAWS = 20_000


def whole_band(curve: Estimates, miss: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
    """Limits that hold at every point at once."""
    varies = curve.se > 0
    if not varies.any():
        return curve.interval(miss)
    covariance = curve.covariance[np.ix_(varies, varies)]
    worst = np.abs(_draws(covariance) / curve.se[varies]).max(axis=1)
    return curve.interval(min(2 * stats.norm.sf(np.quantile(worst, 1 - miss)), miss))


def all_zero_p_value(estimates: Estimates) -> float:
    """Wald's test, on the F scale."""
    if not ((se := estimates.se) > 0).all() or not len(se):
        return np.nan
    correlation, values = estimates.covariance / se / se[:, None], estimates.values / se
    inverse, rank = np.linalg.pinv(correlation, 1e-9), np.linalg.matrix_rank(correlation, 1e-8)
    return float(stats.f.sf(values @ inverse @ values / rank, rank, np.median(estimates.degrees)))


def skewed_as_product(
    effect: Estimates, products: Sequence[Sequence[Estimates]], weights: np.ndarray
) -> Estimates:
    """`effect` with the lopsided interval of a weighted sum of products: the Monte Carlo method.

    Its own errors are those of each factor times the others' values. This adds the products of the
    factors' errors, which is what the sampling distribution's skew comes from.
    """
    columns = list(zip_longest(*products, fillvalue=Estimates.exact(np.ones(1), effect.table)))
    joined = Estimates.joined(dict(enumerate([effect, *chain(*columns)])))
    draws, shape = _draws(joined.covariance), (len(columns), len(products))
    values, errors = joined.values[1:].reshape(shape), draws[:, 1:].reshape(-1, *shape)
    beyond = (values + errors).prod(axis=1) - values.prod(axis=0)
    for at in range(len(columns)):
        beyond -= errors[:, at] * np.delete(values, at, axis=0).prod(axis=0)
    drawn = np.sort(effect.values[0] + draws[:, 0] + beyond @ weights)
    return replace(effect, limits=partial(_percentiles, drawn, effect.degrees[0]))


def _percentiles(values: np.ndarray, degrees: float, miss: float) -> tuple[np.ndarray, np.ndarray]:
    tail = stats.norm.sf(stats.t.isf(miss / 2, degrees))
    return np.quantile(values, [tail]), np.quantile(values, [1 - tail])


def _draws(covariance: np.ndarray) -> np.ndarray:
    """Normal draws with this covariance. They are the same at every call."""
    unit = np.sqrt(np.diag(covariance)) + 1e-300
    sizes, axes = np.linalg.eigh(covariance / unit / unit[:, None])
    return _normals(len(sizes)) @ (axes * np.sqrt(sizes.clip(0))) @ axes.T * unit


@lru_cache(maxsize=4)
def _normals(columns: int) -> np.ndarray:
    half = np.random.default_rng(0).normal(size=(_DRAWS // 2, columns))
    return np.vstack([half, -half]) / half.std(axis=0)


def holm(ascending: np.ndarray) -> np.ndarray:
    """Holm's correction. Untested ones (NaN) come last and do not count."""
    remaining = np.isfinite(ascending).sum() - np.arange(len(ascending))
    return np.minimum(np.maximum.accumulate(ascending * remaining), 1.0)
