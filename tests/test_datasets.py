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
