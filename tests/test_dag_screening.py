"""The DAG test on large DAGs, where a shared fit clears most claims."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import slem
from slem.diagnostics import dag_check

NAMES = [f"V{number:02}" for number in range(18)]


def web(style, rows=600):
    """Each variable has two causes. The data also have V02 -> V17, and a curve V05 -> U."""
    rng, dag, values = np.random.default_rng(0), nx.DiGraph(), {}
    person = np.arange(rows) // 4
    for at, name in enumerate(NAMES):
        causes = NAMES[max(at - 2, 0) : at]
        dag.add_edges_from((cause, name) for cause in causes)
        noise = rng.normal(size=rows)
        noise = 0.5 * noise + 0.85 * noise[person] if style == "groups" else noise
        values[name] = noise + sum(0.5 * np.tanh(values[cause]) for cause in causes)
    data = pd.DataFrame(values).eval("V17 = V17 + 0.6 * V02")
    dag.add_edge("V15", "U")
    data["U"] = 0.5 * data["V15"] + 0.5 * data["V05"] ** 2 + rng.normal(size=rows)
    data["region"], data["same"] = rng.choice(["north", "south", "west"], rows), 1.0
    dag.add_nodes_from(["region", "same"])
    if style == "gaps":
        data[NAMES] = data[NAMES].mask(rng.random((rows, len(NAMES))) < 0.08)
    data = data.assign(person=person, weight=rng.lognormal(0, 0.4, rows))
    return data, dag, {"groups": {"groups": "person"}, "weights": {"weights": "weight"}}.get(style)


def by_claim(data, dag, design):
    table = slem.check_dag(data, dag, **design or {})
    return table.set_index(["first", "second", "given"]).sort_index()


@pytest.mark.parametrize("style", ["plain", "gaps", "groups", "weights"])
def test_a_shared_fit_fails_the_same_claims_as_each_ones_own(style, monkeypatch):
    screened = by_claim(*web(style))
    monkeypatch.setattr(dag_check, "_MOST_UNSCREENED", np.inf)
    own = by_claim(*web(style))
    assert len(own) > 200 and screened["violated"].equals(own["violated"])
    assert {("V02", "V17"), ("V05", "U")} <= set(own.loc[own["violated"], "arrow"])
    assert screened["n"].equals(own["n"])
    assert screened["p_value"].isna().equals(own["p_value"].isna())
    assert screened["p_value"].corr(own["p_value"]) > 0.8


def test_few_claims_of_a_large_dag_need_a_fit_of_their_own(monkeypatch):
    fits, own_test = [], dag_check.dependence_p_value
    monkeypatch.setattr(dag_check, "dependence_p_value", lambda *a: fits.append(1) or own_test(*a))
    data, dag, _ = web("plain")
    dag.remove_node("same")
    assert len(slem.check_dag(data, dag)) > 5 * len(fits) > 0


def test_a_hopeless_dag_says_that_not_every_failure_was_confirmed():
    noise = np.random.default_rng(0).normal(size=(200, len(NAMES) + 1))
    data = pd.DataFrame(noise[:, 1:] + 2 * noise[:, :1], columns=NAMES)
    table = slem.check_dag(data, nx.empty_graph(NAMES, nx.DiGraph))
    assert table["violated"].all() and "50 clearest" in table.attrs["note"]
