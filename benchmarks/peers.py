"""The error of the `infer` contrast beside slem-learn's and DoWhy-GCM's, at 500 rows."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import slem
from benchmarks.study import CACHE, Records, arguments, carrying, infer_contrast, run

REQUIREMENTS = {"slem_learn": "slem-learn==0.0.14", "dowhy_gcm": "dowhy==0.14"}
STUDIES = [
    *("linear", "nonlinear", "many_confounders", "mediation"),
    *("threshold_mediator", "binary_mediator", "rough_confounding", "spread_mediator"),
]


def environment(peer: str) -> Path:
    """The Python of a peer's own environment. slem-learn also imports as `slem`."""
    folder = CACHE / peer
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", REQUIREMENTS[peer]], check=True)
        ready.touch()
    return python


def measure(peer: str, study: slem.datasets.Dataset, k: int, timing: bool) -> dict[str, float]:
    job = {"peer": peer, "k": k, "timing": timing, "var_types": study.var_types}
    job |= {"data": study.data.to_dict("list"), "edges": list(study.dag.edges)}
    with TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps(job))
        command = [environment(peer), "-I", Path(__file__).with_name("peer_worker.py"), path]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{peer} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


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
    live = [] if options.recorded else [peer for peer in REQUIREMENTS if environment(peer)]
    tasks = [(p, name, seed) for p in ["ours", *live] for name in STUDIES for seed in range(10)]
    errors = run("peers", trial, tasks, options).pivot_table("error", "study", "package")
    if options.recorded:
        recorded = pd.read_csv(options.recorded, index_col="study")
        misses = recorded[list(REQUIREMENTS)].sub(recorded["truth"], axis=0).abs()
        errors = errors.join(misses.groupby("study").mean())
    errors.loc["overall"] = errors.mean()
    print(errors.round(3).to_string())


if __name__ == "__main__":
    main()
