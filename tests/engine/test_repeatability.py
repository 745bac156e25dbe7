import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from worlds import TRIANGLE, contrast, fit, lose, normals

import slem
from slem import datasets
from slem.model.cache import Cache

STUDY = datasets.mediation(250)
EDGES, DATA = list(STUDY.dag.edges), STUDY.data


@pytest.fixture(scope="module")
def learner():
    return fit(EDGES, DATA)


def test_jobs_and_edge_order_change_nothing(learner):
    other = fit(EDGES[::-1], DATA, n_jobs=2)
    assert other.infer(DATA, {"X": 1}).equals(learner.infer(DATA, {"X": 1}))
    assert not fit(EDGES, DATA, seed=1).infer(DATA, {"X": 1}).equals(learner.infer(DATA, {"X": 1}))


def test_row_order_changes_nothing_when_outcomes_are_lost():
    data = datasets.nhefs().data
    dag = '{Exercise Age} -> {"Quit smoking" "Weight gain"}; "Quit smoking" -> "Weight gain"'
    one, other = (
        fit(dag, rows, baseline=True).effect("Quit smoking", "Weight gain")
        for rows in (data, data.sample(frac=1, random_state=0))
    )
    assert (one.estimate, one.se) == pytest.approx((other.estimate, other.se), rel=1e-6)


def test_placing_a_variable_with_no_arrows_changes_and_refits_nothing():
    spare, other = normals(2, len(DATA))
    data = DATA.assign(M=lose(DATA.M, 0.2), A=lose(spare, 0.3, 5), B=other)
    before, dag = fit(EDGES, data, baseline=True), slem.as_dag(EDGES)
    dag.add_nodes_from("AB")
    assert before.with_dag(dag).models_["Y"] is before.models_["Y"]
    afresh = fit(dag, data, baseline=True)
    assert afresh.mediation("X", "Y").equals(before.mediation("X", "Y"))
    assert afresh.moderation("X", "Y", "A")["se"].gt(0).all()


def test_with_dag_refits_only_what_changed_and_equals_a_fresh_fit(learner):
    edited = learner.with_dag([("X", "M"), ("M", "Y")])
    assert edited.models_["M"] is learner.models_["M"]
    assert edited.models_["Y"] is not learner.models_["Y"]
    assert edited.infer(DATA, {"X": 1}).equals(fit("X -> M -> Y", DATA).infer(DATA, {"X": 1}))
    assert edited.with_dag(EDGES).models_["Y"] is learner.models_["Y"]
    assert set(learner.dag.edges) == set(EDGES)


def test_two_threads_that_need_one_model_fit_it_once():
    blank, both_ready = fit([], DATA), threading.Barrier(2)

    def refit(_):
        both_ready.wait()
        return blank.with_dag("X -> Y; M -> Y").models_["Y"]

    first, second = ThreadPoolExecutor(2).map(refit, range(2))
    assert first is second


def test_a_thread_takes_over_work_that_another_gave_up():
    cache, begun, waiting = Cache(), threading.Event(), threading.Event()

    def give_up():
        begun.set()
        waiting.wait()
        raise KeyError

    abandoned = ThreadPoolExecutor(1).submit(cache.get, "key", give_up, 1)
    begun.wait()
    with slem.monitor(lambda *_: waiting.set()):
        assert cache.get("key", lambda: "made", 1) == "made"
    assert isinstance(abandoned.exception(), KeyError)


def test_a_slider_that_returns_gets_the_same_number_also_after_saving(learner, tmp_path):
    first, _, again = (learner.infer(DATA, {"M": value}) for value in (1, 2, 1))
    joblib.dump(learner, tmp_path / "learner.joblib")
    loaded = joblib.load(tmp_path / "learner.joblib")
    assert first.equals(again) and first.equals(loaded.infer(DATA, {"M": 1}))
    assert loaded.with_dag("X -> M").models_["M"] is loaded.models_["M"]


def test_row_order_index_spare_columns_and_empty_rows_change_nothing(learner):
    messy = DATA.sample(frac=1, random_state=0).assign(note="x", day=pd.Timestamp("2020-01-01"))
    messy = messy.reindex([*messy.index, 900, 901]).set_axis(list("ab") * 126)
    other = fit(EDGES, messy)
    assert other.infer(messy, {"X": 1}).index.equals(messy.index)
    assert contrast(other, messy) == pytest.approx(contrast(learner, DATA), abs=1e-12)
    for ask in (lambda x: x.path_effects(), lambda x: x.mediation("X", "Y", replicates=3)):
        pd.testing.assert_frame_equal(ask(other), ask(learner))


def test_units_only_scale_the_effect():
    data = datasets.linear(300).data
    dollars = data.assign(Y=data.Y * 1000 + 20_000, Z=data.Z * 1000)
    small, large = fit(TRIANGLE, data), fit(TRIANGLE, dollars)
    assert contrast(large, dollars) == pytest.approx(1000 * contrast(small, data), rel=1e-6)
    assert large.effect("X", "Y").se == pytest.approx(1000 * small.effect("X", "Y").se, rel=1e-6)


def test_changing_the_data_afterwards_changes_nothing():
    data = DATA.copy()
    learner = fit(EDGES, data, baseline=True)
    before = learner.path_effects()
    data["Y"] = np.nan
    assert learner.with_dag([("M", "Y")]).with_dag(EDGES).path_effects().equals(before)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_cancelled_fit_leaves_the_learner_as_it_was(n_jobs):
    learner = fit([], DATA, n_jobs=n_jobs)
    calls = iter(range(10))

    def cancel_soon(fraction, text):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), slem.monitor(cancel_soon):
        learner.with_dag(EDGES)
    assert not learner.models_
    assert contrast(learner.with_dag(EDGES), DATA) == contrast(fit(EDGES, DATA), DATA)
