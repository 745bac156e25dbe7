"""Several treatments, rules and shifts, against known truth and against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit

import slem
from slem import NotIdentifiedError, Shift, SlemError
from slem.estimators.ensembles import Ensembles
from tests.engine.worlds import QUICK, assert_near, coin, fit, lose, normals, with_latents

BOTH = ["A0", "A1"]
FEEDBACK = "Z -> A0 -> L -> A1 -> Y; Z -> Y; A0 -> A1; A0 -> Y; U -> L; U -> Y"
DAG = with_latents(FEEDBACK, "U")


def feedback(rows, first=None, second=None, seed=0):
    """Adjusting for L biases A0's part, and leaving it out biases A1's. Always adds 1.5."""
    z, u, e, f = normals(4, rows, seed)
    data = pd.DataFrame({"Z": z, "A0": coin(expit(z / 2), seed + 1)})
    data["A0"] = first(data) if first else data["A0"]
    data["L"] = data["A0"] + u + e / 2
    data["A1"] = coin(expit(0.8 * data["L"] - data["A0"] / 2), seed + 2)
    data["A1"] = second(data) if second else data["A1"]
    return data.assign(Y=data["A0"] / 2 + data["A1"] * (1 + z / 2) + z + 1.5 * u + f / 2)


def true_mean(first=None, second=None):
    return feedback(400_000, first, second)["Y"].mean()


def iterated(data, values, outcome="Y", family=None, weights=None):
    """The g-formula by iterated regressions."""
    rows = data.assign(V=data[outcome])
    for formula, name in (("V ~ Z + A0 + L + A1", "A1"), ("V ~ Z + A0", "A0")):
        known = rows.dropna(subset="V")
        model = smf.glm(formula, known, family=family, var_weights=known.get(weights)).fit()
        rows["V"] = model.predict(rows.assign(**{name: values[name]}))
    return np.average(rows["V"], weights=data.get(weights))


NEVER, ALWAYS = {"A0": 0, "A1": 0}, {"A0": 1, "A1": 1}


@pytest.fixture(scope="module")
def data():
    return feedback(3000)


@pytest.fixture(scope="module")
def learner(data):
    return fit(DAG, data, learner_list=QUICK)


@pytest.fixture(scope="module")
def plain(data):
    return fit(DAG, data[:600], baseline=True)


def test_feedback_biases_any_one_regression_and_not_the_effect(learner, data):
    for formula in ("Y ~ Z + A0 + A1", "Y ~ Z + A0 + A1 + L"):
        assert abs(smf.ols(formula, data).fit().params[BOTH].sum() - 1.5) > 0.6
    found = learner.effect(BOTH, "Y")
    assert_near(found, 1.5, 0.4)
    assert found.estimate == learner.effect(BOTH, "Y", (0, 0), (1, 1)).estimate
    assert found.adjusted_for == ("L", "Z") and not found.notes
    assert found.sentence().startswith("Setting A0 = 1 and A1 = 1 (against A0 = 0 and A1 = 0) rai")
    row = found.to_frame().iloc[0]
    assert row["treatment"] == "A0 and A1" and row["contrast"].startswith("A0 = 1 and A1 = 1 vs")
    assert_near(found - learner.effect(BOTH, "Y", treated=(0, 1)), 0.5, 0.5)


def test_the_table_of_what_if_chapter_20_shows_no_effect():
    cells = [(a0, level, a1) for a0 in (0, 1) for level in (0, 1) for a1 in (0, 1)]
    table = pd.DataFrame(cells, columns=["A0", "L", "A1"]).assign(Y=np.repeat([84, 52, 76, 44], 2))
    rows = table.loc[table.index.repeat([24, 16, 24, 96, 48, 32, 16, 64])]
    rows["Y"] = rows["Y"] + np.resize([-1, 1], len(rows)) * normals(1, 160)[0].repeat(2)
    dag = with_latents("A0 -> L -> A1 -> Y; A0 -> Y; U -> L; U -> Y", "U")
    assert fit(dag, rows, baseline=True).effect(BOTH, "Y").estimate == pytest.approx(0, abs=1e-8)


def test_a_rule_sees_the_past_as_the_regime_leaves_it(learner):
    def rule(row):
        return (row["A0"] == 1) & (row["L"] > 1) & (row["Z"] > -1)

    truth = true_mean(lambda _: 1, rule) - true_mean(lambda _: 0, lambda _: 0)
    found = learner.effect(BOTH, "Y", treated=(1, rule))
    assert_near(found, truth, 0.4)
    assert "A1 = the rule rule" in found.contrast


def test_a_rule_may_read_its_own_treatment(learner):
    def rule(row):
        return (row["A1"] == 1) | (row["Z"] > 0)

    found = learner.effect("A1", "Y", Shift(0), rule)
    assert_near(found, true_mean(None, rule) - true_mean(), 0.12)


def test_a_lottery_mixes_the_fixed_regimes(plain):
    low, high = (plain.effect(BOTH, "Y", treated=(1, a)).estimate for a in (0, 1))
    mixed = plain.effect(BOTH, "Y", treated=(1, {0: 0.3, 1: 0.7}))
    assert mixed.estimate == pytest.approx(0.3 * low + 0.7 * high)


@pytest.mark.parametrize(("right", "wrong"), [("A0", "A1"), ("A1", "A0")])
def test_one_right_model_at_each_wave_is_enough(monkeypatch, right, wrong):
    """No candidate has a three-way product, so one makes the outcome's model at a wave wrong."""
    z, e, f = np.random.default_rng(0).uniform(-2, 2, (3, 8000))
    a0 = coin(expit(0.8 * z**2 - 2.5), 1)
    level = e / 4 + (z if right == "A1" else a0 * z)
    a1 = coin(expit(0.7 * level * z - 2), 2)
    y = f / 4 + (a1 * level * z if right == "A1" else level**2)
    data = pd.DataFrame({"Z": z, "A0": a0, "L": level, "A1": a1, "Y": y})
    dag = "Z -> A0 -> L -> A1 -> Y; Z -> Y; Z -> L -> Y; Z -> A1"
    learner, usual, spoiled = fit(dag, data, learner_list=QUICK), Ensembles.of_treatment, {wrong}

    def of_treatment(self, treatment, *details, **more):
        if treatment.name not in spoiled:
            return usual(self, treatment, *details, **more)
        shares = np.bincount(data[treatment.name]) / len(data)
        return lambda columns, entries: np.tile(shares, (len(entries), 1))

    monkeypatch.setattr(Ensembles, "of_treatment", of_treatment)
    assert_near(learner.effect(BOTH, "Y"), 4 / 3, 0.3)
    spoiled.add(right)
    assert abs(learner.effect(BOTH, "Y").estimate - 4 / 3) > 0.15


