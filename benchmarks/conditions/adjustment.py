"""One treatment by adjustment: effects, curves, mediation and arrows."""

from functools import partial
from typing import Any

import pandas as pd

import slem
from benchmarks import hard_worlds, study
from benchmarks.conditions import Ask, Condition

QUESTION = "X", "Y"
AMONG = {"B": 1}
MODERATOR = {"by": "C", "values": [-1.2, 0, 1.2]}
DOSES = {"values": [0.5, 1, 2]}
# Each estimator: how to ask the learner, and how to ask the truth.
ESTIMATORS: dict[str, tuple[Any, Any]] = {
    "effect": (lambda ask: ask.effect(*QUESTION),) * 2,
    "ratio": (lambda ask: ask.effect(*QUESTION, scale="ratio"),) * 2,
    "ratio of means": (lambda ask: ask.effect(*QUESTION, scale="ratio"),) * 2,
    "odds ratio": (lambda ask: ask.effect(*QUESTION, scale="odds ratio"),) * 2,
    "two values": (lambda ask: ask.effect(*QUESTION, 0.5, 2),) * 2,
    "subgroup": (lambda ask: ask.effect(*QUESTION, among=AMONG),) * 2,
    "the treated": (lambda ask: ask.effect(*QUESTION, among="treated"),) * 2,
    "moderation": (lambda ask: ask.moderation(*QUESTION, **MODERATOR),) * 2,
    "moderation, set": (lambda ask: ask.moderation(*QUESTION, **MODERATOR, kind="set"),) * 2,
    "response curve": (lambda ask: ask.response_curve(*QUESTION, **DOSES),) * 2,
    "direct": (lambda ask: ask.mediation(*QUESTION).loc[["direct"]],) * 2,
    "indirect": (lambda ask: ask.mediation(*QUESTION).loc[["indirect"]],) * 2,
    "arrow": (
        lambda learner: learner.path_effects().query("source == 'X' and target == 'Y'"),
        lambda truth: truth.path_effect(*QUESTION),
    ),
    "bootstrapper": (lambda learner: bootstrapped(learner), lambda truth: truth.effect(*QUESTION)),
}
CELLS = {
    ("plain", 100): ["effect", "subgroup", "moderation", "indirect", "arrow", "bootstrapper"],
    ("plain", 1000): ["effect", "the treated", "moderation, set", "direct", "indirect"],
    ("plain", 20_000): ["effect", "moderation", "arrow"],
    ("dropout", 100): ["effect"],
    ("dropout", 1000): ["effect", "subgroup", "moderation", "indirect", "arrow"],
    ("dropout", 20_000): ["effect"],
    ("gaps in confounders", 100): ["effect"],
    ("gaps in confounders", 1000): ["effect", "moderation", "arrow"],
    ("gaps in treatment and mediator", 1000): ["effect", "direct", "indirect"],
    ("skewed outcome", 100): ["effect", "ratio of means"],
    ("skewed outcome", 1000): ["effect", "moderation"],
    ("skewed treatment", 100): ["effect", "two values"],
    ("skewed treatment", 1000): ["effect", "response curve", "arrow"],
    ("rare outcome", 1000): ["effect", "ratio", "odds ratio", "subgroup", "arrow"],
    ("rare treatment", 1000): ["effect", "the treated"],
    ("groups", 1000): ["effect", "moderation", "indirect"],
    ("copied rows", 400): ["effect"],
}


def bootstrapped(learner: slem.DAGLearner) -> pd.DataFrame:
    """With two quick learners, since each data set takes 30 whole fits."""
    result = slem.bootstrapper(
        30,
        data=learner.data_,
        dag=study.carrying(learner.dag, *QUESTION),
        int_nodes_val={"X": 0},
        int_nodes_valb={"X": 1},
        learner_list=["LR", "poly"],
        k=3,
        n_jobs=1,
    )
    return result.summary().loc[["Y"]]


def fitted(name: str, variant: int, rows: int, seed: int) -> slem.DAGLearner:
    data = hard_worlds.CONDITIONS[name].sample(variant, rows, seed)
    learner = slem.DAGLearner(hard_worlds.DAG, n_jobs=1)
    return learner.fit(data, groups="group" if name == "groups" else None)


def asking(name: str, estimator: str) -> Ask:
    of_learner, of_truth = ESTIMATORS[estimator]
    world = hard_worlds.CONDITIONS[name].world
    return Ask(
        of_learner,
        lambda variant: of_truth(world(variant).truth(1_000_000)),
        "ratio" in estimator.split(),
    )


CONDITIONS = [
    Condition(name, rows, partial(fitted, name), {each: asking(name, each) for each in estimators})
    for (name, rows), estimators in CELLS.items()
]
