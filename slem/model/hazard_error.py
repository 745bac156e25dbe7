"""What the error of a fitted hazard adds to that of an estimate.

Next to nothing, where rows that were followed can be weighted up for those that were not. But late
entrants, say, have no counterpart at a far horizon, and their risk is the hazard's word alone.
"""

from collections.abc import Callable

import numpy as np

from slem.data.matrices import products
from slem.learners.linear import standardiser, with_intercept

_STEADYING = 1.0  # the precision of a coefficient that the rows say nothing about


class HazardError:
    """Taken to be that of a logistic regression on `x`, whose coefficients drift along `trends`."""

    def __init__(
        self,
        x: np.ndarray,
        counts: np.ndarray,
        hazard_in: Callable[[int], np.ndarray],
        periods: int,
        spans: np.ndarray,
        struck: np.ndarray,
    ) -> None:
        self.trends = np.vander(np.linspace(-1, 1, periods), min(periods, 2))
        self._x = with_intercept(standardiser(x)(x))
        self._counts = counts
        surprises = np.zeros((self.trends.shape[1], len(x)))
        variances = np.zeros((self.trends.shape[1], *surprises.shape))
        for period, trend in enumerate(self.trends):
            hazard = hazard_in(period) * (period < spans)
            surprises += np.outer(trend, (struck & (spans == period + 1)) - hazard)
            variances += np.multiply.outer(np.outer(trend, trend), counts * hazard * (1 - hazard))
        curvature = np.block([[products(self._x, v, self._x) for v in row] for row in variances])
        curvature += _STEADYING * np.eye(len(curvature))
        self._surprises, self._inverse = surprises, np.linalg.inv(curvature)

    def noise(self, slopes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What each entry adds to the error of totals, with a column of `weights` for each total.

        `slopes` has a row for each trend: how an entry's outcome moves with its log odds along it.
        """
        sums = np.vstack([products(self._x, self._counts * each, weights) for each in slopes])
        pulls = np.split(self._inverse @ sums, len(slopes))
        noise = np.zeros(weights.shape)
        for pull, surprises in zip(pulls, self._surprises, strict=True):
            noise += self._x @ pull * surprises[:, None]
        return noise
