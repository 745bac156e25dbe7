"""The engine's speed on `tutorial`, beside slem-learn and DoWhy-GCM. Run it on an idle machine."""

import json
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import slem
from benchmarks.peer_worker import seconds
from benchmarks.peers import measure
from benchmarks.study import CACHE


def fitted(study: slem.datasets.Dataset) -> slem.DAGLearner:
    return slem.DAGLearner(study.dag, study.var_types, k=6).fit(study.data)


def at_class_size(study: slem.datasets.Dataset) -> dict[str, float]:
    learners: list[slem.DAGLearner] = []
    times = {"fit": seconds(lambda _: learners.append(fitted(study)), 5)}
    first = learners[0]
    resampling = {"data": study.data, "dag": study.dag, "var_types": study.var_types, "k": 6}
    edited = [*study.dag.edges, ("Z1", "Y")]
    return times | {
        "infer": seconds(lambda i: first.infer(study.data, {"X": i % 2}), 201),
        "replicate": seconds(lambda _: slem.bootstrapper(40, **resampling)) / 40,
        "effect": seconds(lambda i: learners[i].effect("X", "Y"), 5),
        "moderation": seconds(lambda i: learners[i].moderation("X", "Y", "RM", kind="set"), 5),
        "arrows": seconds(lambda i: learners[i].path_effects(), 5),
        "with_dag": seconds(lambda i: learners[i].with_dag(edited), 5),
    }


def at_size(rows: int) -> tuple[float, float]:
    """Seconds to fit, and the process's peak memory in MB."""
    study = slem.datasets.tutorial(rows)
    with slem.monitor(lambda fraction, text: None):
        elapsed = seconds(lambda _: fitted(study))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return elapsed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def main() -> None:
    study = slem.datasets.tutorial(600)
    with slem.monitor(lambda fraction, text: None):
        times = {"ours": at_class_size(study)}
    times |= {peer: measure(peer, study, k=6, timing=True) for peer in ("slem_learn", "dowhy_gcm")}
    (CACHE / "speed.json").write_text(json.dumps(times))
    for task, ours in times["ours"].items():
        beside = [
            f"{peer} {theirs[task]:.4g} s ({theirs[task] / ours:.2f}x)"
            for peer, theirs in times.items()
            if peer != "ours" and task in theirs
        ]
        print(f"{task:10} {ours:.4g} s", *beside, sep="   ", flush=True)
    for rows in (600, 6_000, 10_000, 60_000, 100_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            elapsed, memory = fresh.submit(at_size, rows).result()
        print(f"{rows:>7,} rows: fit {elapsed:.3g} s, peak {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
