"""Each group's own level of a variable, so that a person's known values inform their lost ones."""

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit, logsumexp

_PLACES = np.linspace(-3.6, 3.6, 25)  # on a standard normal scale


class GroupLevels:
    """A random intercept, drawn afresh each time. `units` numbers each row's group."""

    def __init__(self, units: np.ndarray, random: np.random.Generator) -> None:
        self._units, self._random = units, random
        self._between: float | None = None

    def draw(
        self, x: np.ndarray, y: np.ndarray, rows: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Every row's level, given the inputs `x` and values `y` of `rows`."""
        units, count = self._units[rows], self._units.max() + 1
        sizes, both = np.bincount(units, minlength=count), np.column_stack([x, y])
        sums = np.column_stack([np.bincount(units, column, count) for column in both.T])
        means = sums / np.maximum(sizes, 1)[:, None]

        def residual_weights(removed: np.ndarray) -> np.ndarray:
            """Regress with this share of each group's means taken out."""
            part = (both - (removed[:, None] * means)[units]) * np.sqrt(weights)[:, None]
            return np.append(-np.linalg.lstsq(part[:, :-1], part[:, -1], rcond=1e-8)[0], 1)

        inside = (both - means[units]) @ residual_weights(np.ones(count))
        if (freedom := len(y) - np.count_nonzero(sizes) - x.shape[1]) < 1:
            return np.zeros(len(self._units))
        within = inside @ inside / freedom + 1e-9 * y.var() + 1e-100
        # Drawing the levels and their variance in turn settles slowly, so the variance is iterated.
        between = within if self._between is None else self._between
        for _ in range(3):
            trust = sizes * between / (sizes * between + within)
            centre = trust * (means @ residual_weights(1 - np.sqrt(1 - trust)))
            between = np.mean((centre**2 + (1 - trust) * between)[sizes > 0])
        self._between = between
        spread = np.sqrt((1 - trust) * between)
        return (centre + spread * self._random.normal(size=count))[self._units]


class GroupOdds:
    """The same for a variable with levels: a logistic model with a random intercept.

    A group has one place on a normal scale, which moves each level's log odds by its own amount.
    """

    def __init__(self, units: np.ndarray, random: np.random.Generator) -> None:
        self._units, self._random = units, random
        self._last: optimize.OptimizeResult | None = None

    def draw(
        self, x: np.ndarray, y: np.ndarray, rows: np.ndarray, weights: np.ndarray, start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients, and what every row's group adds to its log odds of stopping.

        `start` has the coefficients as they were, and zeros once the terms have changed.
        """
        units, count, stops = self._units[rows], self._units.max() + 1, np.arange(start.shape[1])
        member = sparse.csr_array((np.ones(len(y)), (units, np.arange(len(y)))), (count, len(y)))
        counted = member @ weights / np.maximum(member.sum(axis=1), 1)
        stopped, reached = (y[:, None] == stops)[:, None], (y[:, None] >= stops)[:, None]
        ridge = np.array([0.01, *[0.2] * (x.shape[1] - 1), 0.02])[:, None]

        def evidence(fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Each group's log probability of each place and its values, and each row's misses."""
            chances = expit((x @ fitted[:-1])[:, None] + _PLACES[:, None] * fitted[-1])
            misses = (stopped - chances) * reached
            return member @ np.log1p(1e-12 - abs(misses)).sum(axis=2) - _PLACES**2 / 2, misses

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            joint, misses = evidence(fitted := flat.reshape(-1, len(stops)))
            total = logsumexp(joint, axis=1)
            misses *= (np.exp(joint - total[:, None]) * counted[:, None])[units, :, None]
            slope = np.vstack([x.T @ misses.sum(axis=1), _PLACES @ misses.sum(axis=0)])
            return (ridge * fitted**2).sum() / 2 - counted @ total, (ridge * fitted - slope).ravel()

        first, options = np.vstack([start, np.ones(len(stops))]), {"gtol": 0.02 * np.sqrt(count)}
        if self._last and start.any():
            first = self._last.x
            options["hess_inv0"] = (self._last.hess_inv + self._last.hess_inv.T) / 2
        self._last = optimize.minimize(loss, first.ravel(), jac=True, options=options)
        fitted = self._last.x.reshape(-1, len(stops))
        joint, _ = evidence(fitted)
        places = _PLACES[(joint + self._random.gumbel(size=joint.shape)).argmax(axis=1)]
        return fitted[:-1], places[self._units, None] * fitted[-1]