def doses(rows, change=lambda dose: dose):
    z, a, e, b, f = normals(5, rows)
    first = change(z / 2 + a)
    level = first / 2 + e
    second = change(level / 2 + b)
    y = first + second + second**2 / 2 + 2 * level + z + f
    return pd.DataFrame({"Z": z, "A0": first, "L": level, "A1": second, "Y": y})


@pytest.fixture(scope="module")
def dosed():
    return fit("Z -> A0 -> L -> A1 -> Y; Z -> Y; A0 -> Y; L -> Y", doses(1500), learner_list=QUICK)


@pytest.mark.parametrize(
    ("treated", "change"),
    [
        (Shift(0.5), lambda dose: dose + 0.5),
        (1, lambda dose: 1 + 0 * dose),
        (stats.norm(1, 0.5), lambda dose: 1 + normals(1, len(dose), 5)[0] / 2),
        ([lambda row: min(row.A0, 0), lambda row: min(row.A1, 0)], lambda d: np.minimum(d, 0)),
    ],
)
def test_doses_against_what_was_observed(dosed, treated, change):
    truth = doses(400_000, change)["Y"].mean() - doses(400_000)["Y"].mean()
    assert_near(dosed.effect(BOTH, "Y", [Shift(0)] * 2, treated), truth, 0.7)


def test_a_small_shift_has_a_small_error_and_a_large_one_a_note(dosed):
    small, large = (dosed.effect("A1", "Y", treated=Shift(by)) for by in (0.001, 3))
    assert_near(small, 0.001, 0.0003)
    assert "extrapolation" in large.notes[0] and not small.notes


def waves(rows, count, kept=False):
    noise, columns, y, given = normals(count + 1, rows), {}, 0, np.zeros(rows, int)
    for wave in range(count):
        level = noise[wave] - given / 2
        fresh = coin(expit(level / 2 - 1.5 if kept else level / 2 + 2 * given - 1), wave)
        given = fresh | given if kept else fresh
        columns |= {f"L{wave}": level, f"A{wave}": given}
        y = y + given + level
    names = list(columns)
    arrows = [*zip(names, names[1:], strict=False), *zip(names[1::2], names[3::2], strict=False)]
    data = pd.DataFrame(columns).assign(Y=y + noise[-1])
    return [*arrows, *((name, "Y") for name in names)], data, names[1::2]


