"""Conditional indirect effects with their index, and a serial path."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import expit

import slem
from benchmarks.conditions import Ask, Condition

VALUES = np.array([-1.0, 0.0, 1.0])
MODERATED = "Z -> {X M Y}; {X W} -> {M Y}; M -> Y"
SERIAL = "Z -> {X M N Y}; X -> {M N Y}; M -> {N Y}; N -> Y"


def strengths(variant: int) -> np.ndarray:
    """Of the first and second arrows, of the moderator on each, and of the confounder."""
    low, high = [0.5, 0.4, 0.2, 0.1, 0.5], [0.8, 0.7, 0.4, 0.2, 0.9]
    return np.random.default_rng([variant, 8]).uniform(low, high)


def moderated(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    """W moderates both arrows, so the effect is a curve. Z bends, and the noise is skewed."""
    random = np.random.default_rng([variant, seed])
    a, b, on_a, on_b, pull = strengths(variant)
    z, w, noise = random.normal(size=(3, rows))
    x = random.binomial(1, expit(pull * z))
    m = (a + on_a * w) * x + pull * np.abs(z) + noise
    y = 0.3 * x + (b + on_b * w) * m + pull * z**2 / 2 + random.gamma(4, 0.5, rows)
    data = pd.DataFrame({"Z": z, "W": w, "X": x, "M": m, "Y": y})
    return slem.DAGLearner(MODERATED).fit(data)


def serial(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    """A tenth of the first mediator is missing, and more so among the treated."""
    random = np.random.default_rng([variant, seed])
    a, b, between, own, pull = strengths(variant)
    z, *noise = random.normal(size=(4, rows))
    x = random.binomial(1, expit(pull * z))
    m = a * x + pull * z + noise[0]
    n = 0.3 * x + between * m + pull * np.sin(z) + noise[1]
    y = 0.2 * x + own * m + b * n + pull * z**2 / 2 + noise[2]
    m = np.where(random.random(rows) < 0.05 + 0.1 * x, np.nan, m)
    return slem.DAGLearner(SERIAL).fit(pd.DataFrame({"Z": z, "X": x, "M": m, "N": n, "Y": y}))


@lru_cache(maxsize=1)
def by_moderator(learner: slem.DAGLearner) -> pd.DataFrame:
    return learner.mediation("X", "Y", by="W", values=VALUES)


def true_conditional(variant: int) -> np.ndarray:
    a, b, on_a, on_b, _ = strengths(variant)
    return (a + on_a * VALUES) * (b + on_b * VALUES)


def true_index(variant: int) -> float:
    """W is symmetric, so the line through the curve has the slope at its mean."""
    a, b, on_a, on_b, _ = strengths(variant)
    return a * on_b + b * on_a


def share_mediated(learner: slem.DAGLearner) -> pd.Series:
    row = learner.mediation("X", "Y").loc["indirect", ["share", "share_low", "share_high"]]
    return row.set_axis(["estimate", "ci_low", "ci_high"]).astype(float)


def true_share(variant: int) -> float:
    a, b, between, own, _ = strengths(variant)
    indirect = a * own + (0.3 + a * between) * b
    return indirect / (indirect + 0.2)


CONDITIONAL = {
    "conditional indirect": Ask(lambda fit: by_moderator(fit).loc["indirect"], true_conditional),
    "index": Ask(lambda fit: by_moderator(fit).loc[["index"]], true_index),
}
PATH = Ask(
    lambda fit: fit.mediation("X", "Y").loc[["X → M → N → Y"]],
    lambda variant: strengths(variant)[:3].prod(),
)
SHARE = Ask(share_mediated, true_share, bounded=False)
CONDITIONS = [
    Condition("both stages moderated", 500, moderated, CONDITIONAL),
    Condition("serial mediators with gaps", 400, serial, {"serial path": PATH, "share": SHARE}),
]
