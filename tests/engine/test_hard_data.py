"""Rare events, skew, strays and copies, all under default settings."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.stats.proportion import confint_proportions_2indep
from worlds import QUICK, TRIANGLE, assert_near, coin, fit, normals

import slem
from slem import SlemError, datasets


def counts(events, rows, other_events, other_rows):
    y = np.r_[np.arange(rows) < events, np.arange(other_rows) < other_events]
    return pd.DataFrame({"X": np.repeat([1, 0], [rows, other_rows]), "Y": y.astype(int)})


def test_an_arm_with_no_events_gets_newcombes_interval():
    learner = fit("X -> Y", counts(0, 30, 12, 300))
    effect = learner.effect("X", "Y")
    expected = confint_proportions_2indep(0, 30, 12, 300, method="newcomb")
    for found in (effect, learner.path_effects().iloc[0], learner.mediation("X", "Y").loc["total"]):
        assert (found.ci_low, found.ci_high) == pytest.approx(expected, abs=1e-3)
    assert effect.ci_low < 0 < effect.ci_high and effect.p_value > 0.05
    assert learner.response_curve("X", "Y").ci_high[1] > 0.1


def test_a_rare_outcome_raises_few_false_alarms():
    z = normals(1, 330)[0]
    alarms = 0
    for seed in range(100):
        data = pd.DataFrame({"Z": z, "X": np.arange(330) < 30, "Y": coin(np.full(330, 0.04), seed)})
        alarms += fit(TRIANGLE, data, baseline=True, k=2).effect("X", "Y").p_value < 0.05
    assert alarms <= 10


def test_no_events_in_an_arm_give_no_ratio():
    data = counts(2, 200, 0, 200).assign(Z=normals(1, 400)[0])
    with pytest.raises(SlemError, match="no risk ratio"):
        fit(TRIANGLE, data).effect("X", "Y", scale="ratio")
    few = fit(TRIANGLE, data.assign(Y=counts(4, 200, 1, 200).Y)).effect("X", "Y", scale="ratio")
    assert few.ci_low < 1 and 2 < few.estimate < 8 and few.ci_high < 200


def skewed_world(kind):
    world = slem.scenarios.World()
    world.variable("Z")(lambda draw: draw.normal())
    if kind == "lognormal":
        world.variable("X", causes="Z")(lambda draw, *z: np.exp(draw.normal(0.5 * z[0], 0.8)))
        world.variable("Y", causes="XZ")(lambda draw, *by: draw.normal(np.log(by[0]) + by[1]))
    else:
        world.variable("X", causes="Z")(
            lambda draw, *z: draw.rng.poisson(draw.rng.gamma(0.3, 3 * np.exp(0.5 * z[0])))
        )
        world.variable("Y", causes="XZ")(lambda draw, *by: draw.normal(np.log1p(by[0]) + by[1]))
    return world


@pytest.mark.parametrize(("kind", "widest"), [("lognormal", 0.6), ("counts", 0.2)])
def test_the_slope_of_a_skewed_treatment(kind, widest):
    world = skewed_world(kind)
    truth = world.truth().effect("X", "Y")
    if kind == "lognormal":  # the mean of the derivative, 1 / X
        assert truth == pytest.approx(np.exp(0.89 / 2), rel=0.03)
    learners = [fit(TRIANGLE, world.sample(2000, seed)) for seed in range(4)]
    for learner in learners:
        assert_near(learner.effect("X", "Y"), truth, widest)
        assert_near(learner.path_effects().iloc[-1], truth, widest)
    mean = np.mean([learner.effect("X", "Y").estimate for learner in learners])
    assert mean == pytest.approx(truth, abs=widest / 5)


@pytest.mark.parametrize("value", [50, -999.5, 1e6])
@pytest.mark.parametrize("slip", ["in Z", "in Z and through it Y", "in Y"])
def test_one_stray_value_does_not_wreck_the_answer(value, slip):
    z, noise = normals(2, 500)
    x, typed = coin(expit(z / 2)), np.where(np.arange(500) == 7, value, z)
    real = typed if "through" in slip else z
    data = pd.DataFrame({"Z": typed, "X": x, "Y": 0.5 * x + real + real**2 / 2 + noise})
    if slip == "in Y":
        data = data.assign(Z=z, Y=data.Y.mask(data.index == 7, 5 * value))
    learner = fit(TRIANGLE, data, learner_list=["LR", "poly", "splines", "RF"])
    effect = learner.effect("X", "Y")
    assert_near(effect, 0.5, widest=0.45)
    assert effect.n == 499 and "Left out: the row with" in effect.notes[0]
    assert_near(learner.path_effects().iloc[-1], 0.5, widest=0.45)


def test_a_long_tail_is_seldom_taken_for_a_stray():
    random, flagged = np.random.default_rng(0), 0
    for rows in [60, 300, 3000] * 40:
        for y in (
            random.lognormal(0, 1.5, rows),
            random.standard_t(3, rows),
            random.poisson(0.5, rows),
        ):
            variable = fit([], pd.DataFrame({"Y": y})).with_dag("Y").variables_["Y"]
            flagged += (variable.low, variable.high) != (y.min(), y.max())
    assert flagged <= 4


def test_copied_rows_do_not_vouch_for_each_other():
    data = datasets.nonlinear(200).data
    once, copied = (
        fit(datasets.nonlinear().dag, rows).effect("X", "Y")
        for rows in (data, pd.concat([data] * 4))
    )
    assert copied.se == pytest.approx(once.se, rel=0.2) and "groups=" in copied.notes[0]


@pytest.mark.parametrize("digits", [0, 1, 2])
@pytest.mark.parametrize("rows", [300, 5000])
def test_rows_that_agree_by_chance_are_no_copies(digits, rows):
    z, noise = normals(2, rows)
    x = coin(np.full(rows, 0.1))
    for y in (z + noise, np.maximum(z + noise, 0)):
        data = pd.DataFrame({"Z": z.round(digits), "X": x, "Y": y.round(digits)})
        for dag in ("X -> Y", TRIANGLE):
            assert not fit(dag, data, baseline=True).effect("X", "Y").notes


def test_a_selected_sample_says_whom_it_is_about():
    z, noise = normals(2, 3000)
    x = coin(np.full(3000, 0.5))
    data = pd.DataFrame({"Z": z, "X": x, "Y": x * z + noise, "S": 1})[z > 0]
    dag = slem.as_dag("{X Z} -> Y; Z -> S")
    dag.nodes["S"]["selected"] = True
    effect = fit(dag, data, learner_list=QUICK).effect("X", "Y")
    assert_near(effect, z[z > 0].mean(), widest=0.3)
    assert "among those selected on S" in effect.sentence()


@pytest.mark.parametrize("labels", [["Cont", "CBT", "FT"], [0, 1, 2]])
def test_every_arm_is_shown(labels):
    arm, noise = np.arange(600) % 3, normals(1, 600)[0]
    data = pd.DataFrame({"X": np.array(labels)[arm], "Y": np.array([0, 2, 0])[arm] + noise})
    effect = fit("X -> Y", data).effect("X", "Y")
    means = data.groupby(arm).Y.mean()
    shown = effect.to_frame().set_index("contrast").estimate
    for at in (1, 2):
        contrast = f"X = {labels[at]} vs {labels[0]}"
        assert shown[contrast] == pytest.approx(means[at] - means[0], abs=0.02)
        assert contrast in repr(effect) and contrast in effect._repr_html_()
    assert len(fit("X -> Y", data).effect("X", "Y", *labels[:2]).to_frame()) == 1


def test_every_level_of_an_outcome_is_shown():
    x, noise = np.arange(900) % 2, normals(1, 900)[0]
    data = pd.DataFrame({"X": x, "Y": pd.cut(x + noise, [-9, 0, 1, 9], labels=["a", "b", "c"])})
    shown = fit("X -> Y", data).effect("X", "Y").to_frame().set_index("measure").estimate
    shares = pd.crosstab(data.X, data.Y, normalize="index").diff().loc[1]
    assert shown.to_dict() == pytest.approx({f"P(Y = {k})": v for k, v in shares.items()})


def test_a_large_sample_sees_through_rough_confounding():
    a, b, noise = normals(3, 50_000)
    wave = np.sin(2 * a * b)
    data = pd.DataFrame({"A": a, "B": b, "X": coin(expit(wave))})
    data["Y"] = 0.5 * data.X + wave + noise
    effect = slem.DAGLearner("{A B} -> {X Y}; X -> Y").fit(data).effect("X", "Y")
    assert_near(effect, 0.5, widest=0.05)
