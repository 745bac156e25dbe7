import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtr

import slem
from slem import SlemError
from slem.graph.dag import latents
from slem.worlds.world import Parameter, World


@pytest.fixture
def world():
    world = World(boost=Parameter(2, 0, 4))

    @world.variable("Talent", latent=True)
    def talent(draw):
        return draw.normal()

    @world.variable("Age")
    def age(draw):
        return draw.uniform(0, 10)

    @world.variable("Coached", levels=("no", "yes"))
    def coached(draw, talent):
        return draw.logistic(talent)

    @world.variable("Practice")
    def practice(draw, coached, boost):
        return draw.normal(boost * coached)

    @world.variable("Score")
    def score(draw, talent, age, coached, practice):
        return draw.normal(3 * talent + 0.2 * age * coached + 1.5 * practice)

    return world


def test_arguments_make_the_dag_and_samples_hide_latents(world):
    assert set(world.dag.predecessors("Score")) == {"Talent", "Age", "Coached", "Practice"}
    assert latents(world.dag) == {"Talent"}
    data = world.sample(50, seed=1)
    assert list(data) == ["Age", "Coached", "Practice", "Score"]
    assert list(data["Coached"].cat.categories) == ["no", "yes"]
    assert world.var_types == {"Age": "cont", "Coached": "bin", "Practice": "cont", "Score": "cont"}
    pd.testing.assert_frame_equal(data, world.sample(50, seed=1))
    assert not data.equals(world.sample(50, seed=2))


def test_interventions_act_on_the_same_individuals(world):
    no, yes = (world.sample(200, 3, {"Coached": level}) for level in ("no", "yes"))
    np.testing.assert_allclose(yes["Score"] - no["Score"], 3 + 0.2 * no["Age"])


def test_luck_survives_a_function_that_uses_a_varying_number_of_draws():
    world = World()

    @world.variable
    def rate(draw):
        return draw.uniform(1, 2)

    @world.variable
    def count(draw, rate):
        return draw.rng.poisson(rate)

    @world.variable
    def total(draw, count):
        count += 100
        return draw.normal(count)

    low, high = (world.sample(100, 0, {"rate": value}) for value in (1, 8))
    assert low["count"].max() < 100
    np.testing.assert_allclose(low["total"] - low["count"], high["total"] - high["count"])


def test_truth_matches_the_algebra(world):
    truth = world.truth()
    close = {"abs": 0.02}
    assert truth.effect("Coached", "Score") == pytest.approx(4, **close)
    assert truth.effect("Coached", "Score", treated="no") == pytest.approx(-4, **close)
    assert truth.effect("Practice", "Score") == pytest.approx(1.5)
    assert truth.effect("Practice", "Score", 0, 2) == pytest.approx(3)
    assert truth.effect("Score", "Practice") == 0
    assert truth.path_effect("Coached", "Score") == pytest.approx(1, **close)
    parts = truth.mediation("Coached", "Score")["estimate"].to_dict()
    assert parts == pytest.approx({"total": 4, "direct": 1, "indirect": 3}, **close)
    curve = truth.response_curve("Practice", "Score", values=[0, 2], given={"Coached": "no"})
    assert list(curve["estimate"]) == pytest.approx([0, 3], abs=0.05)
    for kind in ("among", "set"):
        table = truth.moderation("Coached", "Score", "Age", kind=kind, values=[0, 10])
        assert list(table["estimate"]) == pytest.approx([3, 5])


def test_soft_interventions(world):
    truth = world.truth(20_000)
    usual = truth.mean("Score")
    assert truth.mean("Score", {"Practice": slem.Shift(2)}) == pytest.approx(usual + 3)
    assert truth.mean("Score", {"Coached": slem.Shift(0)}) == usual
    assert truth.mean("Practice", {"Practice": stats.norm(7, 1)}) == pytest.approx(7, abs=0.03)
    assert truth.mean("Practice", {"Practice": stats.Normal(mu=7)}) == pytest.approx(7, abs=0.03)
    lottery = {"Coached": {"no": 0.2, "yes": 0.8}}
    assert truth.mean("Coached", lottery, level="no") == pytest.approx(0.2, abs=0.01)
    rule = {"Coached": lambda row: "yes" if row["Age"] > 7 else "no"}
    assert truth.mean("Coached", rule) == pytest.approx(0.3, abs=0.01)


