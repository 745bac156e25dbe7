import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

import slem
from slem.model.mechanism import Mechanism
from tests.engine.worlds import QUICK, coin, fit, lose, normals, with_latents

DAG = [(name, target) for name in ("A", "B", "Z", "Site") for target in "XY"] + [("X", "Y")]


def study(effect, rows=1500, seed=0):
    """Z confounds through a curve, which a product with the treatment mistakes for moderation."""
    a, b, z, noise = normals(4, rows, seed)
    site = np.random.default_rng([seed, 1]).choice(["east", "north", "west"], rows)
    data = pd.DataFrame({"A": a, "B": b, "Z": z, "Site": site, "X": coin(expit(z), seed)})
    return data.assign(Y=data["X"] * effect(data) + a + z + z**2 + noise)


def clear(table):
    return set(table.index[table["p_adjusted"] < 0.05])


def test_it_finds_a_u_and_a_line_and_is_not_fooled_by_a_curved_confounder():
    data = study(lambda d: 0.5 * d["A"] ** 2 + 0.5 * d["B"])
    learner = fit(DAG, data, learner_list=QUICK)
    table = learner.heterogeneity("X", "Y")
    assert clear(table) == {"A", "B"} and table["p_value"].is_monotonic_increasing
    u, line = table.loc["A"], table.loc["B"]
    assert abs(u.lowest_at) < 0.5 and abs(u.highest_at) > 1.8
    assert [u.lowest, u.highest] == pytest.approx([0, 2], abs=0.6)
    assert [line.lowest, line.highest] == pytest.approx([-0.5, 1.5], abs=0.6)
    for name, p_value in table["p_value"].items():
        assert learner.moderation("X", "Y", name).attrs["p_value"] == pytest.approx(p_value)
    assert "Z" in clear(fit(DAG, data, baseline=True).heterogeneity("X", "Y"))

    shuffled = fit(DAG, data.sample(frac=1, random_state=0), learner_list=QUICK)
    assert np.allclose(shuffled.heterogeneity("X", "Y")["p_value"], table["p_value"])


def test_baseline_is_the_usual_interaction_tests_with_holms_correction():
    data = study(lambda d: 0.2 * d["B"] + 0.3 * (d["Site"] == "west"), rows=800)
    data["Y"] -= data["Z"] ** 2
    table = fit(DAG, data, baseline=True).heterogeneity("X", "Y")
    usual = []
    for name in table.index:
        ols = smf.ols(f"Y ~ X * {name} + A + B + Z + Site", data).fit(cov_type="HC2")
        products = np.eye(len(ols.params))[ols.params.index.str.contains(":")]
        usual.append(ols.f_test(products).pvalue)
    # The statistic is the same. Its degrees of freedom count the rows that carry the weight.
    assert np.log(table["p_value"]).tolist() == pytest.approx(np.log(usual), rel=0.03, abs=0.002)
    assert np.allclose(table["p_adjusted"], multipletests(table["p_value"], method="holm")[1])


@pytest.mark.parametrize("design", [{}, {"groups": "Clinic", "weights": "Weight"}])
def test_false_alarms_stay_rare_with_few_rows_rare_levels_and_skew(design):
    alarms = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        clinic = np.arange(120) // 5
        data = pd.DataFrame({"A": random.lognormal(size=120), "Clinic": clinic})
        data["B"], data["Z"] = random.normal(size=24)[clinic], random.binomial(1, 0.15, 120)
        data["Site"] = random.choice([*"abcd"], 120, p=[0.6, 0.25, 0.1, 0.05])
        data["X"], data["Weight"] = random.binomial(1, 0.35, 120), random.lognormal(0, 0.5, 120)
        own_effects = random.normal(size=24)[clinic] * bool(design)
        data["Y"] = data["X"] * (1 + own_effects) + data["Z"] + random.gamma(0.7, size=120)
        dag = [(name, "Y") for name in ("A", "B", "Z", "Site", "X")]
        learner = slem.DAGLearner(dag, learner_list=["LR"], k=2).fit(data, **design)
        alarms += bool(clear(learner.heterogeneity("X", "Y")))
    assert alarms <= 5  # a rate of 5% passes 99 times in 100


