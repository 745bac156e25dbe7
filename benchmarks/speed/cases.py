"""Data and graphs to time calls on. A case's numbers matter only for the work that they cause."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

import slem


@dataclass(frozen=True)
class Case:
    data: pd.DataFrame
    dag: nx.DiGraph
    design: dict[str, Any] = field(default_factory=dict)  # the keywords of `fit`
    var_types: dict[str, str] | None = None
    treatment: str = "X"
    outcome: str = "Y"
    moderator: str = "Z1"
    dose: str = "M"  # a continuous cause of the outcome
    values: tuple[Any, Any] = (0, 1)
    waves: tuple[str, ...] = ()
    horizon: float | None = None
    learner: slem.DAGLearner | None = None

    @property
    def question(self) -> tuple[str, str]:
        return self.treatment, self.outcome

    @property
    def setting(self) -> dict[str, Any]:
        return {self.treatment: self.values[1]}

    def fitted(self, **options: Any) -> slem.DAGLearner:
        learner = slem.DAGLearner(self.dag, self.var_types, n_jobs=1, **options)
        return learner.fit(self.data, **self.design).at_horizon(self.horizon)


def tutorial(rows: int) -> Case:
    study = slem.datasets.tutorial(rows)
    return Case(study.data, study.dag, var_types=study.var_types, moderator="RM")


def nhefs(rows: int) -> Case:
    study = slem.datasets.nhefs()
    names = {"treatment": study.treatment, "outcome": study.outcome, "dose": "Cigarettes/day"}
    return Case(study.data.head(rows), study.dag, moderator="Age", values=("no", "yes"), **names)


def three_variables(rows: int) -> Case:
    case = plain(rows, confounders=1)
    kept = ["Z1", "X", "Y"]
    return Case(case.data[kept], case.dag.subgraph(kept).copy(), dose="Z1")


def plain(rows: int, confounders: int = 6) -> Case:
    """Confounders Z, an instrument I, and X -> M -> Y, with a curve and an interaction."""
    rng = np.random.default_rng(0)
    names = [f"Z{number + 1}" for number in range(confounders)]
    z, i = rng.normal(size=(confounders, rows)), rng.normal(size=rows)
    shared = z.sum(axis=0) / confounders**0.5
    x = 1 * (rng.random(rows) < expit(0.7 * shared + 0.7 * i))
    m = 0.6 * x + 0.3 * z[0] + rng.normal(size=rows)
    y = x * (0.5 + 0.3 * z[0]) + 0.5 * m + shared + np.sin(2 * z[-1]) + rng.normal(size=rows)
    data = pd.DataFrame(z.T, columns=names).assign(I=i, X=x, M=m, Y=y)
    paths = [("I", "X"), ("X", "M"), ("Z1", "M"), ("M", "Y"), ("X", "Y")]
    return Case(data, nx.DiGraph([*product(names, "XY"), *paths]))


def many_variables(rows: int, variables: int, parents: int = 3) -> Case:
    """The plain case, with a web of further variables that feeds its confounders."""
    case, rng = plain(rows), np.random.default_rng(1)
    dag, web = case.dag.copy(), {}
    further = [f"V{number + 1}" for number in range(variables - len(dag))]
    for name in [*further, "Z2", "Z3", "Z4"]:
        causes = rng.permutation(list(web))[:parents].tolist()
        own = case.data[name] if name in case.data else rng.normal(size=rows)
        web[name] = own + sum(np.tanh(web[cause]) for cause in causes) / parents**0.5
        dag.add_edges_from(product(causes, [name]))
    return Case(pd.DataFrame(dict(case.data) | web), dag)


def many_levels(rows: int, categories: int = 5, levels: int = 40) -> Case:
    """Some of the confounders are categories."""
    data = (case := plain(rows)).data
    for name in ["Z2", "Z3", "Z4", "Z5", "Z6"][:categories]:
        data[name] = "area " + pd.qcut(data[name], levels, labels=False).astype(str)
    return case


def gaps(rows: int) -> Case:
    """A tenth of two confounders and of the mediator is missing, and some drop out."""
    data, rng = (case := plain(rows)).data, np.random.default_rng(1)
    data["Y"] = data["Y"].mask(rng.random(rows) < expit(data["Z1"] + data["X"] - 2.5))
    for name in ["Z2", "Z3", "M"]:
        data[name] = data[name].mask(rng.random(rows) < 0.1)
    return case


def groups(rows: int) -> Case:
    case, rng = plain(rows), np.random.default_rng(1)
    person = np.arange(rows) // 5
    data = case.data.assign(person=person, Y=case.data["Y"] + rng.normal(size=rows)[person])
    return replace(case, data=data, design={"groups": "person"})


def weights(rows: int) -> Case:
    case, rng = plain(rows), np.random.default_rng(1)
    data = case.data.assign(weight=rng.lognormal(0, 0.5, rows), stratum=np.arange(rows) % 20)
    return replace(case, data=data, design={"weights": "weight", "strata": "stratum"})


def three_arms(rows: int) -> Case:
    data = (case := plain(rows)).data
    data["X"] = np.where(data["X"], np.where(data.index % 2, "low dose", "high dose"), "placebo")
    return replace(case, values=("placebo", "low dose"))


def yes_no_outcome(rows: int) -> Case:
    data = (case := plain(rows)).data
    data["Y"] = 1 * (data["Y"] > 1.5)
    return case


def time_to_event(rows: int) -> Case:
    case, rng = plain(rows), np.random.default_rng(1)
    event, end = rng.exponential(np.exp(3 - 0.3 * case.data["Y"])), rng.uniform(5, 60, rows)
    data = case.data.assign(Y=np.minimum(event, end), died=1 * (event <= end))
    return replace(case, data=data, design={"events": {"Y": "died"}}, horizon=12)


def front_door(rows: int) -> Case:
    return Case(plain(rows).data, slem.parse_dag("X -> M -> Y; X <-> Y; Z1 -> {X M Y}"))


def four_waves(rows: int) -> Case:
    """Each wave's health L moves its treatment X, which moves the next wave's health."""
    rng, data, dag = np.random.default_rng(0), pd.DataFrame(), nx.DiGraph()
    health, treated, before = np.zeros(rows), np.zeros(rows), []
    for wave in "1234":
        health = 0.6 * health + 0.4 * treated + rng.normal(size=rows)
        treated = 1 * (rng.random(rows) < expit(treated - 0.5 - 0.5 * health))
        now = ["L" + wave, "X" + wave]
        data[now[0]], data[now[1]] = health, treated
        dag.add_edges_from([now, *product(before, now), *product(now, "Y")])
        before = now
    data["Y"] = 0.3 * data.sum(axis=1) + rng.normal(size=rows)
    return Case(data, dag, treatment="X1", waves=("X1", "X2", "X3", "X4"))
