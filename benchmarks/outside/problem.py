"""One data set with its question and its truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Problem:
    """`data` has the treatment X, the outcome Y and covariates. `effects` has each row's truth."""

    data: pd.DataFrame
    effects: np.ndarray
    among: str | None
    unit: float = 1.0  # what errors are divided by, so that data sets can be pooled

    @property
    def truth(self) -> float:
        """The mean effect in these very rows, as ACIC 2016 defined it."""
        return float(self.effects[self.data["X"] == 1 if self.among else slice(None)].mean())
