"""Summaries from which no one row's value can be read, since plots are saved and sent on."""

import numpy as np
from numpy.typing import ArrayLike

FEWEST = 5  # rows behind any mark


def crowded(weights: ArrayLike) -> bool:
    """Whether rows with these weights are worth FEWEST equal ones, so that none stands out."""
    weights = np.asarray(weights, dtype=float)
    return _crowded(weights.sum(), weights @ weights)


def _crowded(total: float, squares: float) -> bool:
    return bool(total > 0 and total**2 >= (FEWEST - 1e-9) * squares)


def crowded_range(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """The ends at or beyond each of which lie at least FEWEST of the known values that count."""
    known = np.sort(values[np.isfinite(values) & (True if weights is None else weights > 0)])
    depth = min(FEWEST - 1, (len(known) - 1) // 2)
    return float(known[depth]), float(known[-1 - depth])


def pooled_counts(
    values: np.ndarray, edges: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """A histogram in which bins that are not `crowded` share their rows with their neighbours.

    The few most extreme values count as if they lay at the ends of `crowded_range`.
    """
    weights = np.ones(len(values)) if weights is None else weights
    values = np.clip(values, *crowded_range(values, weights))
    # As lists, since the loops below run on each move of a slider.
    counts, squares = (np.histogram(values, edges, weights=weights**n)[0].tolist() for n in (1, 2))

    def enough(run: slice) -> bool:
        return _crowded(sum(counts[run]), sum(squares[run]))

    runs: list[slice] = []
    for at in np.flatnonzero(counts):
        start = runs.pop().start if runs and not enough(runs[-1]) else at
        runs.append(slice(start, at + 1))
    # A heavy row near the end has nobody after it to hide among, so it takes in earlier bins.
    while len(runs) > 1 and not enough(runs[-1]):
        runs[-2:] = [slice(runs[-2].start, runs[-1].stop)]
    pooled = np.zeros(len(counts))
    for run in filter(enough, runs):
        pooled[run] = sum(counts[run]) / (run.stop - run.start)
    return pooled


def crowded_times(times: np.ndarray, events: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The first and last of `times`, and others with `crowded` events between any two."""
    kept = [times[0]]
    for time in times[1:-1]:
        since, later = (
            (kept[-1] < events) & (events <= time),
            (time < events) & (events <= times[-1]),
        )
        if crowded(weights[since]) and crowded(weights[later]):
            kept.append(time)
    return np.unique([*kept, times[-1]])
