"""The DAG test and the sensitivity analysis, against worlds whose truth is known."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import slem
from benchmarks.independence import STYLES, WORLDS, flagged, random_world
from slem.data.typing_rules import describe
from slem.diagnostics.dependence import dependence_p_value

CHAIN = [("A", "B"), ("B", "C")]


def chain(rows=500, extra=0.0):
    a, b, c = np.random.default_rng(0).normal(size=(3, rows))
    return pd.DataFrame({"A": a, "B": a + b, "C": a + b + c + extra * a**2})


def test_true_dags_rarely_raise_an_alarm():
    alarms = [flagged(world, 500, seed) for world in WORLDS for seed in range(2)]
    assert np.mean(alarms) <= 0.1


def is_found(style, seed, shape):
    """Tests only the left-out pair, for speed, under a correction at least as strict as Holm's."""
    data, dag = random_world(style, 1000, seed, shape)
    claims = slem.implied_independences(dag)
    for first, second, given in claims:
        if {first, second} == set(dag.graph["left_out"]):
            rows = data[[first, second, *given, "group"]].dropna()
            variables = [describe(rows, name) for name in (first, second, *given)]
            a, b, *rest = [(variable.read(rows), variable.discrete) for variable in variables]
            groups = rows["group"].to_numpy() if style == "groups" else None
            if dependence_p_value(a, b, rest, groups) * len(claims) < 0.05:
                return True
    return False


@pytest.mark.parametrize("shape", ["straight", "U-shaped"])
def test_a_moderate_left_out_arrow_is_found(shape):
    assert np.mean([is_found(style, seed, shape) for style in STYLES for seed in range(5)]) >= 0.8


@pytest.mark.parametrize("names", ["ABC", "CBA"])
def test_a_u_shape_is_seen_from_either_end(names):
    data = chain(extra=0.5).set_axis(list(names), axis=1)
    assert slem.check_dag(data, [("B", "A"), ("B", "C")])["violated"].tolist() == [True]


def test_the_correction_is_holms_and_the_arrows_make_no_loop():
    data, dag = random_world("curved", 300, 1, "straight")
    table = slem.check_dag(data, dag)
    assert np.allclose(table["p_adjusted"], multipletests(table["p_value"], method="holm")[1])
    dag.add_edges_from(table["arrow"])
    assert nx.is_directed_acyclic_graph(dag)


def test_groups_stop_repeated_rows_from_counting_as_evidence():
    people = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5)), columns=list("ABCDE"))
    data = people.loc[people.index.repeat(15)].reset_index(names="person")
    dag = nx.empty_graph(people.columns, nx.DiGraph)
    assert slem.check_dag(data, dag)["violated"].any()
    assert not slem.DAGLearner(dag).fit(data).test_dag()["violated"].any()  # it notices the copies
    assert not slem.DAGLearner(dag).fit(data, groups="person").test_dag()["violated"].any()


def test_units_row_order_and_gaps_do_not_matter():
    data = chain(extra=0.1)
    padded = pd.concat([data, data.head(50).assign(B=np.nan)]).sample(frac=1, random_state=0)
    plain, other = slem.check_dag(data, CHAIN), slem.check_dag(padded * 1e6 + 1e9, CHAIN)
    assert other["n"].tolist() == [500]
    assert other["p_value"][0] == pytest.approx(plain["p_value"][0], rel=1e-3)


@pytest.mark.parametrize(
    "data", [chain(10), chain().assign(A=1.0), chain().eval("C = 2 * B > 0").eval("B = C")]
)
def test_what_cannot_be_tested_is_not_called_a_failure(data):
    table = slem.check_dag(data, CHAIN)
    assert table["p_value"].isna().all() and not table["violated"].any()


def test_large_data_are_sampled_and_complete_dags_claim_nothing():
    table = slem.check_dag(chain(20_000), CHAIN)
    assert table["n"].tolist() == [5000] and "5,000" in table.attrs["note"]
    assert slem.check_dag(chain(), [*CHAIN, ("A", "C")]).empty
    with pytest.raises(slem.SlemError, match="'D' is not a column"):
        slem.check_dag(chain(), [("A", "D")])


def confounded(effect, curve=lambda z: z, rows=4000):
    """U is left out of the DAG. It is exactly as strong as Z, and far stronger than W."""
    z, w, u, x_noise, y_noise = np.random.default_rng(0).normal(size=(5, rows))
    x = 0.5 * (curve(z) + u) + 0.1 * w + x_noise
    y = effect * x + 0.5 * (curve(z) + u) + 0.1 * w + y_noise
    data = pd.DataFrame({"Z": z, "W": w, "X": x, "Y": y})
    dag = [("X", "Y"), *((cause, end) for cause in "ZW" for end in "XY")]
    return slem.DAGLearner(dag, baseline=curve(2) == 2).fit(data)


