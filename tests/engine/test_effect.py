import causaldata
import doubleml
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from doubleml.utils import DMLDummyClassifier, DMLDummyRegressor
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression
from worlds import QUICK, TRIANGLE, contrast, fit, normals, trial

from slem import SlemError, datasets


@pytest.fixture(scope="module")
def varied():
    """The effect is 1 + Z, and the treated have higher Z."""
    z, noise = normals(2, 3000)
    x = np.random.default_rng(1).binomial(1, expit(z))
    data = pd.DataFrame({"Z": z, "X": x, "Y": x * (1 + z) + z + 0.5 * noise})
    return fit(TRIANGLE, data, learner_list=QUICK), data


def test_nhefs():
    study = datasets.nhefs()
    learner, question = fit(study.dag, study.data), (study.treatment, study.outcome)
    assert 3.2 < contrast(learner, study.data, *question, values=("no", "yes")) < 3.7
    effect = learner.effect(*question)
    assert (effect.ci_low, effect.estimate, effect.ci_high) == pytest.approx(
        (2.4, 3.4, 4.5), abs=0.2
    )
    assert effect.n == 1629 and not effect.poor_overlap
    unadjusted = learner.effect(*question, method="unadjusted")
    assert unadjusted.estimate == pytest.approx(2.54, abs=0.005) and unadjusted.biased


@pytest.mark.parametrize("baseline", [False, True])
def test_thornton(baseline):
    data = causaldata.thornton_hiv.load_pandas().data
    everyone = fit([("any", "got")], data, baseline=baseline).effect("any", "got")
    assert everyone.estimate == pytest.approx(0.451, abs=0.25 * everyone.se)
    learner = fit([("any", "got")], data, baseline=baseline, missing="drop")
    assert learner.effect("any", "got").estimate == pytest.approx(0.451, abs=0.001)
    assert contrast(learner, data, "any", "got") == pytest.approx(0.451, abs=0.001)


def test_nsw_is_not_shrunk():
    data = causaldata.nsw_mixtape.load_pandas().data
    causes = ["treat", "age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75"]
    learner = fit([(name, "re78") for name in causes], data)
    assert 1500 < learner.effect("treat", "re78").estimate < 1900
    assert 1500 < contrast(learner, data, "treat", "re78") < 1900
    assert learner.effect("treat", "re78", method="linear").estimate == pytest.approx(1676, abs=1)


@pytest.mark.parametrize(("among", "score"), [(None, "ATE"), ("treated", "ATTE")])
def test_agrees_with_doubleml_given_the_same_predictions(varied, among, score):
    data = varied[1]
    ours = fit(TRIANGLE, data, baseline=True).effect("X", "Y", among=among)  # which is not steadied
    names = {"ml_g0": "mean_control", "ml_g1": "mean_treated", "ml_m": "propensity"}
    given = {key: ours.predictions[[column]].to_numpy() for key, column in names.items()}
    theirs = doubleml.DoubleMLIRM(
        doubleml.DoubleMLData(data, "Y", "X"),
        DMLDummyRegressor(),
        DMLDummyClassifier(),
        score=score,
    ).fit(external_predictions={"X": given})
    assert ours.estimate == pytest.approx(theirs.coef[0], rel=1e-9)
    assert ours.se == pytest.approx(theirs.se[0], rel=0.02)  # ours weighs by balanced weights


@pytest.mark.parametrize(("among", "score"), [(None, "ATE"), ("treated", "ATTE")])
def test_agrees_with_doubleml_and_its_own_learners(varied, among, score):
    learner, data = varied
    ours = learner.effect("X", "Y", among=among)
    np.random.seed(0)  # DoubleML draws its folds from the global generator
    theirs = doubleml.DoubleMLIRM(
        doubleml.DoubleMLData(data, "Y", "X"), LinearRegression(), LogisticRegression(), score=score
    ).fit()
    assert ours.estimate == pytest.approx(theirs.coef[0], abs=0.25 * ours.se)
    assert ours.se == pytest.approx(theirs.se[0], rel=0.05)


