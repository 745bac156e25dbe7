"""Intervals for a probability that rests on few events, where its standard error says little."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from slem.inference.estimates import Estimates

_FEW = 15


def has_few_events(mean: Estimates, rows: float) -> bool:
    return bool(rows * min(mean.values[0], 1 - mean.values[0]) < _FEW)


def as_proportion(mean: Estimates, rows: float) -> Estimates:
    """With Wilson's interval. `rows` is how many equally weighted rows would be as precise."""
    share = mean.values.clip(0, 1)
    if rows * share[0] * (1 - share[0]) > 1:  # enough to see what groups and gaps cost
        rows = min(rows, share[0] * (1 - share[0]) / mean.se[0] ** 2)
    return replace(mean, values=share, limits=partial(_wilson, share, rows))


def _wilson(share: np.ndarray, rows: float, miss: float) -> tuple[np.ndarray, np.ndarray]:
    pull = stats.norm.isf(miss / 2) ** 2 / rows
    centre, reach = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    return ((centre - reach) / (1 + pull)).clip(0, share), ((centre + reach) / (1 + pull)).clip(
        share, 1
    )
