"""What the error of a fitted hazard adds to that of an estimate.

Next to nothing, where rows that were followed can be weighted up for those that were not. But late
entrants, say, have no counterpart at a far horizon, and their risk is the hazard's word alone.
"""

import numpy as np

from slem.learners.linear import standardiser, with_intercept

_STEADYING = 1.0  # the precision of a coefficient that the rows say nothing about


class HazardError:
    """Taken to be that of a logistic regression on `x`, whose coefficients drift along `trends`.

    The arrays that are given have a row for each entry, and all but `x` a column for each period.
    """

    def __init__(
        self,
        x: np.ndarray,
        counts: np.ndarray,
        hazards: np.ndarray,
        spans: np.ndarray,
        struck: np.ndarray,
    ) -> None:
        periods = hazards.shape[1]
        self.trends = np.vander(np.linspace(-1, 1, periods), min(periods, 2))
        self._x = with_intercept(standardiser(x)(x))
        self._counts = counts[:, None]
        surprises = np.zeros((self.trends.shape[1], len(x)))
        variances = np.zeros((self.trends.shape[1], *surprises.shape))
        for period, trend in enumerate(self.trends):
            hazard = hazards[:, period] * (period < spans)
            surprises += np.outer(trend, (struck & (spans == period + 1)) - hazard)
            variances += np.multiply.outer(np.outer(trend, trend), counts * hazard * (1 - hazard))
        curvature = np.vstack([self._x.T @ self._by_term(each.T) for each in variances])
        curvature += _STEADYING * np.eye(len(curvature))
        self._surprises, self._inverse = surprises.T, np.linalg.inv(curvature)

    def noise(self, slopes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What each entry adds to the error of totals, with a column of `weights` for each total.

        `slopes` says how each entry's outcome moves as its log odds move along each trend.
        """
        pull = self._inverse @ (self._by_term(slopes).T @ (self._counts * weights))
        return self._by_term(self._surprises) @ pull

    def _by_term(self, along_trends: np.ndarray) -> np.ndarray:
        return np.hstack([self._x * each[:, None] for each in along_trends.T])
