"""Each public method's numbers, as release 0.1.0 gave them. Run this file to record them."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import slem

RECORD = Path(__file__).with_name("recorded_numbers.json")
QUICK = {"learner_list": ["LR", "splines", "RF"], "k": 3}


def numbers(result):
    if isinstance(result, slem.Estimate):
        return [result.estimate, result.se, result.ci_low, result.ci_high, result.n]
    if isinstance(result, dict):
        return list(result.values())
    if isinstance(result, pd.DataFrame):
        kept = result.drop(columns="p_value", errors="ignore").select_dtypes("number").head(40)
        return kept.to_numpy(float).ravel().tolist()
    return np.ravel(result)[:40].tolist()


def tutorial():
    data = slem.datasets.tutorial(300).data
    dag = "X -> M -> Y; X -> Y; RM -> M; Z4 -> {X Y}; Z2 -> {X Y}; Y -> C"
    learner = slem.DAGLearner(dag).fit(data)
    yield learner.infer(data, {"X": 1, "M": slem.Shift(0.05)})
    yield learner.infer(data, {"RM": stats.norm(0, 0.5), "X": {0: 0.3, 1: 0.7}})
    yield learner.infer(data, {"X": lambda row: row["Z4"] > 2}, propagate="mean")
    yield learner.counterfactual(data.head(5), {"X": 1})
    yield learner.simulate(data, {"X": 0}).draws("Y")
    yield learner.predict(data, "Y")
    yield learner.get_0_1_ATE(data)
    yield learner.path_effects(standardise=True)
    for among in (None, "treated", {"Z2": 1, "Z4": (2, 5)}):
        yield learner.effect("X", "Y", among=among)
    yield learner.effect("M", "Y")
    yield learner.effect("M", "Y", 0, 0.8)
    yield learner.effect("Z2", "X", scale="ratio")
    yield learner.mediation("X", "Y", replicates=5)
    for kind in ("among", "set"):
        yield learner.moderation("X", "Y", "RM", kind=kind, replicates=5)
    yield learner.response_curve("M", "Y", given={"Z2": 1}, replicates=5)
    yield learner.test_dag()[["p_adjusted"]]
    yield learner.sensitivity("X", "Y").benchmarks
    yield learner.model_summary()
    yield learner.learner_weights()


def nhefs():
    study = slem.datasets.nhefs()
    data = study.data.assign(clinic=study.data.index % 50)
    learner = slem.DAGLearner(study.dag, **QUICK).fit(data, groups="clinic")
    for method in ("doubly robust", "linear", "unadjusted"):
        yield learner.effect(study.treatment, study.outcome, method=method)
    yield learner.effect("Education", study.treatment, "high school", "college", level="no")
    yield learner.path_effects()
    yield learner.moderation(study.treatment, study.outcome, "Sex", replicates=4)
    yield learner.response_curve("Exercise", study.treatment, replicates=4)


def bootstrap():
    study = slem.datasets.mediation(200)
    common = {"data": study.data, "dag": study.dag, "n_jobs": 1, **QUICK}
    yield slem.bootstrapper(3, 150, **common).summary()
    contrast = {"int_nodes_val": {"X": 0}, "int_nodes_valb": {"X": 1}}
    yield slem.bootstrapper(3, **common, **contrast).summary(0.9)


def truth():
    known = slem.datasets.tutorial().world.truth(5000)
    yield known.mean("Y", {"X": 1, "RM": slem.Shift(1)})
    yield known.effect("X", "Y", given={"RM": 1})
    yield known.effect("M", "Y")
    yield known.path_effect("X", "Y")
    yield known.mediation("X", "Y")
    yield known.response_curve("M", "Y")
    for kind in ("among", "set"):
        yield known.moderation("X", "Y", "RM", kind=kind)


STUDIES = [tutorial, nhefs, bootstrap, truth]


def run(study):
    with warnings.catch_warnings(action="ignore", category=slem.ExtrapolationWarning):
        return [numbers(result) for result in study()]


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.__name__)
def test_the_numbers_are_as_recorded(study):
    recorded = json.loads(RECORD.read_text())[study.__name__]
    for call, (now, then) in enumerate(zip(run(study), recorded, strict=True)):
        assert now == pytest.approx(then, rel=1e-7, abs=1e-9, nan_ok=True), call


if __name__ == "__main__":
    RECORD.write_text(json.dumps({study.__name__: run(study) for study in STUDIES}) + "\n")
