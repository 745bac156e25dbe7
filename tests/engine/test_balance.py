import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit, softmax

import slem
from tests.engine.worlds import QUICK, TRIANGLE, coin, fit, lose, normals

DAG = [*TRIANGLE, ("Site", "X"), ("Site", "Y")]


def study(rows=1500):
    z, noise, spread = normals(3, rows)
    site = np.random.default_rng(1).choice(["east", "north", "west"], rows)
    data = pd.DataFrame({"Z": z, "Site": site, "X": coin(expit(z + (site == "west") - 1))})
    return data.assign(Y=data["X"] + z + noise, W=np.exp(spread / 2 + z / 4))


def gap(values, weights, treated, control):
    high, low = (np.average(values[arm], weights=weights[arm]) for arm in (treated, control))
    return high - low


@pytest.mark.parametrize("among", [None, "treated"])
@pytest.mark.parametrize("weights", [None, "W"])
def test_baseline_has_the_weights_of_a_logistic_regression(among, weights):
    data = study()
    base = data["W"] if weights else pd.Series(1.0, data.index)
    logistic = smf.glm("X ~ Z + Site", data, family=sm.families.Binomial(), var_weights=base).fit()
    chance, treated = logistic.predict(), data["X"] == 1
    after = base * (chance if among else 1) / np.where(treated, chance, 1 - chance)
    learner = slem.DAGLearner(DAG, baseline=True).fit(data, weights=weights)
    table = learner.balance("X", "Y", among=among)

    def variances(values, weights):
        return [np.cov(values[arm], aweights=weights[arm]) for arm in (treated, ~treated)]

    west = data["Site"] == "west"
    shares = [np.average(west[arm], weights=base[arm]) for arm in (treated, ~treated)]
    for term, values, spreads in [
        ("Z", data["Z"], variances(data["Z"], base)),
        ("Site = west", west, [share * (1 - share) for share in shares]),
    ]:
        unit = np.sqrt(spreads[0] if among else np.mean(spreads))
        expected = [gap(values, each, treated, ~treated) / unit for each in (base, after)]
        assert [*table.loc[term, ["before", "after"]]] == pytest.approx(expected, abs=1e-5)
    ratio = np.divide(*variances(data["Z"], after))
    assert table.loc["Z", "variance_ratio_after"] == pytest.approx(ratio, rel=1e-4)
    control = table.attrs["effective_size"][0]
    kish = after[~treated].sum() ** 2 / (after[~treated] ** 2).sum()
    assert (control["rows"], control["after"]) == pytest.approx(((~treated).sum(), kish), rel=1e-4)


def test_the_ensemble_balances_a_spread_that_a_logistic_regression_leaves():
    z, noise = normals(2, 4000)
    data = pd.DataFrame({"Z": z, "X": coin(expit(z / 2 + np.minimum(z**2, 3) * 0.8 - 1))})
    data["Y"] = z + noise
    flexible = fit(TRIANGLE, data, learner_list=["splines"]).balance("X", "Y").loc["Z"]
    assert flexible.before > 0.25 and flexible.variance_ratio_before > 1.8
    assert 1e-6 < abs(flexible.after) < 0.06 and abs(flexible.variance_ratio_after - 1) < 0.15
    assert fit(TRIANGLE, data, baseline=True).balance("X", "Y").loc["Z"].variance_ratio_after > 1.8


def test_every_arm_is_shown():
    data = study()
    chances = softmax(np.outer(data["Z"], [0, 0.5, -1]), axis=1)
    codes = (np.random.default_rng(2).random((len(data), 1)) > chances.cumsum(axis=1)).sum(axis=1)
    data["X"] = np.array(["A", "B", "C"])[codes]
    learner = fit(TRIANGLE, data, baseline=True)
    table = learner.balance("X", "Y")
    assert [*table["contrast"]] == ["X = B vs A", "X = C vs A"]
    fitted = sm.MNLogit(codes, sm.add_constant(data["Z"])).fit(disp=False).predict()
    weights = 1 / fitted[np.arange(len(data)), codes]
    unit = np.sqrt(data.groupby("X")["Z"].var()[["A", "C"]].mean())
    expected = gap(data["Z"], weights, codes == 2, codes == 0) / unit
    assert table["after"].iloc[1] == pytest.approx(expected, abs=1e-5)
    assert len(learner.balance("X", "Y", "B", "C")) == 1


def test_a_dose_gets_correlations():
    data = study(3000)
    data["X"] = data["Z"] / 2 + normals(1, 3000, seed=5)[0]
    ols = smf.ols("X ~ Z", data).fit()
    weights = np.divide(*(stats.norm.pdf(v, v.mean(), v.std()) for v in (data["X"], ols.resid)))
    expected = sm.stats.DescrStatsW(data[["X", "Z"]], weights).corrcoef[0, 1]
    table = fit(TRIANGLE, data, baseline=True).balance("X", "Y")
    assert table.attrs["measure"] == "correlation"
    assert [*table.loc["Z", ["before", "after"]]] == pytest.approx([ols.rsquared**0.5, expected])
    assert abs(fit(TRIANGLE, data, learner_list=QUICK).balance("X", "Y").loc["Z", "after"]) < 0.1


def test_gaps_subgroups_and_other_adjustments():
    data = study()
    whole = fit(DAG, data, learner_list=["LR"]).balance("X", "Y")
    gappy = data.assign(Z=lose(data["Z"], expit(2 * data["Y"] - 3)), Y=lose(data["Y"], 0.05, 4))
    learner = fit(DAG, gappy, learner_list=["LR"])
    table = learner.balance("X", "Y")
    assert table.loc["Z", "before"] == pytest.approx(whole.loc["Z", "before"], abs=0.08)
    assert table["after"].abs().max() < 0.1
    assert sum(size["rows"] for size in table.attrs["effective_size"]) == len(data)
    assert [*learner.balance("X", "Y", among={"Site": "west"}).index] == ["Z"]
    assert set(learner.balance("X", "Y", adjust=["Site"])["variable"]) == {"Site"}
    trial = fit("X -> Y", data, baseline=True).balance("X", "Y")
    assert trial.empty and "nothing to balance" in trial.attrs["notes"][0]
