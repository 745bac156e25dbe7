"""The error of the `infer` contrast beside slem-learn's and DoWhy-GCM's, at 500 rows."""

import pandas as pd

import slem
from benchmarks.environments import ask
from benchmarks.study import Records, arguments, carrying, infer_contrast, run

PEERS = ["slem_learn", "dowhy_gcm"]
STUDIES = [
    *("linear", "nonlinear", "many_confounders", "mediation"),
    *("threshold_mediator", "binary_mediator", "rough_confounding", "spread_mediator"),
]


def measure(peer: str, study: slem.datasets.Dataset, k: int, timing: bool) -> dict[str, float]:
    job = {"k": k, "timing": timing, "var_types": study.var_types}
    return ask(peer, job | {"data": study.data.to_dict("list"), "edges": list(study.dag.edges)})


def trial(package: str, name: str, seed: int) -> Records:
    study = getattr(slem.datasets, name)(500, seed)
    if package == "ours":
        learner = slem.DAGLearner(carrying(study.dag, "X", "Y")).fit(study.data)
        estimate = infer_contrast(learner, study.data)
    else:
        estimate = measure(package, study, k=5, timing=False)["contrast"]
    return [{"study": name, "package": package, "error": abs(estimate - study.truth)}]


def main() -> None:
    parser = arguments(__doc__)
    columns = "study, seed, truth, slem_learn and dowhy_gcm"
    parser.add_argument("--recorded", help=f"skip the peers, and read a CSV with {columns}")
    options = parser.parse_args()
    live = [] if options.recorded else PEERS
    tasks = [(p, name, seed) for p in ["ours", *live] for name in STUDIES for seed in range(10)]
    errors = run("peers", trial, tasks, options).pivot_table("error", "study", "package")
    if options.recorded:
        recorded = pd.read_csv(options.recorded, index_col="study")
        misses = recorded[PEERS].sub(recorded["truth"], axis=0).abs()
        errors = errors.join(misses.groupby("study").mean())
    errors.loc["overall"] = errors.mean()
    print(errors.round(3).to_string())


if __name__ == "__main__":
    main()
