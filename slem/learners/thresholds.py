"""Moving a fitted step from its place on the grid to the very value at which the outcome jumps."""

import numpy as np

from slem.learners.pieces import Cuts, Kind, Reader, Term

_LEAST_GAIN = 6.0  # luck gives a few units of noise to the best of many places


def sharpen(
    read: Reader,
    cuts: Cuts,
    terms: list[Term],
    coefficients: np.ndarray,
    weights: np.ndarray,
    misses: np.ndarray,
) -> None:
    """Move each step within its two bins, and update `misses`. All are in units of the noise."""
    pieces = read.pieces
    for piece in sorted({p for term in terms for p in term if pieces.kind[p] >= Kind.STEP_UP}):
        at, column = (piece - len(pieces)) % len(cuts.place), read.x[:, pieces.column[piece]]
        if np.count_nonzero(cuts.column == cuts.column[at]) == 1:
            continue
        low, high = (2 * mean[at] - cuts.place[at] for mean in (cuts.below, cuts.above))
        rows = np.flatnonzero((column >= low) & (column <= high))
        rows = rows[column[rows].argsort(kind="stable")]
        values, was_on = column[rows], read.values(piece)[rows]
        places = np.flatnonzero(values[1:] > values[:-1])
        if len(places) < 2:
            continue
        jumps = np.zeros(len(rows))
        for term, coefficient in zip(terms, coefficients, strict=True):
            if piece in term:
                others = [read.values(other)[rows] for other in term if other != piece]
                jumps += coefficient * np.prod(others, axis=0)
        # What each row adds to the squared error by having the step on, and not off.
        costs = weights[rows] * jumps * (jumps - 2 * (misses[rows] + was_on * jumps))
        passed = costs.cumsum()[places]
        totals = costs.sum() - passed if pieces.kind[piece] == Kind.STEP_UP else passed
        if costs @ was_on - totals.min() > _LEAST_GAIN:
            best = places[totals.argmin()]
            read.move(piece, (values[best] + values[best + 1]) / 2)
            misses[rows] -= (read.values(piece)[rows] - was_on) * jumps
