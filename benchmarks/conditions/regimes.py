"""Treatments over time: feedback, a dynamic rule, shifted doses, and dropout."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import slem
from benchmarks.conditions import Ask, Condition

TREATMENTS = ["A0", "A1", "A2"]
# From the wave, its covariate and the treatment that a person would have had, to the one they get.
Policy = Callable[[int, np.ndarray, np.ndarray], Any]


def people(
    variant: int, rows: int, seed: int, policy: Policy, waves: int = 3, doses: bool = False
) -> pd.DataFrame:
    """Each treatment answers a covariate and moves the next, which shares a hidden cause with Y."""
    pull, feedback, gain, bend = np.random.default_rng(variant).uniform(0.7, 1.3, 4)
    random = np.random.default_rng([variant, seed])
    hidden, columns = random.normal(size=rows), {}
    level = given = total = np.zeros(rows)
    for wave in range(waves):
        level = 0.4 * level - 0.6 * feedback * given + 0.5 * hidden + random.normal(0, 0.8, rows)
        score = 0.6 * pull * level + 0.5 * given - 0.2
        own = score + random.normal(size=rows) if doses else random.random(rows) < expit(score)
        given = np.broadcast_to(policy(wave, level, own), rows).astype(float)
        total = total + gain * given * (0.5 + 0.3 * np.tanh(level)) - 0.4 * level
        columns |= {f"L{wave}": level, f"A{wave}": given}
    outcome = total + 0.25 * bend * level**2 - hidden + random.normal(size=rows)
    return pd.DataFrame(columns | {"Y": outcome})


def observed(wave: int, level: np.ndarray, own: np.ndarray) -> np.ndarray:
    return own


def fit(variant: int, rows: int, seed: int, lost: bool = False, **world: Any) -> slem.DAGLearner:
    data = people(variant, rows, seed, observed, **world)
    if lost:  # some leave after the first wave, and more before the outcome
        early, late = np.random.default_rng([seed, 1]).random((2, rows))
        data.loc[late < expit(data["L1"] + 0.5 * data["A1"] - 1.8), "Y"] = np.nan
        data.loc[early < expit(0.7 * data["L0"] - 0.5 * data["A0"] - 1.8), "L1":] = np.nan
    names = list(data)[:-1]
    arrows = [*pairwise(names), *zip(names, names[2:], strict=False)]
    arrows += [(name, "Y") for name in names] + [("U", name) for name in (*names[::2], "Y")]
    dag = slem.as_dag(arrows)
    dag.nodes["U"]["latent"] = True
    return slem.DAGLearner(dag).fit(data)


def ask(
    control: Policy, treated: Policy, asked: Mapping[str, Any], waves: int, **world: Any
) -> Ask:
    def truth(variant: int) -> float:
        low, high = (people(variant, 10**6, 0, each, waves, **world) for each in (control, treated))
        return (high["Y"] - low["Y"]).mean()

    return Ask(lambda learner: learner.effect(TREATMENTS[:waves], "Y", **asked), truth)


def always(waves: int) -> Ask:
    return ask(lambda *_: 0, lambda *_: 1, {}, waves)


WHEN_HIGH = ask(
    lambda *_: 0,
    lambda wave, level, own: level > 0,
    {"treated": [lambda row, name=name: row[name] > 0 for name in ("L0", "L1", "L2")]},
    waves=3,
)
SHIFTED = ask(
    observed, lambda wave, level, own: own + 0.5, {"treated": slem.Shift(0.5)}, 2, doses=True
)
CONDITIONS = [
    Condition("feedback", 600, fit, {"always": always(3), "a rule": WHEN_HIGH}),
    Condition("doses over time", 500, partial(fit, waves=2, doses=True), {"shift": SHIFTED}),
    Condition("feedback and dropout", 600, partial(fit, waves=2, lost=True), {"always": always(2)}),
]
