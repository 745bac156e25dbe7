import causaldata
import numpy as np
import pytest

from slem import datasets

STUDIES = [
    datasets.linear,
    datasets.nonlinear,
    datasets.many_confounders,
    datasets.mediation,
    datasets.tutorial,
    datasets.threshold_mediator,
    datasets.binary_mediator,
    datasets.rough_confounding,
    datasets.spread_mediator,
]


@pytest.mark.parametrize("make", STUDIES)
def test_the_stated_truth_is_what_the_equations_give(make):
    study = make(rows=40, seed=1)
    assert len(study.data) == 40
    assert set(study.data) == set(study.dag) == set(study.var_types)
    assert study.world.truth().effect("X", "Y") == pytest.approx(study.truth, rel=0.02)


def test_the_cubic_study_has_an_empty_direct_arrow():
    study = datasets.cubic(40, strength=2)
    assert study.dag.has_edge("X", "Y")
    assert study.world.truth().path_effect("X", "Y") == study.truth == 0


def test_nhefs_is_a_faithful_extract():
    study, source = datasets.nhefs(), causaldata.nhefs.load_pandas().data
    assert study.data.shape == (1629, 11) and study.dag.number_of_edges() == 19
    np.testing.assert_allclose(study.data["Weight gain"], source["wt82_71"], atol=1e-4)
    for name, original in [("Quit smoking", "qsmk"), ("Sex", "sex"), ("Activity", "active")]:
        np.testing.assert_array_equal(study.data[name].cat.codes, source[original].astype(float))
    assert study.data.drop(columns="Weight gain").notna().all(axis=None)
    gains = study.data.groupby("Quit smoking", observed=True)["Weight gain"].mean()
    assert gains["yes"] - gains["no"] == pytest.approx(2.54, abs=0.005)


def test_the_further_nhefs_columns_are_faithful_and_change_nothing_else():
    plain, study = datasets.nhefs(), datasets.nhefs(all_columns=True)
    data, source = study.data, causaldata.nhefs.load_pandas().data
    assert data.iloc[:, :11].equals(plain.data) and study.var_types == plain.var_types
    assert study.dag.edges == plain.dag.edges and set(plain.data.attrs["units"]) < set(plain.data)
    np.testing.assert_allclose(data["Cigarette price"], source["price82"], atol=1e-4)
    np.testing.assert_array_equal(data["Change in smoking"], source["smkintensity82_71"])
    np.testing.assert_array_equal(data["Died"] == "yes", source["death"])
    month = 12 * (source["yrdth"] - 83) + source["modth"]
    np.testing.assert_array_equal(data["Months"], month.fillna(120))
