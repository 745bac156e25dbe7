"""Runs inside a peer's own environment: reads a job from a JSON file, prints its measurements."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import networkx as nx
import pandas as pd


def seconds(work: Callable[[int], object], repeats: int = 1) -> float:
    """The median wall time of `work(repeat)`."""
    times = []
    for repeat in range(repeats):
        start = time.perf_counter()
        work(repeat)
        times.append(time.perf_counter() - start)
    return median(times)


def slem_learn(job: dict[str, Any], data: pd.DataFrame, dag: nx.DiGraph) -> dict[str, float]:
    from slem import DAGLearner, bootstrapper

    options = {"dag": dag, "var_types": job["var_types"], "k": job["k"]}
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


def dowhy(job: dict[str, Any], data: pd.DataFrame, dag: nx.DiGraph) -> dict[str, float]:
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.util.general.set_random_seed(0)
    # DoWhy treats a binary mediator as a category only if it is text.
    if job["var_types"].get("M") == "bin":
        data["M"] = data["M"].astype(str)
    model = gcm.StructuralCausalModel(dag)

    def fit(_: int) -> None:
        gcm.auto.assign_causal_mechanisms(model, data, override_models=True)
        gcm.fit(model, data)

    def sample(value: int) -> pd.DataFrame:
        return gcm.interventional_samples(model, {"X": lambda _: value}, observed_data=data)

    result = {"fit": seconds(fit, 3 if job["timing"] else 1)}
    changes = [sample(1)["Y"].mean() - sample(0)["Y"].mean() for _ in range(10)]
    return result | {"contrast": sum(changes) / 10, "infer": seconds(lambda i: sample(i % 2), 51)}


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text())
    peer = {"slem_learn": slem_learn, "dowhy_gcm": dowhy}[job["peer"]]
    print("\n" + json.dumps(peer(job, pd.DataFrame(job["data"]), nx.DiGraph(job["edges"]))))
