"""Times to an event, with censoring that depends on a confounder and on a mediator."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import slem
from benchmarks.conditions import Ask, Condition

DAG = "A -> X; B -> X; A -> T; B -> T; X -> T; X -> M; A -> M; M -> T"
HORIZON, TIMES = 10, [2.5, 5, 10]


def people(variant: int, rows: int, seed: int, rate: float, x: int | None = None) -> pd.DataFrame:
    """With each row's true time `T` and its time of censoring `C`. `x` sets the treatment."""
    size = np.random.default_rng([variant, 12]).uniform(0.7, 1.3, 9)
    random = np.random.default_rng([seed, 13])
    a, noise, luck = *random.normal(size=(2, rows)), random.random(rows)
    b = random.binomial(1, 0.4, rows)
    given = luck < expit(0.6 * size[0] * a - 0.6 * size[1] * (b - 0.4))
    treated = given * 1 if x is None else np.full(rows, x)
    m = 0.7 * size[2] * treated + 0.3 * a + noise
    danger = 0.4 * size[3] * a + 0.15 * size[4] * a**2 + 0.4 * b + 0.5 * size[5] * m
    danger += treated * (0.2 * a - 0.8 * size[6])
    leaving = 0.6 * size[7] * m + 0.4 * size[8] * b - 0.2 * a
    # The treated fail later and then faster, so that hazards are not proportional.
    t = HORIZON * (random.exponential(size=rows) / rate / np.exp(danger)) ** (1 - 0.25 * treated)
    c = np.minimum(HORIZON * random.exponential(size=rows) / 0.35 / np.exp(leaving), 1.5 * HORIZON)
    return pd.DataFrame({"A": a, "B": b, "X": treated, "M": m, "T": t, "C": c})


def fitted(rate: float, untidy: bool, variant: int, rows: int, seed: int) -> slem.DAGLearner:
    data = people(variant, rows, seed, rate)
    data["event"], data["T"] = data["T"] <= data["C"], data[["T", "C"]].min(axis=1)
    if untidy:  # whole periods, and a confounder that those with early events lack more often
        early = data["event"] & (data["T"] < HORIZON / 2)
        lost = np.random.default_rng([seed, 14]).random(rows) < np.where(early, 0.3, 0.1)
        data = data.assign(T=np.ceil(data["T"]), A=data["A"].mask(lost))
    return slem.DAGLearner(DAG, n_jobs=1).fit(data.drop(columns="C"), events={"T": "event"})


@cache
def risks(rate: float, variant: int) -> np.ndarray:
    """By arm and time."""
    arms = (people(variant, 1_000_000, 0, rate, x)["T"].to_numpy() for x in (0, 1))
    return np.array([(times[:, None] <= TIMES).mean(axis=0) for times in arms])


def effect(learner: slem.DAGLearner, **asked: Any) -> Any:
    return learner.effect("X", "T", horizon=HORIZON, **asked)


def asks(rate: float, *names: str) -> dict[str, Ask]:
    every = {
        "effect": Ask(effect, lambda variant: np.diff(risks(rate, variant)[:, -1])),
        "ratio": Ask(
            partial(effect, scale="ratio"),
            lambda variant: risks(rate, variant)[1, -1] / risks(rate, variant)[0, -1],
            log=True,
        ),
        "risk curves": Ask(
            lambda learner: learner.risk_curves("X", "T", times=TIMES), partial(risks, rate)
        ),
    }
    return {name: every[name] for name in names}


CONDITIONS = [
    Condition(
        "informative censoring",
        1000,
        partial(fitted, 0.4, False),
        asks(0.4, "effect", "ratio", "risk curves"),
    ),
    Condition("censoring, few events", 300, partial(fitted, 0.1, False), asks(0.1, "effect")),
    Condition("censoring, ties and gaps", 600, partial(fitted, 0.4, True), asks(0.4, "effect")),
]
