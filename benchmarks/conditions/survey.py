"""Samples in which the chance of being included follows the outcome."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import slem
from benchmarks import hard_worlds
from benchmarks.conditions import Condition
from benchmarks.conditions.adjustment import asking

STRATA = 16


def by_outcome(people: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """About half of them, with weights that differ up to fivefold."""
    chance = 0.18 + 0.72 * expit(people["Y"] + people["A"] / 2 - 1)
    return people.assign(w=people.get("w", 1) / chance)[random.random(len(people)) < chance]


def weighted(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    people = hard_worlds.CONDITIONS["dropout"].world(variant).sample(2 * rows, seed)
    random = np.random.default_rng([seed, 1])
    data = by_outcome(people, random)
    data["Y"] = data["Y"].mask(random.random(len(data)) < expit(data["M"] - 2))
    return slem.DAGLearner(hard_worlds.DAG, n_jobs=1).fit(data, weights="w")


@cache
def population(variant: int) -> pd.DataFrame:
    """Its groups lie in equal strata, by their mean outcome."""
    people = hard_worlds.CONDITIONS["groups"].sample(variant, 800_000, seed=0)
    means = people.groupby("group")["Y"].transform("mean")
    return people.assign(stratum=pd.qcut(means, STRATA, labels=False)).set_index("group")


def stratified(variant: int, rows: int, seed: int) -> slem.DAGLearner:
    """Two groups from each of the lower strata, and four from each of the others."""
    people, random, parts = population(variant), np.random.default_rng([seed, 2]), []
    strata = people["stratum"].iloc[:: hard_worlds.GROUP_SIZE]
    for stratum in range(STRATA):
        drawn = random.choice(
            strata.index[strata == stratum], 2 if stratum < STRATA / 2 else 4, replace=False
        )
        parts.append(people.loc[drawn].assign(w=1 / len(drawn)))
    data = by_outcome(pd.concat(parts).reset_index(), random)
    learner = slem.DAGLearner(hard_worlds.DAG, n_jobs=1)
    return learner.fit(data, weights="w", strata="stratum", groups="group")


CONDITIONS = [
    Condition(
        "weights and dropout",
        600,
        weighted,
        {each: asking("dropout", each) for each in ("effect", "moderation", "arrow")},
    ),
    Condition(
        "strata of groups",
        600,
        stratified,
        {each: asking("groups", each) for each in ("effect", "subgroup")},
    ),
]