def test_it_says_why_each_other_variable_is_left_out():
    u, v, i, w, *noise = normals(9, 1000)
    data = pd.DataFrame({"I": i, "Marker": w + noise[0] / 2, "Collider": u + v, "Same": 1})
    data["X"] = coin(expit(u + i))
    data["M"], data["Rare"] = data["X"] + noise[1], np.arange(1000) < 4
    data["Y"] = data["M"] + v + data["X"] * w + noise[2]
    arrows = "I X,X M,M Y,X Y,U X,U Collider,V Collider,V Y,W Marker,W Y,Same Y,Rare Y"
    dag = with_latents([tuple(arrow.split()) for arrow in arrows.split(",")], "U", "V", "W")
    table = fit(dag, data, learner_list=["LR"]).heterogeneity("X", "Y")
    assert [*table.index] == ["Marker", "I"] and clear(table) == {"Marker"}
    reasons = table.attrs["left_out"]
    assert reasons.keys() == {"Collider", "M", "Rare", "Same", "U", "V", "W"}
    assert "opens the biasing path" in reasons["Collider"] and "affected by X" in reasons["M"]
    assert "Too few" in reasons["Rare"] and "one value" in reasons["Same"]


def test_thirty_candidates_need_no_model_that_the_effect_does_not(monkeypatch):
    names = [f"V{number}" for number in range(30)]
    data = pd.DataFrame(normals(31, 600).T, columns=[*names, "Y"])
    data["X"] = coin(expit(data["V0"] + data["V29"]))
    data["Y"] += data["V0"] + data["X"] * data["V7"]
    dag = [(name, "Y") for name in [*names[:20], "X"]] + [(n, "X") for n in ["V0", *names[20:]]]
    learner = fit(dag, data, learner_list=["LR"])
    learner.effect("X", "Y")
    monkeypatch.setattr(Mechanism, "__init__", None)
    table = learner.heterogeneity("X", "Y")
    assert len(table) == 30 and clear(table) == {"V7"}


@pytest.mark.parametrize(
    ("scale", "treated_risk", "constant"),
    [
        ("difference", lambda risk: risk + 0.3, 0.3),
        ("ratio", lambda risk: risk * 1.6, 1.6),
        ("odds ratio", lambda risk: 8 * risk / (1 + 7 * risk), 8),
    ],
)
def test_an_effect_is_constant_on_one_scale_only(scale, treated_risk, constant):
    (a,) = normals(1, 12_000)
    risk, x = 0.03 + 0.57 * expit(2 * a), coin(expit(a / 2))
    data = pd.DataFrame({"A": a, "X": x, "Y": coin(np.where(x, treated_risk(risk), risk), 5)})
    learner = fit("A -> X -> Y; A -> Y", data, learner_list=["splines"], k=2)
    for asked in ("difference", "ratio", "odds ratio"):
        row = learner.heterogeneity("X", "Y", scale=asked).loc["A"]
        assert (row.p_value < 0.001) == (asked != scale)
    curve = learner.moderation("X", "Y", "A", scale=scale, values=[-1, 0, 1])
    assert np.allclose(curve["estimate"], constant, rtol=0.25) and curve.attrs["p_value"] > 0.001


def test_a_ratio_of_means_and_a_dose():
    a, b, noise = normals(3, 3000)
    data = pd.DataFrame({"A": a, "B": b > 0, "X": coin(expit(a))})
    data["Y"] = np.random.default_rng(0).poisson(np.exp(a / 2 + data["X"] * (0.4 + 0.5 * (b > 0))))
    dag = "A -> X -> Y; A -> Y; B -> Y"
    table = fit(dag, data, learner_list=QUICK).heterogeneity("X", "Y", scale="ratio")
    assert clear(table) == {"B"}
    assert [*table.loc["B", ["lowest", "highest"]]] == pytest.approx(np.exp([0.4, 0.9]), rel=0.1)
    data["X"] = a + noise
    data["Y"] = data["X"] * (b > 0) + a**2 + normals(1, 3000, seed=1)[0]
    table = fit(dag, data, learner_list=QUICK).heterogeneity("X", "Y")
    assert clear(table) == {"B"}
    assert [*table.loc["B", ["lowest", "highest"]]] == pytest.approx([0, 1], abs=0.1)


def test_subgroups_gaps_and_a_surveys_design():
    data = study(lambda d: np.where(d["Site"] == "west", d["A"], -d["A"] / 2), rows=2400)
    learner = fit(DAG, data, learner_list=QUICK)
    assert not clear(learner.heterogeneity("X", "Y"))
    west = learner.heterogeneity("X", "Y", among={"Site": "west", "B": (-1, 1)})
    assert clear(west) == {"A"} and "Site" in west.attrs["left_out"]
    assert abs(west.loc["B", "highest_at"]) <= 1

    survey = data[(data["Site"] == "west") | (data.index % 4 == 0)]
    survey = survey.assign(W=np.where(survey["Site"] == "west", 1, 4))
    assert clear(fit(DAG, survey, learner_list=QUICK).heterogeneity("X", "Y")) == {"A"}
    weighted = slem.DAGLearner(DAG, learner_list=QUICK).fit(survey, weights="W", strata="Site")
    assert not clear(weighted.heterogeneity("X", "Y"))

    data = study(lambda d: d["A"], rows=800)
    data = data.assign(Y=lose(data["Y"], expit(data["Z"] - 2)), A=lose(data["A"], 0.1, seed=4))
    table = fit(DAG, data, learner_list=QUICK).heterogeneity("X", "Y", among="treated")
    assert clear(table) == {"A"} and "Missing" in table.attrs["notes"][0]


