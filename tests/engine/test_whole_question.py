"""Curves and mediation follow a question's subgroup and scale, as `effect` does."""

import numpy as np
import pandas as pd
import pytest
from worlds import QUICK, assert_near, coin, fit, lose, normals, with_latents

import slem
from slem.scenarios import World

SUBGROUPS = ["treated", {"B": 1}, {"A": (0, 2)}]


@pytest.fixture(scope="module")
def sides():
    world = World()

    @world.variable("A")
    def a(draw):
        return draw.normal()

    @world.variable("B")
    def b(draw):
        return draw.chance(0.5)

    @world.variable("X")
    def x(draw, a, b):
        return draw.logistic(a + b - 0.5)

    @world.variable("M")
    def m(draw, a, x):
        return draw.normal(x * (1 + 0.7 * a))

    @world.variable("Y")
    def y(draw, a, b, x, m):
        return draw.normal(a + m + x * (a + 2 * b))

    @world.variable("D")
    def d(draw, a, b, x, m):
        return draw.logistic(0.5 * (a + m) + x * b - 1)

    return fit(world.dag, world.sample(6000, 3), learner_list=QUICK), world.truth(300_000)


def assert_true(sides, method, *names, widest, **asked):
    found, true = (getattr(side, method)(*names, **asked) for side in sides)
    assert_near(found, true["estimate"].to_numpy(), widest)
    return found


@pytest.mark.parametrize("among", SUBGROUPS)
def test_a_subgroups_curve_and_split_are_true_and_hold_its_effect(sides, among):
    effect = sides[0].effect("X", "Y", among=among).estimate
    curve = assert_true(sides, "response_curve", "X", "Y", among=among, widest=0.5)
    split = assert_true(sides, "mediation", "X", "Y", among=among, widest=0.6)
    assert np.diff(curve["estimate"])[0] == pytest.approx(effect)
    assert split.loc["total", "estimate"] == pytest.approx(effect)


@pytest.mark.parametrize("among", SUBGROUPS)
def test_a_subgroups_moderation_is_true(sides, among):
    found = assert_true(sides, "moderation", "X", "Y", "A", values=[0.2, 1], among=among, widest=1)
    assert found.attrs["average"] == pytest.approx(sides[0].effect("X", "Y", among=among).estimate)
    assert found.attrs["p_value"] < 0.001


def test_moderation_stays_inside_the_subgroup(sides):
    assert sides[0].moderation("X", "Y", "A", among={"A": (0, 2)})["value"].between(0, 2).all()
    by_level = sides[0].moderation("X", "Y", "B", among={"B": 1})
    assert by_level["estimate"].isna().tolist() == [True, False]
    assert_true(sides, "moderation", "X", "Y", "B", among="treated", widest=0.8)
    with pytest.raises(slem.SlemError, match="picks the subgroup"):
        sides[0].moderation("X", "Y", "B", kind="set", among={"B": 1})


@pytest.mark.parametrize("kind", ["among", "set"])
@pytest.mark.parametrize(("by", "values"), [("A", [-0.5, 0.5]), ("B", [0, 1])])
def test_moderation_of_a_risk_ratio_is_true(sides, kind, by, values):
    asked = {"kind": kind, "values": values, "scale": "ratio"}
    assert_true(sides, "moderation", "X", "D", by, widest=1, **asked)


def test_the_parts_of_a_risk_ratio_are_true_and_multiply_to_it(sides):
    split = assert_true(sides, "mediation", "X", "D", scale="ratio", widest=0.5)["estimate"]
    assert split["direct"] * split["indirect"] == pytest.approx(split["total"])
    assert split["total"] == pytest.approx(sides[0].effect("X", "D", scale="ratio").estimate)


def test_the_total_of_a_split_is_the_effect_though_mediators_have_gaps():
    data = slem.datasets.mediation(400).data
    learner = fit(
        "X -> M -> Y; X -> Y",
        data.assign(M=lose(data.M, 0.2), Y=lose(data.Y, 0.1, 4)),
        learner_list=QUICK,
    )
    split = learner.mediation("X", "Y")
    assert split.estimate["total"] == pytest.approx(learner.effect("X", "Y").estimate)
    assert_near(split, [1.14, 0.5, 0.64], widest=0.7)


def test_setting_a_moderator_that_cannot_reach_the_outcome_gives_the_effect_itself(sides):
    curve, effect = sides[0].moderation("X", "M", "B", kind="set"), sides[0].effect("X", "M")
    assert curve["estimate"].tolist() == [effect.estimate] * 2
    assert "flat by assumption" in curve.attrs["notes"][0]


def test_notes_and_refusals_count_the_rows_of_the_subgroup():
    group, x = np.repeat(["a", "b", "c"], [40, 40, 4]), np.arange(84) % 2
    y = np.where(np.isin(np.arange(84), [0, 1, 40, 41, 42]), np.nan, normals(1, 84)[0])
    learner = fit("{G X} -> Y", pd.DataFrame({"G": group, "X": x, "Y": y}), baseline=True)
    assert "Y in 2 of 40 rows" in learner.effect("X", "Y", among={"G": "a"}).notes[0]
    with pytest.raises(slem.SlemError, match="Only 2 rows .* among rows with G = c"):
        learner.effect("X", "Y", among={"G": "c"})


def test_a_subgroup_that_ties_mediator_to_outcome_is_refused():
    u, v, m, y = normals(4, 300)
    x = coin(np.full(300, 0.5))
    data = pd.DataFrame({"X": x, "M": x + u + m, "W": u + v > 0, "Y": x + u + m + v + y})
    dag = with_latents("X -> M -> Y; X -> Y; U -> {M W}; V -> {W Y}", "U", "V")
    learner = fit(dag, data, baseline=True)
    assert learner.mediation("X", "Y")["se"].gt(0).all()
    with pytest.raises(slem.NotIdentifiedError, match="tie M to Y"):
        learner.mediation("X", "Y", among={"W": True})


def test_a_rare_second_arm_does_not_hide_the_third():
    arms = np.repeat(["A", "B", "C"], [100, 2, 100])
    learner = fit("X -> Y", pd.DataFrame({"X": arms, "Y": (arms == "C") + normals(1, 202)[0]}))
    found = learner.effect("X", "Y")
    assert found.contrast == "X = C vs A"
    assert_near(found, 1, 0.7)
    assert "Only 2 rows" in found.to_frame()["note"].iloc[1]
    with pytest.raises(slem.SlemError, match="Only 2 rows"):
        learner.effect("X", "Y", treated="B")
