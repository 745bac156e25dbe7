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
    variance, of_rows_alone = share[0] * (1 - share[0]), (mean.influence.by_row() ** 2).sum()
    if (events := rows * variance) > 1:
        # Which weights the events fell on is mostly luck until there are several.
        rows *= (variance / of_rows_alone / rows) ** (events / (events + _TELLING))
        rows *= min(of_rows_alone / mean.se[0] ** 2, 1)  # what groups and gaps cost
    return replace(mean, values=share, limits=partial(_wilson, share, rows))


def unseen_events(
    outcome: np.ndarray, leverage: np.ndarray, weights: np.ndarray
) -> np.ndarray | None:
    """Residuals that add two events' worth of variance, fading out between 10 and 20 events.

    An outcome that is mostly one value may show no spread at all in the rows that matter most,
    by their `leverage` times their `weights`. None if nothing is to be added.
    """
    seen = outcome[~np.isnan(outcome)]
    usual = outcome == np.quantile(seen, 0.5, method="lower")
    if not 0.5 <= (share := usual.sum() / len(seen)) < 1:
        return None
    squares = ((column * weights) ** 2 for column in leverage.T)
    events = (1 - share) * np.median([each.sum() ** 2 / (each @ each + 1e-300) for each in squares])
    if not (variance := seen.var() * np.clip(4 - events / 5, 0, 2) / max(events, 1) / share):
        return None
    # Signs that alternate between like rows leave the estimate's other errors as they are.
    carried = leverage[usual] * weights[usual, None]
    added, ranked = np.zeros(len(outcome)), np.flatnonzero(usual)[np.lexsort(carried.round(9).T)]
    added[ranked] = np.sqrt(variance) * (-1.0) ** np.arange(len(ranked))
    return added


def _wilson(share: np.ndarray, rows: float, miss: float) -> tuple[np.ndarray, np.ndarray]:
    pull = stats.norm.isf(miss / 2) ** 2 / rows
    centre, reach = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    return ((centre - reach) / (1 + pull)).clip(0, share), ((centre + reach) / (1 + pull)).clip(
        share, 1
    )
