"""Rival DAGs: the right one's row, and the paired difference that a wrong one makes."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import expit

import slem
from benchmarks.conditions import Ask, Condition

_SHARED = "X -> Y; A -> X; A -> Y; B -> Y; "
RIVALS = {"right": _SHARED + "B -> X", "B as a mediator": _SHARED + "X -> B"}


def strengths(variant: int) -> np.ndarray:
    """Of A and B on X, and of A, B and X on Y."""
    return np.random.default_rng([variant, 12]).uniform(0.5, 1, 5)


def chance(variant: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    on_a, on_b, *_ = strengths(variant)
    return expit(on_a * np.tanh(a) + on_b * b)


def fitted(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    """A bends the outcome, whose noise is skewed."""
    random = np.random.default_rng([variant, seed])
    *_, of_a, of_b, of_x = strengths(variant)
    a, b = random.normal(size=(2, rows))
    x = random.binomial(1, chance(variant, a, b))
    y = of_a * (a + a**2 / 2) + of_b * b + of_x * x + random.gamma(4, 0.5, rows)
    return slem.DAGLearner([]).fit(pd.DataFrame({"A": a, "B": b, "X": x, "Y": y}))


def bias(variant: int) -> float:
    """What leaving out B adds: its gap between the arms at each A, times its effect."""
    points, shares = np.polynomial.hermite_e.hermegauss(60)
    shares = shares / shares.sum()
    treated = chance(variant, points[:, None], points)
    with_x, without = ((p * points) @ shares / (p @ shares) for p in (treated, 1 - treated))
    return float(strengths(variant)[3] * (with_x - without) @ shares)


@lru_cache(maxsize=1)
def compared(learner: slem.DAGLearner) -> pd.DataFrame:
    return slem.compare_dags(learner, RIVALS, "X", "Y")


def difference(learner: slem.DAGLearner) -> pd.DataFrame:
    columns = ["difference", "difference_low", "difference_high"]
    return compared(learner)[columns][1:].set_axis(["estimate", "ci_low", "ci_high"], axis=1)


ASKS = {
    "the right DAG": Ask(lambda learner: compared(learner)[:1], lambda v: strengths(v)[4]),
    "paired difference": Ask(difference, bias),
}
CONDITIONS = [Condition("rival DAGs", 500, fitted, ASKS)]