def test_parallel_mediators_and_a_threshold():
    world = World()

    @world.variable
    def x(draw):
        return draw.chance(0.5)

    @world.variable
    def a(draw, x):
        return draw.normal(x)

    @world.variable
    def b(draw, x):
        return draw.normal(2 * x)

    @world.variable
    def y(a, b):
        return (a > 0) + b

    parts = world.truth().mediation("x", "y")["estimate"]
    assert parts["via a"] == pytest.approx(ndtr(1) - 0.5, abs=0.01)
    assert (parts["via b"], parts["direct"]) == pytest.approx((2, 0))


def interacting_mediators(serial):
    world = World()
    world.variable("X")(lambda draw: draw.chance(0.5))
    world.variable("M", causes=["X"])(lambda draw, *x: draw.normal(x[0]))
    world.variable("N", causes=["X", "M"][: 1 + serial])(lambda draw, *by: draw.normal(sum(by)))
    world.variable("Y", causes=["M", "N"])(lambda draw, *by: draw.normal(by[0] * by[1]))
    return world


@pytest.mark.parametrize(
    ("serial", "expected"),
    [
        (False, {"via M": 1, "via N": 1}),
        (True, {"via M": 2, "via N, bypassing M": 1, "X → M → Y": 2, "X → M → N → Y": 0}),
    ],
)
def test_truth_and_learner_split_an_effect_into_the_same_parts(serial, expected):
    world = interacting_mediators(serial)
    true = world.truth().mediation("X", "Y").estimate
    assert true.iloc[3:].to_dict() == pytest.approx(expected, abs=0.02)
    learner = slem.DAGLearner(world.dag, learner_list=["LR", "poly"]).fit(world.sample(8000))
    found = learner.mediation("X", "Y", replicates=0).estimate
    assert found.to_dict() == pytest.approx(true.to_dict(), abs=0.2)


def test_truth_takes_the_whole_question(world):
    truth = world.truth()
    assert truth.effect("Coached", "Score", among={"Age": (5, 10)}) == pytest.approx(4.5, abs=0.01)
    assert truth.effect("Coached", "Score", among="treated") == pytest.approx(4, abs=0.02)
    ratio = truth.effect("Talent", "Coached", 0, 1, scale="ratio")
    assert ratio == pytest.approx(2 * stats.logistic.cdf(1), abs=0.02)


def test_truth_of_regimes_and_odds(world):
    truth = world.truth(20_000)
    both = truth.effect(["Coached", "Practice"], "Score", ("no", 0), ("yes", 2))
    assert both == pytest.approx(0.2 * 5 + 1.5 * 2, abs=0.02)
    assert truth.effect("Practice", "Score", treated=slem.Shift(2)) == pytest.approx(3)
    old = truth.effect("Coached", "Score", treated=lambda row: "yes" if row["Age"] > 5 else "no")
    assert old == pytest.approx(4.5 / 2, abs=0.05)
    odds = truth.effect("Talent", "Coached", 0, 1, scale="odds ratio")
    assert odds == pytest.approx(np.e, rel=0.05)


def test_truth_of_a_time_to_an_event():
    world = World()
    world.variable("X")(lambda draw: draw.chance(0.5))
    world.variable("T", causes=["X"])(lambda draw, *x: -np.log(draw.uniform()) / (1 + x[0]))
    truth, low, high = world.truth(), 1 - np.exp(-0.5), 1 - np.exp(-1)
    assert truth.effect("X", "T", horizon=0.5) == pytest.approx(high - low, abs=0.005)
    assert truth.effect("X", "T", horizon=0.5, scale="ratio") == pytest.approx(high / low, abs=0.02)
    curves = truth.risk_curves("X", "T", horizon=2)
    assert curves.time.max() == 2 and set(curves.arm) == {0, 1}
    right = 1 - np.exp(-curves.time * (1 + curves.arm))
    np.testing.assert_allclose(curves.estimate, right, atol=0.006)
    with pytest.raises(SlemError, match="needs a time"):
        truth.effect("T", "X", horizon=1)


