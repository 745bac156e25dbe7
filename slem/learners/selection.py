"""Choosing columns of a least-squares problem, from its sums of products alone."""

import numpy as np
from scipy.linalg.blas import dger

_REDUNDANT = 1e-5
_LEAST_NOISE = 1e-7


def select(
    sums: np.ndarray, chosen: int, costs: np.ndarray, rows: float | None, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Add and drop columns while that pays, starting from the first `chosen`.

    `sums` has the response last. A column must lower the squared error by its cost, in units of the
    noise, which is estimated from so many `rows`, or else is one. Gives the columns and their
    coefficients.
    """
    table, sizes = np.asfortranarray(_swept(sums, chosen)), sums.diagonal()[:-1]
    inside = np.arange(len(costs)) < chosen
    sign = np.where(inside, -1.0, 1.0)
    least = _REDUNDANT * sizes + 1e-12
    left, related = table.diagonal()[:-1], table[:-1, -1]
    for _ in range(4 * most):
        count = np.count_nonzero(inside)
        noise = 1 if rows is None else max(table[-1, -1] / max(rows - count, 1), _LEAST_NOISE)
        profit = related * related / np.where(inside | (left > least), left, np.inf)
        profit -= sign * noise * costs
        unearned = profit * inside
        column = unearned.argmax() if unearned.max() > 0 or count >= most else profit.argmax()
        if profit[column] <= 1e-6 * noise or (count >= most and not inside[column]):
            break
        _sweep(table, int(column), sign[column])
        inside[column], sign[column] = not inside[column], -sign[column]
    return np.flatnonzero(inside), related[inside]


def _swept(sums: np.ndarray, count: int) -> np.ndarray:
    """What `_sweep` would make of `sums` by adding each of the first columns."""
    inverse = np.linalg.inv(sums[:count, :count])
    slopes = inverse @ sums[:count, count:]
    table = np.empty_like(sums)
    table[:count, :count], table[:count, count:], table[count:, :count] = -inverse, slopes, slopes.T
    table[count:, count:] = sums[count:, count:] - sums[count:, :count] @ slopes
    return table


def _sweep(table: np.ndarray, column: int, sign: float) -> None:
    """Move a column into the regression (1) or out of it (-1), by Goodnight's sweep."""
    pivot, shared = table[column, column], table[:, column].copy()
    dger(-1 / pivot, shared, shared, a=table, overwrite_a=True)
    table[column] = table[:, column] = shared * (sign / pivot)
    table[column, column] = -1 / pivot