def test_six_waves():
    dag, data, treatments = waves(1500, 6)
    found = fit(dag, data, learner_list=["LR"]).effect(treatments, "Y")
    assert_near(found, 3.5, 1.5)
    assert found.contrast.startswith("each of A0, A1, A2, A3, A4 and A5 = 1 vs")
    with pytest.raises(SlemError, match=r"Only \d rows .* known to follow A0 = 0, A1 = 1"):
        fit(dag, data[:200], baseline=True).effect(treatments, "Y", treated=(0, 1) * 3)


def test_overlap_is_judged_along_the_regime():
    dag, data, treatments = waves(1000, 3, kept=True)
    learner = fit(dag, data, learner_list=["LR"])
    found = learner.effect(treatments, "Y")
    assert_near(found, 2, 1.2)
    assert not found.poor_overlap
    with pytest.raises(SlemError, match="Only 0 rows .* as far as A1"):
        learner.effect(treatments, "Y", treated=(1, 0, 0))


def test_poor_overlap_at_a_later_wave_is_named_and_none_is_refused():
    data = feedback(1000, second=lambda rows: coin(expit(5 * rows["L"])))
    found = fit(DAG, data, learner_list=["LR"]).effect(BOTH, "Y")
    assert found.poor_overlap and "value of A1" in found.notes[0]
    assert_near(found, 1.5, 10)
    data = feedback(500, second=lambda rows: (rows["L"] > 0) * 1)
    with pytest.raises(NotIdentifiedError, match="fix A1"):
        fit(DAG, data, baseline=True).effect(BOTH, "Y")


def test_baseline_is_the_g_formula_by_iterated_regressions(plain):
    data = plain.data_
    found = plain.effect(BOTH, "Y")
    assert found.estimate == pytest.approx(iterated(data, ALWAYS) - iterated(data, NEVER))
    ruled = plain.effect(BOTH, "Y", [Shift(0)] * 2, (1, lambda row: row["L"] > 0))
    wanted = iterated(data, {"A0": 1, "A1": (data["L"] > 0) * 1}) - data["Y"].mean()
    assert ruled.estimate == pytest.approx(wanted)
    slope = smf.ols("Y ~ Z + A0 + L + A1", data).fit(cov_type="HC2")
    late = plain.effect(BOTH, "Y", (0, 0), (0, 1))
    assert late.estimate == pytest.approx(slope.params["A1"])
    assert late.se == pytest.approx(slope.bse["A1"], rel=0.01)


def test_each_rows_influence_is_what_its_weight_does_to_the_baseline(plain):
    asked, nudge = (BOTH, "Y", Shift(0), (1, lambda row: row["L"] > 0)), normals(1, 600, 4)[0]
    nudged = plain.data_.assign(w=1 + nudge / 1e4)
    found = plain.effect(*asked)
    moved = slem.DAGLearner(DAG, baseline=True).fit(nudged, weights="w").effect(*asked)
    slope = 1e4 * (moved.estimate - found.estimate)
    assert slope == pytest.approx(nudge @ found.numbers.influence.by_row()[:, 0], abs=found.se / 30)


def test_risk_by_a_horizon_when_censoring_follows_the_confounder():
    def rate(rows):
        return np.exp(rows["Y"] / 3 - 3)

    data = feedback(2500)
    event, end = np.random.default_rng(5).exponential([1 / rate(data), 12 * np.exp(-data["L"] / 2)])
    data = data.assign(Y=np.minimum(event, end), died=event < end)
    learner = slem.DAGLearner(DAG, learner_list=["LR"]).fit(data, events={"Y": "died"})
    low, high = (
        1 - np.exp(-6 * rate(feedback(200_000, *[lambda _, a=a: a] * 2))).mean() for a in (0, 1)
    )
    assert_near(learner.effect(BOTH, "Y", horizon=6), high - low, 0.16)
    assert_near(learner.effect(BOTH, "Y", horizon=6, scale="ratio"), high / low, 0.8)


