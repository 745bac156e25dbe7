import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from worlds import QUICK, TRIANGLE, fit, normals, trial

import slem
from slem import SlemError


@pytest.fixture(scope="module")
def clinics():
    """Each clinic has its own effect, shared by its women and its men."""
    random = np.random.default_rng(0)
    clinic = np.arange(1200) % 60
    data = pd.DataFrame({"clinic": clinic, "sex": random.choice(["female", "male"], 1200)})
    data["X"] = random.integers(2, size=1200)
    effect = 1 + 0.4 * (data.sex == "female") + 2 * random.normal(size=60)[clinic]
    return data.assign(Y=data.X * effect + random.normal(size=1200))


def by_sex(learner, **options):
    return [learner.effect("X", "Y", among={"sex": sex}, **options) for sex in ("female", "male")]


@pytest.mark.parametrize("groups", [None, "clinic"])
def test_a_difference_has_the_error_of_the_regressions_interaction(clinics, groups):
    learner = slem.DAGLearner("{X sex} -> Y", baseline=True).fit(clinics, groups=groups)
    women, men = by_sex(learner, method="linear")
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": clinics.clinic}}
    ols = smf.ols("Y ~ X * sex", clinics).fit(**errors if groups else {"cov_type": "HC2"})
    gap = women - men
    assert gap.estimate == pytest.approx(-ols.params["X:sex[T.male]"])
    assert gap.se == pytest.approx(ols.bse["X:sex[T.male]"], rel=0.01)
    assert gap.p_value == pytest.approx(ols.pvalues["X:sex[T.male]"], abs=0.01)
    assert gap.n == 1200 and "female) minus (" in gap.sentence()


def test_a_difference_allows_for_shared_rows():
    z, noise = normals(2, 900)
    arm = np.arange(900) % 3
    data = pd.DataFrame({"Z": z, "X": np.array(["a", "b", "c"])[arm], "Y": arm + z + noise})
    learner = fit(TRIANGLE, data, learner_list=QUICK)
    gap = learner.effect("X", "Y", "a", "c") - learner.effect("X", "Y", "a", "b")
    direct = learner.effect("X", "Y", "b", "c")
    assert (gap.estimate, gap.se) == pytest.approx((direct.estimate, direct.se))
    refitted = fit(TRIANGLE, data, baseline=True).effect("X", "Y", "b", "c")
    assert (direct - refitted).se < 0.2 * direct.se


def test_estimates_that_cannot_be_compared_say_why(clinics):
    women, men = (fit("X -> Y", rows).effect("X", "Y") for _, rows in clinics.groupby("sex"))
    with pytest.raises(SlemError, match="different data.*among="):
        women - men
    learner = fit("X -> Y", trial())
    with pytest.raises(SlemError, match="one scale"):
        learner.effect("X", "Y") - learner.effect("X", "Y", scale="ratio")
    with pytest.raises(SlemError, match="between 0 and 1"):
        women.interval(95)


def test_p_values_and_intervals_are_welchs():
    x, y = np.arange(400) % 2, normals(1, 400)[0]
    effect = fit("X -> Y", pd.DataFrame({"X": x, "Y": y + 0.2 * x})).effect("X", "Y")
    welch = stats.ttest_ind(y[1::2] + 0.2, y[::2], equal_var=False)
    assert effect.p_value == pytest.approx(welch.pvalue, rel=0.02)
    assert effect.interval(0.8) == pytest.approx(tuple(welch.confidence_interval(0.8)), abs=1e-3)
    assert effect.interval() == pytest.approx((effect.ci_low, effect.ci_high))


@pytest.mark.parametrize(("scale", "null"), [("difference", 0), ("ratio", 1)])
def test_the_interval_at_the_p_value_just_reaches_no_effect(scale, null):
    effect = fit("X -> Y", trial().iloc[::7]).effect("X", "Y", scale=scale)
    assert effect.interval(1 - effect.p_value)[0] == pytest.approx(null, abs=1e-6)
    row = pickle.loads(pickle.dumps(effect)).to_frame().iloc[0]
    assert (row.estimate, row.p_value, row.scale) == (effect.estimate, effect.p_value, scale)


def test_an_assumed_zero_has_no_p_value():
    assert np.isnan(fit("X -> Y", trial()).effect("Y", "X").p_value)


@pytest.mark.parametrize(
    ("size", "claim"), [(1, "raises Y by "), (-1, "lowers Y: -"), (0, "has no clear effect on Y: ")]
)
def test_a_sentence_claims_what_its_interval_supports_and_holds_its_number(size, claim):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    data = pd.DataFrame({"X": x > 0, "Y": size * (x > 0) + noise})
    effect = slem.DAGLearner("X -> Y", baseline=True, units={"Y": "kg"}).fit(data).effect("X", "Y")
    found = re.search(r"(\S+) kg \(95% interval (\S+) to (\S+)\)", effect.sentence())
    number, low, high = map(float, found.groups())
    assert claim in effect.sentence() and effect.direction == size and low < number < high
