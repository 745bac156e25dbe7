"""What a candidate is trained on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Predictor = Callable[[np.ndarray], np.ndarray]


class Task(NamedTuple):
    """Standardised inputs and a target. `counts` weigh the rows."""

    x: np.ndarray
    y: np.ndarray
    counts: np.ndarray
    classify: bool
    seed: int

    def take(self, rows: np.ndarray | slice) -> "Task":
        """Each column lies together in memory, since that is how candidates read them."""
        return self._replace(
            x=np.asfortranarray(self.x[rows]), y=self.y[rows], counts=self.counts[rows]
        )

    def sample(self, most_rows: float) -> "Task":
        if len(self.x) <= most_rows:
            return self
        random = np.random.default_rng(self.seed)
        return self.take(np.sort(random.choice(len(self.x), int(most_rows), replace=False)))


def curved_columns(x: np.ndarray) -> np.ndarray:
    """Those with more than two values."""
    return np.flatnonzero(((x > x.min(axis=0)) & (x < x.max(axis=0))).any(axis=0))