def test_subgroups(varied):
    learner, data = varied
    groups = [("treated", data.X == 1), ("untreated", data.X == 0), ({"Z": (0, 9)}, data.Z >= 0)]
    for among, rows in groups:
        effect = learner.effect("X", "Y", among=among)
        assert effect.estimate == pytest.approx(1 + data.Z[rows].mean(), abs=0.08)
        assert "among" in effect.contrast
    with pytest.raises(SlemError, match="'Y' is affected by 'X'"):
        learner.effect("X", "Y", among={"Y": (0, 1)})


def test_risk_ratio_matches_the_textbook_interval():
    effect = fit("X -> Y", trial()).effect("X", "Y", scale="ratio")
    reach = 1.96 * np.sqrt(1 / 80 - 1 / 100 + 1 / 30 - 1 / 100)
    expected = 8 / 3 * np.exp([-reach, 0, reach])
    assert [effect.ci_low, effect.estimate, effect.ci_high] == pytest.approx(expected, rel=0.01)


def test_categorical_and_continuous_treatments():
    z, u, noise = normals(3, 1500)
    arm = np.digitize(z + 1.5 * u, [-0.7, 0.7])
    labels = np.array(["control", "pill", "talk"])[arm]
    data = pd.DataFrame({"Z": z, "X": labels, "Y": np.array([0, 2, 1])[arm] + z**2 + z + noise})
    learner = fit(TRIANGLE, data, learner_list=QUICK)
    assert learner.effect("X", "Y").estimate == pytest.approx(2, abs=0.2)
    assert learner.effect("X", "Y", "pill", "talk").estimate == pytest.approx(-1, abs=0.2)
    dose = 1 + z + u
    data = data.assign(X=dose, Y=dose**2 + 2 * z + noise)
    learner = fit(TRIANGLE, data, learner_list=QUICK)
    assert learner.effect("X", "Y").estimate == pytest.approx(2 * dose.mean(), abs=0.1)
    assert learner.effect("X", "Y", 0, 2).estimate == pytest.approx(4, abs=0.2)
    with pytest.raises(SlemError, match="both control= and treated="):
        learner.effect("X", "Y", treated=2)


def test_no_causal_path_is_zero_by_assumption(varied):
    effect = varied[0].effect("Y", "X")
    assert effect.estimate == effect.ci_high == 0 and "zero by assumption" in repr(effect)


def test_adjusting_for_a_mediator_is_labelled():
    study = datasets.mediation(200)
    effect = fit("X -> M -> Y", study.data, baseline=True).effect("X", "Y", adjust=["M"])
    assert effect.biased and "This blocks the effect" in effect.notes[0]


def test_groups_reach_folds_standard_errors_and_resamples():
    people = datasets.linear(80).data.assign(person=range(80))
    data = people.loc[people.index.repeat(6)]
    data = data.assign(Y=data.Y + 0.1 * normals(1, 480)[0])
    learner = fit([], data, learner_list=QUICK).fit(data, groups="person").with_dag(TRIANGLE)
    # With like rows in equal groups, CR2 errors are the HC2 errors of the groups' means.
    expected = smf.ols("Y ~ X + Z", data.groupby("person").mean()).fit(cov_type="HC2").bse["X"]
    assert learner.effect("X", "Y", method="linear").se == pytest.approx(expected, rel=0.01)
    assert 0.8 < learner.effect("X", "Y").se / expected < 1.6
    assert learner.path_effects().se.iloc[-1] == pytest.approx(expected, rel=0.25)
    total = learner.mediation("X", "Y", replicates=40).loc["total"]
    assert (total.ci_high - total.estimate) / 2 == pytest.approx(expected, rel=0.35)


def test_intervals_cover_at_about_their_rate_and_are_no_wider_than_need_be():
    studies = [datasets.nonlinear(300, seed) for seed in range(60)]
    found = pd.concat(
        fit(study.dag, study.data, learner_list=QUICK, k=3).effect("X", "Y").to_frame()
        for study in studies
    )
    assert ((found.ci_low < 1.5) & (found.ci_high > 1.5)).sum() >= 52
    assert (found.ci_high - found.ci_low).mean() < 1.3 * 2 * 1.96 * found.estimate.std()


def test_names_stay_text_in_the_display():
    data = trial().rename(columns={"X": "<b>x"})
    html = fit([("<b>x", "Y")], data, baseline=True).effect("<b>x", "Y")._repr_html_()
    assert "&lt;b&gt;x" in html and "<b>x" not in html
