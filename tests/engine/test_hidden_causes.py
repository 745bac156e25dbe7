import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from worlds import contrast, fit, normals, with_latents

import slem
from slem import NotIdentifiedError
from slem.graph.alternatives import conditional_front_door


def test_a_confounded_effect_gives_no_number_anywhere():
    u, a, b = normals(3, 200)
    data = pd.DataFrame({"diet": u + a, "pressure": u + b, "age": a + b})
    edges = [("U", "diet"), ("U", "pressure"), ("diet", "pressure"), ("diet", "age")]
    learner = fit(with_latents(edges, "U"), data, baseline=True)
    for query in (
        lambda: learner.infer(data, {"diet": 1}),
        lambda: learner.counterfactual(data, {"diet": 1}),
        lambda: learner.get_0_1_ATE(data),
        lambda: learner.effect("diet", "pressure"),
        lambda: learner.mediation("diet", "pressure"),
        lambda: learner.response_curve("diet", "pressure"),
        lambda: slem.bootstrapper(2, data=data, dag=learner.dag, int_nodes_val={"diet": 1}),
    ):
        with pytest.raises(NotIdentifiedError, match="diet ← U → pressure"):
            query()
    arrow = learner.path_effects().set_index(["source", "target"]).loc["diet", "pressure"]
    assert np.isnan(arrow.estimate) and "not identified" in arrow.note
    assert learner.infer(data, {"diet": 1}, outcomes=["age"]).age.nunique() == 1


def linear_world(seed, rows=1500):
    """A random model whose noise is exactly uncorrelated, so that any error is bias."""
    random = np.random.default_rng(seed)
    names = [f"v{i}" for i in random.permutation(7)]
    weights = np.triu(random.choice([-0.8, 0.6, 1.0], (7, 7)) * (random.random((7, 7)) < 0.4), 1)
    noise = random.normal(size=(rows, 7))
    noise = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(rows)
    dag = nx.relabel_nodes(nx.DiGraph(weights), dict(enumerate(names)))
    hidden = [str(name) for name in random.choice(names[:5], 2, replace=False)]
    data = pd.DataFrame(noise @ np.linalg.inv(np.eye(7) - weights), columns=names)
    return (
        with_latents(dag, *hidden),
        data.drop(columns=hidden),
        pd.DataFrame(weights, names, names),
    )


def total_effects(weights, fixed):
    cut = weights.assign(**dict.fromkeys(fixed, 0))
    return pd.DataFrame(np.linalg.inv(np.eye(7) - cut), weights.index, weights.index)


@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_reported_is_right(seed):
    dag, data, weights = linear_world(seed)
    learner = fit(dag, data, baseline=True, k=2)
    for arrow in learner.path_effects(intervals=False).dropna().itertuples():
        assert arrow.estimate == pytest.approx(weights.loc[arrow.source, arrow.target], abs=1e-6)
    for cause, outcome in itertools.permutations(data, 2):
        if not nx.has_path(dag, cause, outcome):
            continue
        truth = total_effects(weights, [cause]).loc[cause, outcome]
        for name, _ in slem.instruments(dag, cause, outcome):
            seen = learner.effect(cause, outcome, instrument=name)
            assert seen.estimate == pytest.approx(truth, abs=1e-6)
        if not slem.adjustment_sets(dag, cause, outcome):
            assert outcome in learner.simulate(data, {cause: 1}).refused
            if conditional_front_door(dag, cause, outcome):
                assert learner.effect(cause, outcome).estimate == pytest.approx(truth, abs=1e-6)
            else:
                with pytest.raises(NotIdentifiedError):
                    learner.effect(cause, outcome)
            continue
        effect = learner.effect(cause, outcome)
        assert effect.estimate == pytest.approx(truth, abs=2 * effect.se)
        simulated = contrast(learner, data, cause, outcome, outcomes=[outcome])
        assert simulated == pytest.approx(truth, abs=1e-6)
        parts = learner.mediation(cause, outcome, 0, 1, replicates=0).estimate
        assert parts["total"] == pytest.approx(truth, abs=1e-6)
        if not np.isnan(parts["direct"]):
            others = set(data) - {outcome}
            direct = total_effects(weights, others).loc[cause, outcome]
            assert parts["direct"] == pytest.approx(direct, abs=1e-6)
    for pair in itertools.combinations(data, 2):
        run = learner.simulate(data, dict.fromkeys(pair, 1))
        for outcome in run.affected:
            truth = total_effects(weights, pair).loc[list(pair), outcome].sum()
            assert run.mean(outcome) == pytest.approx(truth, abs=1e-6)


@pytest.mark.parametrize("cause", ["Z", "Y"])
def test_selection_is_refused_only_where_it_biases(cause):
    x, z, noise = normals(3, 3000)
    everyone = pd.DataFrame({"X": x, "Z": z, "Y": x + z + noise, "S": 1})
    data = everyone[everyone.X + everyone[cause] > 0]
    dag = slem.as_dag([("X", "Y"), ("Z", "Y"), ("X", "S"), (cause, "S")])
    dag.nodes["S"]["selected"] = True
    learner = fit(dag, data, baseline=True)
    arrow = learner.path_effects().set_index(["source", "target"]).estimate["X", "Y"]
    if cause == "Z":
        assert contrast(learner, data, outcomes=["Y"]) == pytest.approx(arrow)
        assert arrow == pytest.approx(1, abs=0.1)
    else:
        assert np.isnan(arrow) and "selected on S" in str(learner.simulate(data, {"X": 1}).refused)
