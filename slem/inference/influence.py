"""Standard errors from influence values, and the weights that link residuals to a contrast."""

import numpy as np
from scipy import stats

from slem.errors import SlemError
from slem.learners.linear import whitening


def balancing_weights(
    basis: np.ndarray, target: np.ndarray, variance: np.ndarray | None = None
) -> np.ndarray:
    """The smallest weights under which the mean of each column of `basis` is its `target`.

    This is the Riesz representer of a linear functional, within the span of the basis.
    """
    size = np.sqrt((basis**2).mean(axis=0)) + 1e-300
    scaled = basis / size
    whiten = whitening(scaled if variance is None else scaled * np.sqrt(variance)[:, None])
    return scaled @ (whiten @ (whiten.T @ (target / size)))


def standard_error(influence: np.ndarray, groups: np.ndarray | None) -> tuple[float, int]:
    """The standard error of a mean of influence values, and its degrees of freedom."""
    centred = influence - influence.mean()
    if groups is None:
        return float(np.sqrt(centred @ centred) / len(centred)), len(centred) - 1
    totals = np.bincount(np.unique(groups, return_inverse=True)[1], centred)
    if len(totals) < 2:
        raise SlemError("These rows all belong to one group. An interval needs several groups.")
    variance = totals @ totals * len(totals) / (len(totals) - 1)
    return float(np.sqrt(variance) / len(centred)), len(totals) - 1


def margin(freedom: int, confidence: float = 0.95) -> float:
    """How many standard errors an interval reaches to each side."""
    return float(stats.t.ppf((1 + confidence) / 2, max(freedom, 1)))
