"""False alarms of `heterogeneity` where nothing moderates. A data set with none is covered."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import slem
from benchmarks.conditions import Ask, Condition

CAUSES = ["Age", "Income", "Sex", "Region", "Rare"]
DAG = [(cause, "Y") for cause in [*CAUSES, "X"]] + [(c, "X") for c in [*CAUSES[:3], "Offer"]]
LEVEL = 0.05


def people(variant: int, rows: int, seed: int) -> pd.DataFrame:
    """With `push` towards treatment, and the `level` that the outcome has without it."""
    a, b, c = np.random.default_rng(variant).uniform(0.3, 0.7, 3)
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, 2)), columns=["Age", "Offer"])
    data["Income"], data["Sex"] = random.lognormal(0, 0.8, rows), random.binomial(1, 0.5, rows)
    data["Region"] = random.choice([*"abcd"], rows, p=[0.5, 0.3, 0.14, 0.06])
    data["Rare"] = random.binomial(1, 0.1, rows)
    age, income = data["Age"], np.log(data["Income"])
    return data.assign(
        push=a * age + b * income + c * data["Sex"] + data["Offer"] / 2 - 0.7,
        level=age + b * age**2 + c * income + a * data["Rare"] + (data["Region"] == "c"),
    )


def skewed(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    data, random = people(variant, rows, seed), np.random.default_rng([seed, 1])
    data["X"] = random.binomial(1, expit(data["push"]))
    noise = (random.gamma(1, size=rows) - 1) * np.exp(data["Age"] / 3)
    return slem.DAGLearner(DAG).fit(data.assign(Y=data["X"] + data["level"] + noise))


def survey(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    """Each of 30 schools has an effect of its own, and lies in one region."""
    data, random = people(variant, rows, seed), np.random.default_rng([seed, 1])
    data["School"] = school = np.arange(rows) % 30
    data["Region"] = data["Region"].to_numpy()[school]
    data["X"], data["Weight"] = random.binomial(1, expit(data["push"])), random.gamma(3, size=rows)
    own_level, own_effect = random.normal(0, 0.6, size=(2, 30))[:, school]
    data["Y"] = data["X"] * (1 + own_effect) + own_level + data["level"] + random.normal(size=rows)
    return slem.DAGLearner(DAG).fit(data, groups="School", weights="Weight")


def events(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    data, random = people(variant, rows, seed), np.random.default_rng([seed, 1])
    data["X"] = random.binomial(1, expit(data["push"]))
    data["Y"] = random.binomial(1, 0.3 * expit(data["level"] - 0.5) * 2.0 ** data["X"])
    return slem.DAGLearner(DAG).fit(data)


def least_p_value(learner: slem.DAGLearner, **question: Any) -> SimpleNamespace:
    """As an interval that holds `LEVEL` exactly when there is no alarm."""
    least = learner.heterogeneity("X", "Y", **question)["p_adjusted"].min()
    return SimpleNamespace(estimate=least, ci_low=0.0, ci_high=least)


def no_alarm(**question: Any) -> dict[str, Ask]:
    asked = partial(least_p_value, **question)
    return {"no false moderator": Ask(asked, lambda variant: LEVEL, bounded=False)}


CONDITIONS = [
    Condition("no moderator, skew and rare levels", 150, skewed, no_alarm()),
    Condition("no moderator, weights and 30 groups", 300, survey, no_alarm()),
    Condition("no moderator of a risk ratio", 400, events, no_alarm(scale="ratio")),
]
