"""Weights, strata and sampling units."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit
from sklearn.neighbors import KNeighborsRegressor
from worlds import QUICK, TRIANGLE, assert_near, coin, lose, normals

import slem
from slem.learners.candidates import LIBRARY

CHAIN = "Z -> X -> M -> Y; Z -> Y; X -> Y"


def survey(people=9000, seed=0):
    """Sampled by the outcome and by Z. The total effect is 1 + Z, and 0.5 of it goes through M."""
    z, first, second = normals(3, people, seed)
    x = coin(expit(0.6 * z), seed)
    m = x + first
    y = x * (0.5 + z) + 0.5 * m + z + second
    chance = 0.06 + 0.5 * expit(1.5 * (y - 1.5) + z)
    data = pd.DataFrame({"Z": z, "X": x, "M": m, "Y": y, "w": 1 / chance})
    return data[coin(chance, seed + 1) == 1].reset_index(drop=True)


def clustered(seed=0):
    """Twelve strata of two or three units, which are numbered anew in each."""
    units = [(stratum, unit) for stratum in range(12) for unit in range(2 + stratum % 2)]
    data = pd.DataFrame(units, columns=["stratum", "unit"])
    data["pull"] = data["stratum"] / 3 + 0.4 * normals(1, len(data), seed)[0]
    data = data.loc[data.index.repeat(25)].reset_index(drop=True)
    z, noise, size = normals(3, len(data), seed + 1)
    x = coin(np.full(len(data), 0.5), seed)
    return data.assign(Z=z, X=x, Y=x * data["pull"] + z + noise, w=np.exp(0.4 * size))


def fitted(data, dag=CHAIN, design=None, **options):
    return slem.DAGLearner(dag, **options).fit(data, **design or {"weights": "w"})


@pytest.fixture(scope="module")
def learner():
    return fitted(survey())


def test_estimates_describe_the_population(learner):
    assert slem.DAGLearner(CHAIN, baseline=True).fit(learner.data_).effect("X", "Y").ci_low > 1.2
    assert_near(learner.effect("X", "Y"), 1, 0.45)
    assert_near(learner.effect("X", "Y", among={"Z": (0, 9)}), 1 + np.sqrt(2 / np.pi), 0.5)
    assert_near(learner.mediation("X", "Y").loc["indirect"], 0.5, 0.3)
    assert_near(learner.moderation("X", "Y", "Z", values=[-0.5, 1]), [0.5, 2], 0.8)
    assert_near(learner.response_curve("X", "Y"), [0, 1], 0.5)
    assert_near(learner.path_effects().query("source == 'X'"), [1, 0.5], 0.5)


def test_sliders_describe_the_population(learner):
    low, high = (learner.simulate(learner.data_, {"X": value}) for value in (0, 1))
    assert [low.mean("Y"), high.mean("Y"), high.mean("M")] == pytest.approx([0, 1, 1], abs=0.16)
    spread = np.sqrt(np.cov(low.draws("Y"), aweights=low.weights))
    assert spread == pytest.approx(1.5, abs=0.1)
    assert learner.variables_["Z"].mean == pytest.approx(0, abs=0.1)


def test_sampling_by_the_outcome_is_no_evidence_against_the_dag():
    a, b, noise = normals(3, 8000)
    chance = np.where(a + b + noise > 0.5, 0.5, 0.08)
    data = pd.DataFrame({"A": a, "B": b, "Y": a + b + noise, "w": 1 / chance})[coin(chance) == 1]
    assert slem.check_dag(data, "A -> Y <- B")["violated"].all()
    assert not slem.check_dag(data, "A -> Y <- B", weights="w")["violated"].any()
    assert fitted(data, "A -> B; Y", baseline=True).test_dag()["violated"].all()


def test_gaps_are_filled_as_in_the_population():
    data = survey(14_000)
    data["Z"] = lose(data["Z"], expit(data["Y"] - 3))
    data["Y"] = lose(data["Y"], 0.3 * data["Z"].notna() * expit(data["M"]), seed=4)
    assert_near(fitted(data, learner_list=QUICK).effect("X", "Y"), 1, 0.4)


@pytest.mark.parametrize("candidate", [*LIBRARY, KNeighborsRegressor(40)], ids=str)
def test_every_learner_follows_the_weights(candidate):
    x, luck = normals(2, 600)
    y = (luck > 0).astype(float)
    model = slem.SuperLearner([candidate], k=2, task="regression")
    model.fit(x[:, None], y, weights=np.where(y, 1, 4))
    mean = model.predict(x[:, None]).mean()
    assert abs(mean - 0.2) < abs(mean - 0.5)  # nearer to the population's than to the sample's


def test_the_unit_of_the_weights_and_the_order_of_the_rows_change_nothing():
    data = survey(1200)
    data["Z"] = lose(data["Z"], 0.05)
    first = fitted(data).effect("X", "Y")
    other = fitted(data.assign(w=data["w"] * 3141.59).sample(frac=1, random_state=0))
    assert other.effect("X", "Y").interval() == pytest.approx(first.interval(), rel=1e-6)


def test_even_weights_are_no_weights_and_zero_leaves_a_row_out():
    data = survey(1200).assign(w=7.0)
    plain = slem.DAGLearner(CHAIN, learner_list=QUICK).fit(data).effect("X", "Y")
    unexamined = data.head(40).assign(w=0.0, Y=np.nan)
    found = fitted(pd.concat([unexamined, data]), learner_list=QUICK).effect("X", "Y")
    assert (found.estimate, found.se) == pytest.approx((plain.estimate, plain.se))
    assert (found.n, found.notes) == (plain.n, plain.notes)


def test_the_baseline_is_weighted_least_squares():
    data = survey(3000)
    theirs = smf.wls("Y ~ X + Z", data, weights=data["w"]).fit(cov_type="HC2")
    ours = fitted(data, TRIANGLE, baseline=True).path_effects().set_index(["source", "target"])
    assert ours.loc[("X", "Y"), "estimate"] == pytest.approx(theirs.params["X"])
    assert ours.loc[("X", "Y"), "se"] == pytest.approx(theirs.bse["X"], rel=1e-3)


@pytest.mark.parametrize("among", [None, {"Z": (0.5, 9)}])
def test_errors_are_those_of_a_stratified_cluster_sample(among):
    data = clustered()
    design = {"weights": "w", "strata": "stratum", "groups": "unit"}
    learner = fitted(data, "X -> Y <- Z", design, baseline=True)
    ours = learner.effect("X", "Y", among=among, adjust=[], method="linear")

    inside = data["Z"] >= 0.5 if among else True
    theirs = smf.wls("Y ~ X", data, weights=data["w"] * inside).fit()
    scores = theirs.model.wexog * np.asarray(theirs.wresid)[:, None]
    pulls = pd.Series(scores @ theirs.normalized_cov_params["X"])
    totals = pulls.groupby([data["stratum"], data["unit"]]).sum().groupby(level=0)
    assert ours.estimate == pytest.approx(theirs.params["X"])
    assert ours.se == pytest.approx(np.sqrt((totals.size() * totals.var()).sum()), rel=0.05)
    assert (ours.ci_high - ours.estimate) / ours.se >= stats.t.isf(0.025, 30 - 12) - 1e-9


def test_the_bootstrap_keeps_to_the_design():
    data = clustered()
    design = {"weights": "w", "strata": "stratum", "groups": "unit"}
    exact = fitted(data, "X -> Y", design, baseline=True).effect("X", "Y")
    asked = {"data": data, "dag": "X -> Y", "baseline": True, "n_jobs": 1, **design}
    found = slem.bootstrapper(60, int_nodes_val={"X": 0}, int_nodes_valb={"X": 1}, **asked)
    assert found.summary().loc["Y", "estimate"] == pytest.approx(exact.estimate)
    assert found.summary().loc["Y", "se"] == pytest.approx(exact.se, rel=0.25)
    with pytest.raises(slem.SlemError, match="size of each stratum"):
        slem.bootstrapper(5, 100, **asked)


@pytest.mark.parametrize(
    ("column", "first", "message"),
    [
        ("w", -1, "'w' is negative in 1 of the rows, first in row 0"),
        ("w", np.nan, "'w' is missing in 1 of the rows"),
        ("w", np.inf, "'w' holds infinite values"),
        ("stratum", 99, "only one group of 'unit' in the stratum '99'"),
        ("stratum", np.nan, "'stratum' is missing in 1 rows"),
    ],
)
def test_a_faulty_design_is_refused(column, first, message):
    data = clustered().astype(float)
    data.loc[0, column] = first
    with pytest.raises(slem.SlemError, match=message):
        fitted(data, "X -> Y", {"weights": "w", "strata": "stratum", "groups": "unit"})


def test_weights_are_named_and_may_be_written_as_people_write_them():
    data = clustered()
    data["w"] = (1000 * data["w"]).round(1)
    with pytest.raises(slem.SlemError, match="name of the column"):
        fitted(data, "X -> Y", {"weights": data["w"]})
    typed = data.assign(w=data["w"].map("{:,.1f}".format))
    first, second = (fitted(d, "X -> Y", baseline=True).effect("X", "Y") for d in (data, typed))
    assert first.estimate == second.estimate


def test_rows_of_zero_weight_need_no_stratum_and_bring_no_level():
    data, design = clustered(), {"weights": "w", "strata": "stratum", "groups": "unit"}
    unsampled = data.head(30).assign(w=0.0, stratum=np.nan, unit=np.nan, X=-1)
    ineligible = data.head(30).assign(w=0.0, stratum=99, X=2, Z=lambda frame: frame["Z"] + 1000)
    plain, padded = (
        fitted(rows, TRIANGLE, design, baseline=True)
        for rows in (data, pd.concat([unsampled, ineligible, data]))
    )
    assert padded.variables_["X"].levels == (0, 1)
    assert padded.effect("X", "Y").interval() == pytest.approx(plain.effect("X", "Y").interval())
    person = data.head(1)
    assert plain.infer(person.assign(w=0), {"X": 1})["Y"].equals(plain.infer(person, {"X": 1})["Y"])


def test_the_bootstrap_draws_units_whose_weights_are_zero_too():
    data = clustered().query("unit < 2").assign(w=lambda frame: frame["w"] * frame["unit"])
    design = {"weights": "w", "strata": "stratum", "groups": "unit"}
    exact = fitted(data, "X -> Y", design, baseline=True).effect("X", "Y")
    asked = {"data": data, "dag": "X -> Y", "baseline": True, "n_jobs": 1, **design}
    found = slem.bootstrapper(50, int_nodes_val={"X": 0}, int_nodes_valb={"X": 1}, **asked)
    assert found.summary().loc["Y", "se"] == pytest.approx(exact.se, rel=0.3)


def test_errors_are_those_of_the_jackknife_that_surveys_publish():
    data, design = clustered(), {"weights": "w", "strata": "stratum", "groups": "unit"}
    data["Y"] = (data["Y"] > 2) * 1
    learner = fitted(data, "X -> Y", design, baseline=True)

    def log_odds_ratio(weights):
        cells = weights.groupby([data["X"], data["Y"]]).sum()
        return np.log(cells[1, 1] * cells[0, 0] / (cells[1, 0] * cells[0, 1]))

    whole, variance = log_odds_ratio(data["w"]), 0
    for (stratum, _), rows in data.groupby(["stratum", "unit"]):
        inside = data["stratum"] == stratum
        units = data.loc[inside, "unit"].nunique()
        weights = data["w"].mask(inside, data["w"] * units / (units - 1))
        weights[rows.index] = 0
        variance += (units - 1) / units * (log_odds_ratio(weights) - whole) ** 2
    ours = learner.effect("X", "Y", scale="odds ratio")
    assert np.log(ours.estimate) == pytest.approx(whole)
    assert ours.se / ours.estimate == pytest.approx(np.sqrt(variance), rel=0.03)


def test_sensitivity_is_the_populations_and_uneven_weights_make_no_confounder():
    z, idle, noise, luck = normals(4, 6000)
    x = coin(expit(0.8 * z))
    people = pd.DataFrame({"Z": z, "N": idle, "X": x, "Y": 0.5 * x + z + noise})
    chance = np.minimum(0.12 * np.exp(1.3 * luck + 0.5 * noise * (x - 0.5)), 1)
    sample = people.assign(w=1 / chance)[coin(chance, 7) == 1]
    truth, found = (
        fitted(rows, "{Z N} -> {X Y}; X -> Y", baseline=True).sensitivity("X", "Y")
        for rows in (people.assign(w=1), sample)
    )
    assert found.spread_ratio == pytest.approx(truth.spread_ratio, rel=0.12)
    shares = ["treatment_r2", "outcome_r2"]
    assert np.allclose(found.benchmarks[shares], truth.benchmarks[shares], atol=0.08)
    assert found.benchmarks.loc["N", "bias"] < 0.03
