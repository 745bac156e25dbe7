import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from worlds import QUICK, TRIANGLE, contrast, fit, normals, trial

import slem
from slem import Shift, SlemError, datasets


@pytest.fixture(scope="module")
def mediated():
    study = datasets.mediation(600, 1)
    return fit(study.dag, study.data, learner_list=QUICK), study.data


def test_the_papers_code_notes():
    c, u, v = normals(3, 400)
    df = pd.DataFrame({"C": c, "X": c + u, "Y": 2 * (c + u) - c + 0.2 * v})
    dag = nx.DiGraph([("C", "Y"), ("C", "X"), ("X", "Y")])
    before = df.copy(), dag.copy()
    learner = slem.DAGLearner(
        dag=dag,
        var_types={"C": "cont", "X": "cont", "Y": "cont"},
        k=6,
        learner_list=["Elastic", "LR", "MLP", "SV", "AB", "RF", "BR", "poly"],
    )
    assert learner.fit(data=df) is learner
    expected = {"C->X": 1, "C->Y": -1, "X->Y": 2}
    assert learner.get_0_1_ATE(data=df) == pytest.approx(expected, abs=0.15)
    both = learner.infer(data=df, intervention_nodes_vals={"X": 1, "C": 0.5})
    assert both["Y"].mean() == pytest.approx(1.5, abs=0.05)
    assert df.equals(before[0]) and nx.utils.graphs_equal(dag, before[1])


@pytest.mark.parametrize("name", ["threshold_mediator", "binary_mediator", "spread_mediator"])
def test_effects_survive_non_linear_and_binary_mediators(name):
    studies = [getattr(datasets, name)(5000, seed) for seed in range(5)]
    estimates = [contrast(fit(study.dag, study.data), study.data) for study in studies]
    assert np.mean(estimates) == pytest.approx(studies[0].truth, rel=0.1)


def test_passing_on_means_is_algorithm_1():
    study = datasets.threshold_mediator(500)
    learner = fit(study.dag, study.data)
    by_hand = study.data.assign(X=1)
    for name in ("M", "Y"):
        by_hand[name] = learner.predict(by_hand, name)
    result = learner.infer(study.data, {"X": 1}, propagate="mean")
    pd.testing.assert_frame_equal(result, by_hand)


@pytest.mark.parametrize(
    "options",
    [{}, {"baseline": True}, {"learner_list": ["RF"]}, {"learner_list": ["SV", "AB", "Elastic"]}],
)
@pytest.mark.parametrize("dtype", [int, bool, "boolean", "int64[pyarrow]"])
def test_a_binary_outcome_gives_the_risk_difference(options, dtype):
    data = trial().astype(dtype)
    assert contrast(fit([("X", "Y")], data, **options), data) == pytest.approx(0.5, abs=1e-4)


def test_labels_say_what_is_counted_and_against_what():
    data = trial().replace({"X": {0: "waitlist", 1: "app"}, "Y": {0: "no", 1: "collected"}})
    learner = fit([("X", "Y")], data)
    result = learner.infer(data, {"X": "app"})
    assert list(result) == ["X", "Y[no]", "Y[collected]"]
    assert result["Y[collected]"].mean() == pytest.approx(0.8, abs=1e-4)
    arrow = learner.path_effects().iloc[0]
    assert arrow.contrast == "X = app vs waitlist, on P(Y = collected)"
    assert arrow.estimate == pytest.approx(0.5, abs=1e-4)


def test_a_categorical_mediator_is_summed_over_however_it_is_coded():
    random = np.random.default_rng(0)
    x = random.integers(2, size=900)
    m = np.where(x, random.choice(3, 900, p=[0.1, 0.6, 0.3]), random.choice(3, 900))
    data = pd.DataFrame({"X": x, "M": m, "Y": np.array([0, 5, 1])[m] + random.normal(size=900)})
    shares = pd.crosstab(data.X, data.M, normalize="index")
    exact = (shares.loc[1] - shares.loc[0]) @ data.groupby("M").Y.mean()
    for coded in (data, data.assign(M=(m + 1) % 3)):
        learner = fit("X -> M -> Y", coded, var_types={"M": "cat"})
        assert contrast(learner, coded) == pytest.approx(exact, abs=1e-4)


def test_many_binary_mediators_are_drawn_without_blowing_up():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"X": random.integers(2, size=1500)})
    mediators = [f"M{i}" for i in range(20)]
    for name in mediators:
        data[name] = random.binomial(1, 0.3 + 0.2 * data.X)
    data["Y"] = data[mediators].sum(axis=1)
    edges = [edge for name in mediators for edge in (("X", name), (name, "Y"))]
    exact = data.groupby("X").Y.mean().diff().iloc[-1]
    assert contrast(fit(edges, data, baseline=True), data) == pytest.approx(exact, abs=0.05)


def test_rows_it_was_not_fitted_on_get_the_mediators_whole_spread():
    study = datasets.spread_mediator(2000)
    learner = fit(study.dag, study.data, learner_list=QUICK)
    whole = contrast(learner, study.data)
    assert contrast(learner, pd.DataFrame({"X": [0]})) == pytest.approx(whole, rel=0.05)
    part = learner.infer(study.data.iloc[:7], {"X": 1})
    pd.testing.assert_frame_equal(part, learner.infer(study.data, {"X": 1}).iloc[:7])


def test_a_mediator_that_varies_only_under_treatment():
    x = np.arange(2000) % 2
    m, e = normals(2, 2000)
    data = pd.DataFrame({"X": x, "M": x * m, "Y": (x * m) ** 2 + 0.1 * e})
    assert contrast(fit("X -> M -> Y", data), data) == pytest.approx(1, abs=0.1)


