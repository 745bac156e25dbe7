"""Intervals that rest on few events, where the residuals say little about the error."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from slem.inference.estimates import Estimates

_FEW = 15
_TELLING = 5


def has_few_events(mean: Estimates, rows: float) -> bool:
    return bool(rows * min(mean.values[0], 1 - mean.values[0]) < _FEW)


def as_proportion(mean: Estimates, rows: float) -> Estimates:
    """With Wilson's interval. `rows` is how many equally weighted rows would be as precise."""
    share = mean.values.clip(0, 1)
    variance, of_rows_alone = share[0] * (1 - share[0]), (mean.influence**2).sum()
    if (events := rows * variance) > 1:
        # Which weights the events fell on is mostly luck until there are several.
        rows *= (variance / of_rows_alone / rows) ** (events / (events + _TELLING))
        rows *= min(of_rows_alone / mean.se[0] ** 2, 1)  # what groups and gaps cost
    return replace(mean, values=share, limits=partial(_wilson, share, rows))


def unseen_events(outcome: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    """Residuals that add two events' worth of variance, fading out between 10 and 20 events.

    An outcome that is mostly one value may show no spread at all in the rows that matter most.
    """
    added, seen = np.zeros(len(outcome)), outcome[~np.isnan(outcome)]
    usual = outcome == np.quantile(seen, 0.5, method="lower")
    if not 0.5 <= (share := usual.sum() / len(seen)) < 1:
        return added
    squares = leverage**2
    events = (1 - share) * np.median(squares.sum(axis=0) ** 2 / ((squares**2).sum(axis=0) + 1e-300))
    variance = seen.var() * np.clip(4 - events / 5, 0, 2) / max(events, 1) / share
    # Signs that alternate between like rows leave the estimate's other errors as they are.
    ranked = np.flatnonzero(usual)[np.lexsort(leverage[usual].round(9).T)]
    added[ranked] = np.sqrt(variance) * (-1.0) ** np.arange(len(ranked))
    return added


def _wilson(share: np.ndarray, rows: float, miss: float) -> tuple[np.ndarray, np.ndarray]:
    pull = stats.norm.isf(miss / 2) ** 2 / rows
    centre, reach = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    return ((centre - reach) / (1 + pull)).clip(0, share), ((centre + reach) / (1 + pull)).clip(
        share, 1
    )