def test_baseline_on_untidy_data_with_weights_and_every_scale():
    data = feedback(700)
    data["w"] = 1 + 3 * (data["Z"] > 0)
    data["Y"] = lose(data["Y"] > 1, expit(data["L"] - 2))
    labelled = data.assign(
        A0=data["A0"].map({0: "no", 1: " Yes"}), Y=data["Y"].map({0: "no", 1: "yes"})
    )
    learner = slem.DAGLearner(DAG, baseline=True).fit(labelled, weights="w")
    low, high = (iterated(data, arm, "Y", sm.families.Binomial(), "w") for arm in (NEVER, ALWAYS))
    odds = high / (1 - high) / (low / (1 - low))
    for scale, wanted in {
        "difference": high - low,
        "ratio": high / low,
        "odds ratio": odds,
    }.items():
        assert learner.effect(BOTH, "Y", scale=scale).estimate == pytest.approx(wanted, rel=1e-5)
    assert learner.effect(BOTH, "Y", level="no").estimate == pytest.approx(low - high, rel=1e-5)


def test_lost_outcomes_weights_and_subgroups(data):
    kept = data[coin(np.where(data["Z"] > 0, 1, 0.3), 9) == 1]
    kept = kept.assign(
        w=np.where(kept["Z"] > 0, 1, 1 / 0.3), Y=lose(kept["Y"], expit(kept["L"] - 2))
    )
    learner = slem.DAGLearner(DAG, learner_list=["LR"]).fit(kept, weights="w")
    assert_near(learner.effect(BOTH, "Y"), 1.5, 0.7)
    assert_near(learner.effect(BOTH, "Y", among={"Z": (1, 9)}), 1.5 + 1.525 / 2, 1.3)


def test_groups_count_once_and_row_order_not_at_all(plain):
    data = plain.data_.assign(person=range(600))
    tripled = slem.DAGLearner(DAG, baseline=True).fit(pd.concat([data] * 3), groups="person")
    assert tripled.effect(BOTH, "Y").se == pytest.approx(plain.effect(BOTH, "Y").se, rel=0.03)
    gappy = data.assign(L=lose(data["L"], 0.1))[:300]
    asked = ["A0", "L", "A1"], "Y", Shift(0), ({0: 0.5, 1: 0.5}, Shift(1), lambda row: row.L > 0)
    one, other = (
        fit(
            DAG.edge_subgraph(e for e in DAG.edges if "U" not in e), rows, learner_list=["LR"]
        ).effect(*asked)
        for rows in (gappy, gappy[::-1])
    )
    assert (one.estimate, one.se) == pytest.approx((other.estimate, other.se))


def test_text_levels_in_any_order_and_each_level_of_the_outcome():
    z, e = normals(2, 900)
    drug = np.array(["placebo", "low", "high"])[np.digitize(z + normals(1, 900, 3)[0], [-0.6, 0.6])]
    diet = coin(expit(z))
    y = (drug == "high") * (1 + diet) + z + e
    data = pd.DataFrame({"Z": z, "drug": drug, "diet": diet, "Y": y})
    dag = "Z -> drug -> Y; Z -> diet -> Y; Z -> Y"
    learner = fit(dag, data, learner_list=QUICK)
    found = learner.effect(["drug", "diet"], "Y", ("placebo", 0), ("high", 1))
    assert_near(found, 2, 1.2)
    by_name = learner.effect(["diet", "drug"], "Y", (0, "placebo"), {"drug": "high", "diet": 1})
    assert by_name.estimate == found.estimate
    graded = fit(dag, data.assign(Y=pd.cut(y, 3, labels=["a", "b", "c"])), baseline=True)
    asked = ["drug", "diet"], "Y", ("placebo", 0), ("high", 1)
    each = [graded.effect(*asked, level=level).estimate for level in "cab"]
    assert graded.effect(*asked).to_frame()["estimate"].tolist() == each
    assert each[0] > 0 > each[1]


def test_what_cannot_reach_the_outcome_changes_nothing():
    a, b, c, d = normals(4, 300)
    data = pd.DataFrame({"A": a, "B": a + b, "Y": a + b + c, "D": a + b + c + d})
    learner = fit("A -> B -> Y -> D", data, baseline=True)
    alone = learner.effect("B", "Y", Shift(0), 1)
    assert learner.effect([*"ABD"], "Y", [Shift(0)] * 3, [2, 1, 0]).estimate == alone.estimate
    assert learner.effect([*"AB"], "Y", (0, 1), (1, 1)).assumed
    assert learner.effect(["D"], "Y", [Shift(0)], [1]).estimate == 0
    assert learner.effect(["B"], "Y", [0], [1]) == learner.effect("B", "Y", 0, 1)


