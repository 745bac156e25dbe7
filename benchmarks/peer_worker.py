"""Runs inside a peer's own environment: answers each line of JSON, a job, with another."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

Job = dict[str, Any]


def seconds(work: Callable[[int], object], repeats: int = 1) -> float:
    """The median wall time of `work(repeat)`."""
    times = []
    for repeat in range(repeats):
        start = time.perf_counter()
        work(repeat)
        times.append(time.perf_counter() - start)
    return median(times)


@contextmanager
def one_thread() -> Iterator[Callable[[], float]]:
    """Keep numerical libraries to one thread. Yields a function giving the CPU seconds so far."""
    with threadpool_limits(1):
        start = time.process_time()
        yield lambda: time.process_time() - start


def slem_learn(job: Job, data: pd.DataFrame) -> dict[str, float]:
    from networkx import DiGraph

    from slem import DAGLearner, bootstrapper

    options = {"dag": DiGraph(job["edges"]), "var_types": job["var_types"], "k": job["k"]}
    learner = DAGLearner(**options)
    result = {"fit": seconds(lambda _: learner.fit(data.copy()))}

    def mean(value: int) -> float:
        return float(learner.infer(data.copy(), {"X": value})["Y"].mean())

    result["contrast"] = mean(1) - mean(0)
    if job["timing"]:
        result["infer"] = seconds(lambda i: learner.infer(data, {"X": i % 2}), 15)
        resampling = {"num_bootstraps": 1, "subsample_size": len(data), "data": data}
        result["replicate"] = seconds(lambda _: bootstrapper(**resampling, **options))
    return result


def dowhy_gcm(job: Job, data: pd.DataFrame) -> dict[str, float]:
    from dowhy import gcm
    from networkx import DiGraph

    gcm.config.disable_progress_bars()
    gcm.util.general.set_random_seed(0)
    # DoWhy treats a binary mediator as a category only if it is text.
    if job["var_types"].get("M") == "bin":
        data["M"] = data["M"].astype(str)
    model = gcm.StructuralCausalModel(DiGraph(job["edges"]))

    def fit(_: int) -> None:
        gcm.auto.assign_causal_mechanisms(model, data, override_models=True)
        gcm.fit(model, data)

    def sample(value: int) -> pd.DataFrame:
        return gcm.interventional_samples(model, {"X": lambda _: value}, observed_data=data)

    result = {"fit": seconds(fit, 3 if job["timing"] else 1)}
    changes = [sample(1)["Y"].mean() - sample(0)["Y"].mean() for _ in range(10)]
    return result | {"contrast": sum(changes) / 10, "infer": seconds(lambda i: sample(i % 2), 51)}


def doubleml(job: Job, data: pd.DataFrame) -> list[dict[str, Any]]:
    from doubleml import DoubleMLData, DoubleMLIRM

    np.random.seed(0)  # its folds come from the global generator
    outcome_model, treatment_model = _boosters(job["yes_no"])
    score = "ATTE" if job["among"] else "ATE"
    with one_thread() as spent:
        table = DoubleMLData(data, "Y", "X")
        model = DoubleMLIRM(table, outcome_model, treatment_model, n_folds=5, score=score).fit()
        interval = model.confint().iloc[0]
        return [answer("DoubleML", model.coef[0], interval, spent())]


def econml(job: Job, data: pd.DataFrame) -> list[dict[str, Any]]:
    """A tuned forest on DoubleML's boosters. It offers two averages, and both are judged."""
    from econml.dml import CausalForestDML

    outcome_model, treatment_model = _boosters(job["yes_no"])
    covariates, treatment, outcome, target = _parts(job, data)
    forest = CausalForestDML(
        model_y=outcome_model,
        model_t=treatment_model,
        discrete_outcome=job["yes_no"],
        discrete_treatment=True,
        cv=5,
        n_estimators=400,
        n_jobs=1,
        random_state=0,
    )
    with one_thread() as spent:
        forest.tune(outcome, treatment, X=covariates).fit(outcome, treatment, X=covariates)
        robust = forest.att__inference(T=1) if job["among"] else forest.ate__inference()
        plain = forest.ate_inference(covariates[target])
        elapsed = spent()
    rows = forest.effect(covariates)
    return [
        answer("forest, doubly robust", robust.point_estimate, robust.conf_int(), elapsed, rows),
        answer("forest, mean of rows", plain.mean_point, plain.conf_int_mean(), elapsed, rows),
    ]


def stochtree(job: Job, data: pd.DataFrame) -> list[dict[str, Any]]:
    """Its BART for causal questions, with default priors and a cross-fitted propensity score."""
    from scipy.special import ndtr
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import cross_val_predict
    from stochtree import BCFModel, OutcomeModel

    covariates, treatment, outcome, target = _parts(job, data)
    settings = {"random_seed": 0, "num_threads": 1}
    if job["yes_no"]:
        settings["outcome_model"] = OutcomeModel(outcome="binary", link="probit")
        settings["sample_sigma2_global"] = False
    # The default, 100 draws after a warm start, had not converged on ACIC, even with four chains.
    draws = {"num_gfr": 0, "num_burnin": 500, "num_mcmc": 300}
    booster = HistGradientBoostingClassifier(
        max_leaf_nodes=12, learning_rate=0.05, max_iter=120, random_state=0
    )
    model = BCFModel()
    with one_thread() as spent:
        chances = cross_val_predict(booster, covariates, treatment, method="predict_proba")
        model.sample(
            covariates, treatment, outcome, chances[:, 1], general_params=settings, **draws
        )
        effects = model.tau_hat_train
        if job["yes_no"]:
            effects = ndtr(model.mu_hat_train + effects) - ndtr(model.mu_hat_train)
        average = effects[target].mean(axis=0)
        interval = np.quantile(average, [0.025, 0.975])
        return [answer("BART", average.mean(), interval, spent(), effects.mean(axis=1))]


def _boosters(yes_no: bool) -> tuple[Any, Any]:
    from lightgbm import LGBMClassifier, LGBMRegressor

    settings = {"num_leaves": 12, "learning_rate": 0.05, "n_jobs": 1, "verbose": -1}
    for_outcome = LGBMClassifier if yes_no else LGBMRegressor
    return for_outcome(n_estimators=300, **settings), LGBMClassifier(n_estimators=120, **settings)


def _parts(job: Job, data: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """The covariates, the treatment, the outcome, and which rows the average is over."""
    treatment, outcome = np.array(data["X"]), np.array(data["Y"])
    target = treatment == 1 if job["among"] else np.full(len(data), True)
    return np.array(data.drop(columns=["X", "Y"])), treatment, outcome, target


def answer(
    method: str, estimate: Any, interval: Any, seconds: float, rows: np.ndarray | None = None
) -> dict[str, Any]:
    low, high = np.ravel(interval).tolist()
    found = {"method": method, "estimate": np.ravel(estimate).item(), "low": low, "high": high}
    return found | {"seconds": seconds, "rows": None if rows is None else np.ravel(rows).tolist()}


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (slem_learn, dowhy_gcm, doubleml, econml, stochtree)}
    # Whatever a peer prints goes to the log, and not among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        job = json.loads(line)
        found = peers[sys.argv[1]](job, pd.DataFrame(job["data"]))
        print(json.dumps(found), file=answers, flush=True)