def test_a_curve_is_followed_and_defaults_stay_inside_the_data():
    random = np.random.default_rng(0)
    bmi = random.uniform(18, 40, 1000)
    data = pd.DataFrame({"BMI": bmi, "Y": 0.02 * (bmi - 22) ** 2 + random.normal(0, 0.3, 1000)})
    learner = fit([("BMI", "Y")], data)
    assert contrast(learner, data, "BMI", values=(25, 30)) == pytest.approx(1.10, abs=0.08)
    assert learner.path_effects().estimate[0] == pytest.approx(0.04 * (bmi.mean() - 22), abs=0.02)
    with pytest.warns(slem.ExtrapolationWarning, match="BMI"):
        assert "BMI" in learner.infer(data, {"BMI": 0}).attrs["extrapolation"][0]
    with pytest.warns(slem.ExtrapolationWarning, match="path_effects"):
        learner.get_0_1_ATE(data)


def test_baseline_arrows_are_ols_coefficients_with_robust_intervals():
    study = datasets.nhefs()
    data = study.data.rename(columns=lambda name: name.split()[0].replace("/", ""))
    data = data.loc[:, ~data.columns.duplicated()][["Weight", "Age", "Exercise", "Quit"]]
    learner = fit([(name, "Weight") for name in data.columns[1:]], data, baseline=True)
    ols = smf.ols("Weight ~ Age + Exercise + Quit", data).fit(cov_type="HC3")
    order = ["Age", "Exercise[T.moderate]", "Exercise[T.little or none]", "Quit[T.yes]"]
    table = learner.path_effects()
    assert table.estimate.to_numpy() == pytest.approx(ols.params[order].to_numpy(), rel=1e-9)
    assert table.se.to_numpy() == pytest.approx(ols.bse[order].to_numpy(), rel=0.02)
    scaled = learner.path_effects(standardise=True).estimate[0]
    assert scaled == pytest.approx(ols.params["Age"] * data.Age.std() / data.Weight.std())


def test_baseline_probabilities_are_logistic_regressions():
    data = datasets.linear(400).data
    expected = smf.logit("X ~ Z", data).fit(disp=0).predict().tolist()
    assert fit(TRIANGLE, data, baseline=True).predict(data, "X").tolist() == pytest.approx(
        expected, abs=1e-5
    )


def test_soft_interventions(mediated):
    learner, data = mediated

    def mean(**interventions):
        return learner.infer(data, interventions)["Y"].mean()

    assert mean(M=Shift(0)) == pytest.approx(data.Y.mean())
    assert mean(M=Shift(0.5)) - data.Y.mean() == pytest.approx(0.4, abs=0.05)
    assert mean(X=1, M=Shift(0.5)) - mean(X=1) == pytest.approx(0.4, abs=0.05)
    assert mean(X={0: 0.25, 1: 0.75}) == pytest.approx(0.25 * mean(X=0) + 0.75 * mean(X=1))
    assert mean(X=stats.bernoulli(0.75)) == pytest.approx(mean(X={0: 0.25, 1: 0.75}))
    assert mean(M=stats.norm(1, 0.3)) == pytest.approx(mean(M=1), abs=0.03)
    assert mean(X=1, M=lambda row: row["M"] + 0.5) == pytest.approx(mean(X=1, M=Shift(0.5)))
    assert (
        learner.infer(data, {"X": lambda row: 1 - row["X"]})["X"].tolist() == (1 - data.X).tolist()
    )


def test_counterfactuals_keep_each_rows_own_noise(mediated):
    learner, data = mediated
    untreated = data[data.X == 0].head(20)
    assert learner.counterfactual(untreated, {"X": 0}).to_numpy() == pytest.approx(
        untreated.to_numpy()
    )
    change = learner.counterfactual(untreated, {"X": 1}).Y - untreated.Y
    assert change.to_numpy() == pytest.approx(contrast(learner, data), abs=0.2)
    responders = fit([("X", "Y")], trial()).counterfactual(trial().iloc[[0, 99, 100]], {"X": 0})
    assert responders.Y.tolist() == pytest.approx([1, 0, 0.3 / 0.8], abs=1e-4)


def test_draws_carry_the_outcomes_noise(mediated):
    learner, data = mediated
    run = learner.simulate(data, {"X": 1})
    assert run.draws("Y").std() == pytest.approx(np.hypot(1, 0.8), rel=0.1)
    assert run.draws("Y").mean() == pytest.approx(run.mean("Y"), abs=0.01)


@pytest.mark.parametrize(
    ("interventions", "message"),
    [
        ({"X": 7}, "no level 7.*0, 1"),
        ({"x": 1}, "Did you mean 'X'"),
        ({"M": "high"}, "'M' is continuous"),
        ({"M": np.nan}, "'M' is continuous"),
        ({"X": Shift(1)}, "cannot be shifted"),
        ({"X": {0: 0.5, 1: 0.7}}, "sum to 1"),
        ({"M": lambda row: row["nope"]}, "function that sets 'M'"),
        ([("X", 1)], "must be a dict"),
    ],
)
def test_bad_interventions_name_the_way_out(mediated, interventions, message):
    learner, data = mediated
    with pytest.raises(SlemError, match=message):
        learner.infer(data, interventions)


def test_normal_use_is_silent_and_leaves_warning_filters_alone(capfd):
    study = datasets.tutorial(200)
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        filters = list(warnings.filters)
        learner = fit(study.dag, study.data)
        learner.infer(study.data, {"X": 1}), learner.path_effects(), learner.effect("X", "Y")
        assert warnings.filters == filters
    assert not seen and not capfd.readouterr().err
    assert not any(model.dropped_ for model in learner.models_.values())
