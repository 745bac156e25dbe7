import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from worlds import QUICK, assert_near, coin, fit, lose, normals

import slem
from slem import NotIdentifiedError
from slem.scenarios import World

PLAIN = "X -> M -> Y; X <-> Y"
DAG = f"{PLAIN}; W -> {{X M Y}}"


def world(treatment="binary", outcome="continuous"):
    """Two mediators, one with levels. An effect varies with the hidden U. W acts by a curve."""
    made = World()

    @made.variable("U", latent=True)
    def u(draw):
        return draw.normal()

    @made.variable("W")
    def w(draw):
        return draw.uniform(-1.5, 1.5)

    @made.variable("X", levels=("a", "b", "c") if treatment == "levels" else ())
    def x(draw, u, w):
        pull = u + w**2 - 0.75
        if treatment == "levels":
            return draw.category(1, np.exp(pull / 2), np.exp(pull))
        return draw.normal(pull) if treatment == "dose" else draw.logistic(pull)

    @made.variable("M")
    def m(draw, x, w):
        return draw.normal(0.6 * x + w**2)

    @made.variable("N")
    def n(draw, x):
        return draw.logistic(x - 0.5)

    @made.variable("Y")
    def y(draw, u, w, m, n):
        mean = m * (1 + 0.5 * u) + n + 1.5 * u + w
        return draw.logistic(mean / 2 - 1) if outcome == "binary" else draw.normal(mean)

    return made


def linear(rows, binary=False):
    u, w, a, b, c = normals(5, rows)
    x = 1.0 * (u + w + a > 0) if binary else u + w + a
    m = 0.5 * x + w + b
    return pd.DataFrame({"W": w, "X": x, "M": m, "Y": 2 * m + w + 3 * u + c})


def all_binary(rows=2000):
    u = coin(np.full(rows, 0.5))
    x = coin(0.15 + 0.5 * u, seed=2)
    m = coin(0.2 + 0.5 * x, seed=3)
    return pd.DataFrame({"X": x, "M": m, "Y": coin(0.1 + 0.2 * u + 0.6 * m * u, seed=4)})


@pytest.mark.parametrize(
    ("kinds", "questions"),
    [
        (("binary",), [{}, {"among": "treated"}, {"among": {"W": (0, 2)}}]),
        (("dose",), [{}, {"control": 0, "treated": 1}]),
        (("levels",), [{"treated": "c"}]),
        (("binary", "binary"), [{}, {"scale": "ratio"}, {"scale": "odds ratio"}]),
    ],
)
def test_it_finds_the_truth_where_adjustment_cannot(kinds, questions):
    made = world(*kinds)
    learner, truth = fit(made.dag, made.sample(4000), learner_list=QUICK, k=3), made.truth()
    for asked in questions:
        found, right = learner.effect("X", "Y", **asked), truth.effect("X", "Y", **asked)
        assert (found.approach, found.through) == ("front door", ("M", "N"))
        assert_near(found, right, 0.6 * right)
        naive = learner.effect("X", "Y", adjust=["W"], **asked)
        assert naive.biased and naive.ci_low > right


@pytest.mark.parametrize("binary", [False, True])
def test_the_baseline_is_the_product_of_two_regressions(binary):
    data = linear(500, binary)
    found = fit(DAG, data, baseline=True).effect("X", "Y")
    into, out_of = (smf.ols(f, data).fit(cov_type="HC2") for f in ("M ~ X + W", "Y ~ M + X + W"))
    a, b = into.params["X"], out_of.params["M"]
    assert found.estimate == pytest.approx(a * b)
    assert found.se == pytest.approx(np.hypot(a * out_of.bse["M"], b * into.bse["X"]), rel=0.05)
    assert "takes the front door" in repr(found) and found.adjusted_for == ("W",)


def test_with_levels_the_baseline_is_pearls_formula():
    data = all_binary().assign(weight=lambda rows: 1 + rows.Y + 2 * rows.X)
    copies = data.loc[data.index.repeat(data.weight)]
    own = copies.groupby(["M", "X"]).Y.mean().unstack() @ copies.X.value_counts(normalize=True)
    low, high = pd.crosstab(copies.X, copies.M, normalize="index") @ own
    learner = slem.DAGLearner(PLAIN, baseline=True).fit(data, weights="weight")
    assert learner.effect("X", "Y").estimate == pytest.approx(high - low)
    assert learner.effect("X", "Y", scale="ratio").estimate == pytest.approx(high / low)


def test_gaps_are_allowed_for_and_row_order_is_nothing():
    data = linear(2000, binary=True)
    data["Y"], data["M"] = lose(data.Y, expit(data.M - 2)), lose(data.M, 0.05, seed=4)
    found, shuffled = (
        fit(DAG, rows, learner_list=QUICK, k=3).effect("X", "Y")
        for rows in (data, data.sample(frac=1, random_state=0))
    )
    assert_near(found, 1, 0.6)
    assert found.n == 2000 and shuffled.interval() == pytest.approx(found.interval())


def test_groups_widen_the_interval():
    data = linear(150).assign(person=range(150))
    alone = fit(DAG, data, baseline=True).effect("X", "Y")
    copied = slem.DAGLearner(DAG, baseline=True).fit(pd.concat([data] * 3), groups="person")
    assert copied.effect("X", "Y").se == pytest.approx(alone.se, rel=0.05)