def test_a_rule_may_open_a_path_that_a_fixed_value_leaves_shut(plain):
    dag = with_latents("A0 -> A1 -> Y; A0 -> Y; L -> A1; U -> A0; U -> L", "U")
    learner = plain.with_dag(dag)
    assert learner.effect(BOTH, "Y").adjusted_for == ()
    dag.add_edge("A0", "L")
    learner = plain.with_dag(dag)
    assert learner.effect(BOTH, "Y").adjusted_for == ()
    with pytest.raises(NotIdentifiedError, match="A0 ← U → L → A1 → Y") as refusal:
        learner.effect(BOTH, "Y", treated=(1, lambda row: row["L"] > 0))
    assert refusal.value.path == ("A0", "U", "L", "A1", "Y")


def test_a_curve_gives_a_rule_the_treatment_as_set_and_a_lottery_no_row_order():
    x, m, e = normals(3, 400)
    data = pd.DataFrame({"X": (x > 0) * 1, "M": (m > 0) * 1}).assign(Y=2 * (m > 0) + e / 10)
    learner = fit("X -> Y; M -> Y", data, baseline=True)
    curve = learner.response_curve("X", "Y", given={"M": lambda row: row["X"]})
    assert curve["estimate"].tolist() == pytest.approx([0, 2], abs=0.1)
    one, other = (
        fit("X -> Y; M -> Y", rows, baseline=True).response_curve(
            "X", "Y", given={"M": {0: 0.5, 1: 0.5}}
        )
        for rows in (data, data[::-1])
    )
    assert one["se"].tolist() == pytest.approx(other["se"].tolist())


@pytest.mark.parametrize(
    ("treatments", "keywords", "message"),
    [
        (["A1", "A0"], {}, "out of causal order: 'A1' is listed before 'A0'"),
        (["A0", "A0"], {}, "listed twice"),
        ([], {}, "empty"),
        (["A0", "Y"], {}, "both treatment and outcome"),
        (["U", "A0"], {}, "unmeasured"),
        (["A0", "L"], {}, "'L' does not have two levels"),
        (["A0", "L"], {"treated": (1, 1)}, "Give control= too"),
        (["A0", "L"], {"treated": (1, Shift(1))}, "L ← U → Y"),
        (BOTH, {"treated": (1, 1, 1)}, "one value for each treatment"),
        (BOTH, {"treated": {"A0": 1}}, "must name each treatment and no other. See 'A1'"),
        (BOTH, {"treated": (0, 0)}, "the same"),
        (BOTH, {"treated": (1, 2)}, "no level 2"),
        (BOTH, {"treated": (lambda row: row["L"] > 0, 1)}, "reads 'L', which it affects"),
        (BOTH, {"treated": (1, lambda row: row["Q"])}, "failed on row"),
        (BOTH, {"treated": (1, lambda row: None)}, "gives no value"),
        (BOTH, {"treated": (1, lambda row: row.name % 2)}, "different values for the same cells"),
        (BOTH, {"among": "treated"}, "by a treatment that is being set"),
        (BOTH, {"among": {"L": (0, 1)}}, "'L' is affected by 'A0'"),
        (BOTH, {"adjust": ["Z"]}, "adjust="),
        (BOTH, {"method": "unadjusted"}, "unadjusted"),
    ],
)
def test_refusals_name_their_cause(plain, treatments, keywords, message):
    with pytest.raises(SlemError, match=message):
        plain.effect(treatments, "Y", **keywords)


def test_a_rule_may_read_only_what_is_drawn_and_no_other_call_takes_one(plain):
    with pytest.raises(SlemError, match="reads 'Z', which is not a measured variable"):
        plain.with_dag("A0 -> Y").effect("A0", "Y", treated=lambda row: row.loc["Z"] > 0)
    with pytest.raises(SlemError, match="not a variable"):
        plain.mediation(BOTH, "Y")


def test_the_baseline_has_the_products_that_the_drawing_states():
    a, b, e = normals(3, 300)
    data = pd.DataFrame({"A0": a, "A1": b, "Y": a + b + 2 * a * b + e})
    learner = fit("Y ~ A0 + A1 + A0:A1", data, baseline=True)
    treated = pd.Series({"A1": 1, "A0": 0.5})
    assert_near(learner.effect(BOTH, "Y", (0, 0), treated), 2.5, 0.6)


def test_filled_gaps_do_not_pass_for_followers():
    data = feedback(400)
    learner = fit(DAG, data.assign(A1=data.A1.where(data.A0 == 1)), baseline=True)
    with pytest.raises(SlemError, match=r"Only 0 rows .* known to follow A0 = 0 and A1 = 0"):
        learner.effect(BOTH, "Y")