def test_truth_of_conditional_parts(world):
    truth = world.truth(20_000)
    parts = truth.mediation("Coached", "Score", by="Age", values=[2, 8])
    assert list(parts.value["direct"]) == [2, 8]
    assert list(parts.estimate["direct"]) == pytest.approx([0.4, 1.6])
    assert list(parts.estimate[["index: direct", "index"]]) == pytest.approx([0.2, 0])
    learner = slem.DAGLearner(world.dag.subgraph(set(world.dag) - {"Talent"}), baseline=True)
    found = learner.fit(world.sample(100)).mediation("Coached", "Score", by="Age", values=[2, 8])
    assert list(found.index) == list(parts.index)


@pytest.mark.parametrize("instrument", ["Offer", "Push", "Sign", ["Offer", "Push"]])
def test_truth_through_an_instrument_is_about_those_it_moves(instrument):
    """Only the willing are moved, and they gain 3. Sign merely shares a cause with X."""
    world = World()
    world.variable("Willing", latent=True)(lambda draw: draw.chance(0.5))
    world.variable("Offer")(lambda draw: draw.chance(0.3))
    world.variable("Push")(lambda draw: draw.normal())
    world.variable("Sign", causes=["Push"])(lambda draw, *push: draw.normal(push[0]))
    world.variable("X", causes=["Willing", "Offer", "Push"])(
        lambda draw, *by: draw.logistic(by[0] * (by[1] + by[2]))
    )
    world.variable("Y", causes=["Willing", "X"])(lambda draw, *by: by[1] * (1 + 2 * by[0]))
    truth = world.truth(20_000)
    assert truth.effect("X", "Y") == pytest.approx(2, abs=0.03)
    assert truth.effect("X", "Y", instrument=instrument) == pytest.approx(3)


def test_parameters_change_a_copy(world):
    assert world.with_parameters(boost=0).truth().effect("Coached", "Practice") == 0
    assert world.parameters["boost"].value == 2


def test_an_experiment_breaks_confounding(world):
    trial = world.experiment("Coached", 40_000)
    assert list(trial["Coached"].value_counts()) == [20_000, 20_000]
    means = trial.groupby("Coached", observed=True)["Score"].mean()
    assert means["yes"] - means["no"] == pytest.approx(4, abs=0.15)


def test_selection_fills_the_sample_with_those_who_pass(world):
    @world.variable("Picked", selects=True)
    def picked(age):
        return age > 8

    data = world.sample(300)
    assert len(data) == 300 and data["Age"].min() > 8
    assert world.dag.nodes["Picked"]["selected"]
    assert world.truth(20_000).effect("Coached", "Score") == pytest.approx(3 + 0.2 * 9, abs=0.01)


@pytest.mark.parametrize(
    "function, options, message",
    [
        (lambda draw, aeg: aeg, {}, "Did you mean 'age'"),
        (lambda age: 1 if age > 5 else 0, {}, "np.where"),
        (lambda age: None, {}, "missing or infinite"),
        (lambda age: age, {"levels": ("a", "b")}, "whole numbers from 0 to 1"),
        (lambda age: age > 99, {"selects": True}, "less rare"),
        (lambda *causes: 0, {"causes": ["Height"]}, "not yet defined"),
    ],
)
def test_a_bad_function_is_explained(world, function, options, message):
    with pytest.raises(SlemError, match=message):
        world.variable("New", **options)(function)
        world.sample(20)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda w: w.sample(0), "rows must be"),
        (lambda w: w.sample(10, interventions={"Coached": "maybe"}), "'no', 'yes'"),
        (lambda w: w.sample(10, interventions={"age": 3}), "Did you mean 'Age'"),
        (lambda w: w.with_parameters(bost=1), "Did you mean 'boost'"),
        (lambda w: w.variable("Age")(lambda: 0), "already a variable"),
        (lambda w: World(p=Parameter(5, 0, 1)), "inside the range"),
        (lambda w: World().sample(), "no variables"),
    ],
)
def test_bad_requests_are_explained(world, call, message):
    with pytest.raises(SlemError, match=message):
        call(world)


def test_shared_noise_must_be_declared_as_a_latent():
    world = World()
    world.noise("luck")
    world.variable("A")(lambda luck: luck)
    with pytest.raises(SlemError, match="latent=True"):
        world.variable("B")(lambda luck: luck)
