"""Input values that lie far from the rest of their column, and that the outcome belies.

One mistyped value would bend every curve, decide the weights, and get a wild held-out prediction.
A far value that the outcome bears out is information, and stays.
"""

from dataclasses import dataclass

import numpy as np

from slem.learners.candidates import LIBRARY
from slem.learners.task import Task

_MOST_PER_TAIL = 4
_MOST_CELLS = 100_000
_MISFIT = 9.0  # three standard deviations, squared


@dataclass(frozen=True)
class Strays:
    low: np.ndarray  # where the bulk of each column ends
    high: np.ndarray
    stand_ins: dict[tuple[int, int], float]  # by row and column

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, classify: bool, seed: int) -> "Strays":
        tail = min(len(x) // 100 + 1, _MOST_PER_TAIL, len(x) // 20)
        low, middle, high = np.partition(x, ranks := [tail, len(x) // 2, -1 - tail], axis=0)[ranks]
        margin = np.where(high > low, (high - low) / 3, np.inf)
        far = (x < low - margin) | (x > high + margin)
        usual = ~far.any(axis=1)
        if usual.all() or usual.mean() < 0.5:
            return cls(low, high, {})

        others = Task(x, y, np.ones(len(x)), classify, seed).take(usual)
        others = others.sample(max(_MOST_CELLS / x.shape[1], 1000))
        predict = LIBRARY["splines"].fit(others)
        noise = ((predict(others.x) - others.y) ** 2).mean()
        stand_ins = {}
        for row in np.flatnonzero(~usual).tolist():
            readings = np.where(far[row], [x[row], x[row].clip(low, high), middle], x[row])
            fitted = predict(readings)
            variance = fitted * (1 - fitted) if classify else noise
            misfit = ((fitted - y[row]) ** 2 / (variance + 1e-9)).max(axis=1)
            if misfit[0] > _MISFIT + 2 * misfit.min():
                for column in np.flatnonzero(far[row]).tolist():
                    stand_ins[row, column] = readings[misfit.argmin(), column]
        return cls(low, high, stand_ins)

    def replaced(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Copies of training `rows`, with stand-ins wherever a stray value is still far out."""
        x = x.copy() if self.stand_ins else x
        for (row, column), value in self.stand_ins.items():
            outside = (x[:, column] < self.low[column]) | (x[:, column] > self.high[column])
            x[outside & (rows == row), column] = value
        return x
