"""Arithmetic with sampling weights."""

import numpy as np


def relative(weights: np.ndarray) -> np.ndarray:
    """Weights with a mean of one among those above zero, the same whatever their unit was.

    Rounding removes the last-digit differences that a change of unit leaves.
    """
    return (weights * np.count_nonzero(weights) / (weights.sum() or 1)).round(9)


def in_proportion(weights: np.ndarray) -> np.ndarray:
    """As many positions as weights, each as often as its weight asks. Even ones give each once."""
    if not np.ptp(weights):
        return np.arange(len(weights))
    ends = weights.cumsum()
    return ends.searchsorted((np.arange(len(ends)) + 0.5) * ends[-1] / len(ends))


def mean_of_known(values: np.ndarray, weights: np.ndarray) -> float:
    """NaN if no row that counts has a value."""
    known = ~np.isnan(values) & (weights > 0)
    return float(np.average(values[known], weights=weights[known])) if known.any() else np.nan


def unless_even(weights: np.ndarray) -> np.ndarray | None:
    """For scikit-learn, whose estimators take a quicker way when they are given none."""
    return weights if np.ptp(weights) else None


def as_counts(weights: np.ndarray) -> np.ndarray:
    """Scaled so that their sum is the number of equal rows that would be as precise (Kish)."""
    return weights * (weights.sum() / (weights @ weights))


def as_if_among(weights: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Each row's weight if it had been `inside`, where those clearly had other chances of being
    sampled, as a study's cases have.
    """
    logs = np.log(weights)
    own, others = logs[inside], logs[~inside]
    if not len(own) or not len(others):
        return weights
    gap = own.mean() - others.mean()
    by_chance = 9 * max(own.var(), others.var()) * (1 / len(own) + 1 / len(others))
    if gap**2 <= by_chance + 1e-12:
        return weights
    return np.where(inside, weights, weights * np.exp(gap - by_chance / gap))
