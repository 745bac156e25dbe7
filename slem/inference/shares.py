"""The share that a part is of a total, with Fieller's interval."""

import numpy as np

from slem.inference.estimates import Estimates


def share_of(part: Estimates, total: Estimates) -> tuple[float, float, float]:
    """The share and its limits: the shares s at which (1 - s) part - s rest could be zero.

    Each limit takes the part's margin on its own side, so it passes 0 just when the part's does.
    If the total may be zero the interval is unbounded, and only a share from 0 to 1 is given.
    """
    rest = Estimates.joined({0: total, 1: part}).combined(np.array([[1.0, -1.0]]))
    (own,), (whole,) = part.values, total.values
    if np.isnan(own + whole) or not whole:
        return np.nan, np.nan, np.nan
    share = own / whole
    if min(part.se[0], rest.se[0]) <= 1e-9 * total.se[0]:  # all or nothing, by assumption
        return share, share, share
    shared = total.se[0] ** 2 - part.se[0] ** 2 - rest.se[0] ** 2
    correlation = np.clip(shared / (2 * part.se[0] * rest.se[0]), -1, 1)
    other = np.ptp(rest.interval()) / 2
    margins = np.abs(np.ravel(part.interval()) - own)[:: 1 if whole > 0 else -1]
    linear = margins**2 + correlation * margins * other
    # The limits solve a s² - 2 b s + c = 0.
    a = whole**2 - linear - correlation * margins * other - other**2
    b, c = own * whole - linear, own**2 - margins**2
    if a.min() <= 0 or np.prod(total.interval()) <= 0:
        return share if 0 <= share <= 1 else np.nan, -np.inf, np.inf
    low, high = (b + np.array([-1, 1]) * np.sqrt(np.maximum(b**2 - a * c, 0))) / a
    return share, low, high