def test_a_censored_time():
    tables = []
    for seed in range(8):
        (a, b), random = normals(2, 1200, seed), np.random.default_rng(seed + 1)
        data = pd.DataFrame({"A": a, "B": b > 0, "X": coin(expit(a), seed + 1)})
        event = random.exponential(np.exp(-1.2 * data["X"] * (b > 0)))
        lost = random.exponential(3 * np.exp(-a / 2))
        data = data.assign(T=np.minimum(event, lost), Died=event < lost)
        learner = slem.DAGLearner("A -> X -> T; A -> T; B -> T", learner_list=["LR"])
        tables.append(learner.fit(data, events={"T": "Died"}).heterogeneity("X", "T", horizon=1))
    assert sum(clear(table) == {"B"} for table in tables) >= 6
    sizes = pd.concat(tables).loc["B", ["lowest", "highest"]].mean()
    assert [*sizes] == pytest.approx([0, np.exp(-1) - np.exp(-np.exp(1.2))], abs=0.05)


def test_what_cannot_be_asked():
    data = study(lambda d: 1, rows=200)
    assert fit("X -> Y", data, baseline=True).heterogeneity("X", "Y").empty
    none_east = data.assign(Y=(data["Y"] > 2) & (data["Site"] != "east"))
    learner = fit(DAG, none_east, learner_list=["LR"])
    assert (learner.heterogeneity("X", "Y", among={"Site": "east"})["p_value"] == 1).all()
    with pytest.raises(slem.SlemError, match="no risk ratio"):
        learner.moderation("X", "Y", "A", among={"Site": "east"}, scale="ratio")
    with pytest.raises(slem.SlemError, match="no causal path"):
        fit("Z -> X; Z -> Y", data, baseline=True).heterogeneity("X", "Y")
    hidden = with_latents([*DAG, ("U", "X"), ("U", "Y")], "U")
    with pytest.raises(slem.NotIdentifiedError):
        fit(hidden, data, baseline=True).heterogeneity("X", "Y")


def test_a_ratio_that_does_not_exist_at_one_value_spares_the_others():
    (a,) = normals(1, 1500)
    data = pd.DataFrame({"A": a, "X": coin(np.full(1500, 0.5))})
    data["Y"] = coin(np.where(data["X"], 0.6, 0.3 * (a > 0)), seed=2)
    learner = fit("A -> Y; X -> Y", data, learner_list=["LR"])
    curve = learner.moderation("X", "Y", "A", scale="ratio").set_index("value")
    assert curve["estimate"].isna().any()
    assert curve.loc[0.5:1.5, "estimate"].between(1.5, 3).all()
    assert learner.heterogeneity("X", "Y", scale="ratio").loc["A", "lowest"] < 2.5


@pytest.mark.parametrize(
    ("scale", "family"), [("ratio", sm.families.Poisson()), ("odds ratio", sm.families.Binomial())]
)
def test_baseline_ratios_are_those_of_poisson_and_logistic_regression(scale, family):
    (a,) = normals(1, 2000)
    data = pd.DataFrame({"A": a, "X": coin(expit(a / 2))})
    mean = family.link.inverse(a - 1 + data["X"] * (0.5 + 0.15 * a))
    data["Y"] = np.random.default_rng(0).poisson(mean) if scale == "ratio" else coin(mean, seed=2)
    usual = smf.glm("Y ~ X * A", data, family=family).fit(cov_type="HC0")
    learner = fit("A -> X -> Y; A -> Y", data, baseline=True)
    curve = learner.moderation("X", "Y", "A", scale=scale)
    line = usual.params["X"] + usual.params["X:A"] * curve["value"]
    assert np.allclose(curve["estimate"], np.exp(line))
    p_value = learner.heterogeneity("X", "Y", scale=scale).loc["A", "p_value"]
    assert np.log(p_value) == pytest.approx(np.log(usual.pvalues["X:A"]), rel=0.1)
