"""Wall times on `tutorial`, beside slem-learn and DoWhy-GCM. They need an idle machine."""

import slem
from benchmarks.peer_worker import seconds
from benchmarks.peers import measure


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


def compare() -> None:
    study = slem.datasets.tutorial(600)
    with slem.monitor(lambda fraction, text: None):
        times = {"ours": at_class_size(study)}
    times |= {peer: measure(peer, study, k=6, timing=True) for peer in ("slem_learn", "dowhy_gcm")}
    for task, ours in times["ours"].items():
        beside = [
            f"{peer} {theirs[task]:.4g} s ({theirs[task] / ours:.2f}x)"
            for peer, theirs in times.items()
            if peer != "ours" and task in theirs
        ]
        print(f"{task:10} {ours:.4g} s", *beside, sep="   ", flush=True)
