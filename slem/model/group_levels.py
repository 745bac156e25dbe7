"""Each group's own level of a variable, so that a person's known values inform their lost ones."""

import numpy as np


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
