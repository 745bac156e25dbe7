"""Summaries from which no one row's value can be read, since plots are saved and sent on."""

import numpy as np

FEWEST = 5  # rows behind any mark


def crowded_range(values: np.ndarray) -> tuple[float, float]:
    """The ends at or beyond each of which lie at least FEWEST of the known values."""
    known = np.sort(values[np.isfinite(values)])
    depth = min(FEWEST - 1, (len(known) - 1) // 2)
    return float(known[depth]), float(known[-1 - depth])


def pooled_counts(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A histogram in which sparse bins share their rows evenly with their neighbours.

    The few most extreme values count as if they lay at the ends of `crowded_range`.
    """
    counts = np.histogram(np.clip(values, *crowded_range(values)), edges)[0]
    pooled = np.zeros(len(counts))
    start = None
    for end, count in enumerate(counts, 1):
        if start is None and count:
            start = end - 1
        if start is not None and counts[start:end].sum() >= FEWEST:
            pooled[start:end], start = counts[start:end].mean(), None
    return pooled