def test_a_mediator_that_only_the_treated_can_have_serves_only_them():
    data = all_binary().assign(M=lambda rows: rows.M * rows.X)
    learner = fit(PLAIN, data, baseline=True)
    with pytest.raises(NotIdentifiedError, match="no row has M = 1 with X = 0"):
        learner.effect("X", "Y")
    treated = data[data.X == 1]
    right = treated.Y.mean() - treated.Y[treated.M == 0].mean()
    assert learner.effect("X", "Y", among="treated").estimate == pytest.approx(right)


@pytest.mark.parametrize("binary", [False, True])
def test_a_mediator_that_the_treatment_fixes_is_refused(binary):
    data = linear(200, binary).assign(M=lambda rows: 2 * rows.X)
    with pytest.raises(NotIdentifiedError, match="nothing tells their effects apart"):
        fit(PLAIN, data, baseline=True).effect("X", "Y")


def test_it_is_taken_only_where_it_is_valid_and_needed():
    learner = fit(DAG, linear(200), baseline=True)
    assert learner.with_dag("X -> M -> Y; W -> {X Y}").effect("X", "Y").approach != "front door"
    for spoiling in ("X -> Y", "M <-> Y", "X <-> M", "W [latent]"):
        with pytest.raises(NotIdentifiedError):
            learner.with_dag(f"{DAG}; {spoiling}").effect("X", "Y")


def test_the_calls_that_need_adjustment_point_to_it():
    learner = fit(DAG, linear(200), baseline=True)
    for query in (
        lambda: learner.infer(learner.data_, {"X": 1}),
        lambda: learner.moderation("X", "Y", "W"),
        *(
            lambda call=call: getattr(learner, call)("X", "Y")
            for call in ("mediation", "response_curve", "sensitivity", "heterogeneity", "balance")
        ),
    ):
        with pytest.raises(NotIdentifiedError, match=r"route through M.*effect\('X', 'Y'\)"):
            query()


def test_both_routes_give_a_risk_when_censoring_follows_the_mediator():
    made = World()
    made.variable("U", latent=True)(lambda draw: draw.normal())
    made.variable("Z")(lambda draw: draw.chance(0.5))
    made.variable("X", causes=["U", "Z"])(lambda draw, *by: draw.logistic(by[0] + 4 * by[1] - 2))
    made.variable("M", causes=["X"])(lambda draw, *by: draw.normal(by[0]))
    made.variable("T", causes=["U", "M"])(
        lambda draw, *by: -np.log(draw.uniform()) / np.exp(sum(by))
    )
    data, truth = made.sample(4000), made.truth()
    leaves = np.random.default_rng(1).exponential(np.exp(-0.7 * data.M))
    data = data.assign(T=np.minimum(data["T"], leaves), E=data["T"] <= leaves)
    learner = slem.DAGLearner(made.dag, learner_list=QUICK, k=3).fit(data, events={"T": "E"})
    for asked in ({"horizon": 0.5}, {"horizon": 0.5, "instrument": "Z"}):
        assert_near(learner.effect("X", "T", **asked), truth.effect("X", "T", **asked), 0.15)


def test_a_skewed_dose_stands_in_for_its_hidden_cause_in_the_tail_too():
    u, a, b = normals(3, 20_000)
    x = np.exp(0.5 * u + 0.4 * a)

    def risk(dose):
        return expit(dose + b + 1.5 * u - 1)

    # With the risk itself as the outcome, little noise hides a bias.
    data = pd.DataFrame({"X": x, "M": x + b, "Y": risk(x)})
    found = fit(PLAIN, data, learner_list=QUICK, k=2).effect("X", "Y", 1, 2)
    assert_near(found, np.mean(risk(2) - risk(1)), 0.02)


@pytest.mark.parametrize(
    ("kind", "treated"), [("binary", 0), ("levels", "c"), ("dose", 1), ("dose", slem.Shift(1))]
)
def test_a_value_or_a_shift_is_compared_with_things_as_observed(kind, treated):
    made, asked = world(kind), (["X"], "Y", [slem.Shift(0)], [treated])
    found = fit(made.dag, made.sample(3000), learner_list=QUICK, k=3).effect(*asked)
    right = made.truth(50_000).effect(*asked)
    assert_near(found, right, 0.7 * abs(right))
    assert found.through == ("M", "N") and "as observed" in found.sentence()


def test_a_far_shift_has_a_note_and_a_rule_is_told_of_the_door():
    learner = fit(DAG, linear(300), baseline=True)
    far = learner.effect("X", "Y", treated=slem.Shift(5))
    assert far.estimate == pytest.approx(5 * learner.effect("X", "Y").estimate)
    assert "extrapolation" in far.notes[0]
    with pytest.raises(NotIdentifiedError, match="front-door route through M"):
        learner.effect("X", "Y", treated=lambda row: row["W"])


def test_a_mediator_that_was_recorded_in_one_arm_is_refused():
    data = linear(200, binary=True)
    with pytest.raises(slem.SlemError, match=r"'M' is missing in all .* X = 0"):
        fit(DAG, data.assign(M=data.M.where(data.X == 1)), baseline=True).effect("X", "Y")


def test_the_baseline_has_the_products_that_the_drawing_states():
    u, w, a, b, c = normals(5, 1000)
    x = u + w + a
    m = x * (1 + w) + b
    data = pd.DataFrame({"W": w, "X": x, "M": m, "Y": m * (1 + w) + u + c})
    learner = fit("X ~ W\nM ~ X + W + X:W\nY ~ M + W + M:W\nX ~~ Y", data, baseline=True)
    assert_near(learner.effect("X", "Y"), 2, 0.6)