@pytest.mark.parametrize("curve", [lambda z: z, lambda z: (z**2 - 1) / np.sqrt(2)])
def test_a_hidden_twin_of_a_measured_confounder_accounts_for_the_bias(curve):
    found = confounded(1.0, curve).sensitivity("X", "Y")
    # U explains 0.25 / 1.25 of X, and 0.2 / 1.2 of Y given X, which biases the slope by 0.2.
    assert found.estimate.estimate == pytest.approx(1.2, abs=0.05)
    assert found.bias(0.2, 1 / 6) == pytest.approx(0.2, abs=0.015)
    assert found.benchmarks.index.tolist() == ["Z", "W"]
    assert found.benchmarks.loc["Z", "estimate"] == pytest.approx(1.0, abs=0.06)


def test_an_effect_made_by_a_hidden_twin_is_explained_away_by_one():
    found = confounded(0.0).sensitivity("X", "Y")
    share = found.robustness_value
    assert share == pytest.approx(0.183, abs=0.03)
    assert 0 < found.robustness_value_interval < share
    assert found.bias(share, share) == pytest.approx(found.estimate.estimate)
    assert found.benchmarks.loc["Z", "times"] == pytest.approx(1, abs=0.25)
    assert f"{share:.0%}" in found.sentence() and "Z, the strongest" in found.sentence()


def test_robustness_does_not_depend_on_the_size_of_the_contrast():
    learner = confounded(0.0)
    slope, step = learner.sensitivity("X", "Y"), learner.sensitivity("X", "Y", -1, 1)
    assert step.robustness_value == pytest.approx(slope.robustness_value, abs=0.03)


def test_labelled_treatment_and_outcome_match_the_textbook_formula():
    rng = np.random.default_rng(0)
    arm = rng.choice(["a", "b", "c"], 3000)
    cured = rng.random(3000) < 0.3 + 0.2 * (arm == "b")
    data = pd.DataFrame({"X": arm, "Y": np.where(cured, "yes", "no")})
    found = slem.DAGLearner([("X", "Y")], baseline=True).fit(data).sensitivity("X", "Y")
    r = np.corrcoef(arm[arm != "c"] == "b", cured[arm != "c"])[0, 1]
    f2 = r**2 / (1 - r**2)
    assert found.robustness_value == pytest.approx((np.sqrt(f2**2 + 4 * f2) - f2) / 2, rel=0.01)
    assert found.benchmarks.empty


def test_sensitivity_needs_an_effect_to_weigh():
    learner = confounded(1.0, rows=200)
    with pytest.raises(slem.SlemError, match="no causal path"):
        learner.sensitivity("Z", "W")
    assert "wrongly adjusted" in learner.sensitivity("X", "Y", adjust=[]).sentence()
    dag = nx.DiGraph([("U", "X"), ("U", "Y"), ("X", "Y")])
    dag.nodes["U"]["latent"] = True
    with pytest.raises(slem.NotIdentifiedError):
        learner.with_dag(dag).sensitivity("X", "Y")


def hidden_twin(treatment, outcome, rows=4000):
    """U is exactly as strong as Z, is left out of the DAG, and makes all of the apparent effect."""
    z, u, w, x_noise, y_noise = np.random.default_rng(1).normal(size=(5, rows))
    x = treatment(0.5 * (z + u), x_noise)
    data = pd.DataFrame({"Z": z, "W": w, "X": x, "Y": outcome(x, z + u, w) + y_noise})
    return slem.DAGLearner("Z -> X -> Y; {Z W} -> Y", learner_list=["LR", "splines"]).fit(data)


def test_a_twin_explains_the_effect_of_a_skewed_treatment():
    learner = hidden_twin(lambda pull, e: np.exp(pull + 0.7 * e), lambda x, both, w: 0.5 * both)
    found = learner.sensitivity("X", "Y")
    assert found.estimate.ci_low > 0 and 0.4 < found.benchmarks.loc["Z", "times"] < 1.15


@pytest.mark.parametrize("among", [None, "treated", {"W": (0, 9)}])
def test_the_bound_holds_for_an_effect_that_varies(among):
    learner = hidden_twin(
        lambda pull, e: pull + e > 0.7, lambda x, both, w: (0.3 + 0.7 * x) * both + 2 * x * w
    )
    found = learner.sensitivity("X", "Y", among=among)
    z, u, w, e = np.random.default_rng(2).normal(size=(4, 400_000))
    rows = (
        slice(None) if among is None else 0.5 * (z + u) + e > 0.7 if among == "treated" else w > 0
    )
    bias = found.estimate.estimate - (0.7 * (z + u) + 2 * w)[rows].mean()
    assert bias - 2 * found.estimate.se < found.benchmarks.loc["Z", "bias"] < 4 * bias
