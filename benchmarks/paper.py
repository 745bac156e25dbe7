"""The paper's figures 2 to 9, beside linear SEM, drawn into docs/images."""

from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import semopy
from matplotlib.axes import Axes

import slem
from benchmarks.study import Records, arguments, carrying, infer_contrast, run

SIZES = [50, 100, 250, 500, 1000, 5000]
STRENGTHS = [0, 0.25, 0.5, 0.75, 1]
FIGURES = {
    "linear": "3. Linear",
    "nonlinear": "4. Non-linear",
    "cubic": "5. A null path beside a cubic (10,000 rows)",
    "many_confounders": "6. Twelve confounders",
    "mediation": "7. Mediation: total effect",
    "direct": "8. Mediation: direct effect",
    "indirect": "9. Mediation: indirect effect",
}
STYLES = {"SLEM": ("#0072B2", "o-"), "SEM": ("#D55E00", "s--")}
IMAGE = Path(__file__).parent.parent / "docs" / "images" / "paper.png"


def sem_paths(study: slem.datasets.Dataset) -> dict[tuple[str, str], float]:
    """Linear SEM's path coefficients: ordinary least squares, one equation at a time."""
    paths = {}
    for child in study.dag:
        if parents := list(study.dag.predecessors(child)):
            design = np.column_stack([study.data[parents], np.ones(len(study.data))])
            slopes = np.linalg.lstsq(design, study.data[child])[0]
            paths |= {(p, child): slope for p, slope in zip(parents, slopes, strict=False)}
    return paths


def gap_to_semopy() -> float:
    study = slem.datasets.mediation(1000)
    model = semopy.Model("M ~ X\nY ~ X + M")
    model.fit(study.data)
    theirs = model.inspect().query("op == '~'").set_index(["rval", "lval"])["Estimate"]
    return max(abs(theirs[arrow] - slope) for arrow, slope in sem_paths(study).items())


def trial(name: str, setting: float, seed: int) -> Records:
    make = getattr(slem.datasets, name)
    study = make(10_000, seed, setting) if name == "cubic" else make(setting, seed)
    paths = sem_paths(study)
    if name == "cubic":
        learner = slem.DAGLearner([("X", "Y"), ("M", "Y")]).fit(study.data)
        found = {name: (learner.get_0_1_ATE(study.data)["X->Y"], paths["X", "Y"], study.truth)}
    else:
        learner = slem.DAGLearner(carrying(study.dag, "X", "Y")).fit(study.data)
        routes = nx.all_simple_paths(study.dag, "X", "Y")
        total = sum(np.prod([paths[arrow] for arrow in pairwise(route)]) for route in routes)
        found = {name: (infer_contrast(learner, study.data), total, study.truth)}
    if name == "mediation":
        parts = learner.mediation("X", "Y", replicates=0)["estimate"]
        found["direct"] = parts["direct"], paths["X", "Y"], 0.5
        found["indirect"] = parts["indirect"], total - paths["X", "Y"], 0.8 * 0.8
    return [
        {"figure": key, "setting": setting, "SLEM": abs(ours - true), "SEM": abs(sem - true)}
        for key, (ours, sem, true) in found.items()
    ]


def draw_moderation(axes: Axes) -> None:
    study = slem.datasets.tutorial(600)
    learner = slem.DAGLearner(study.dag, k=6).fit(study.data)
    curve = learner.moderation("X", "M", "RM", kind="set", values=np.linspace(-1, 1, 11))
    colour, line = STYLES["SLEM"]
    axes.fill_between(curve.value, curve.ci_low, curve.ci_high, color=colour, alpha=0.2, lw=0)
    axes.plot(curve.value, curve.estimate, line, color=colour, label="SLEM, 95% band")
    axes.plot(curve.value, 0.8 + 0.15 * curve.value, "k:", label="truth")
    axes.axhline(sem_paths(study)["X", "M"], color=STYLES["SEM"][0], ls="--", label="SEM")
    axes.set(title="2. Moderation (600 rows)", xlabel="do(RM)", ylabel="effect of X on M")
    axes.legend(frameon=False)


def draw_errors(axes: Axes, figure: str, errors: pd.DataFrame) -> None:
    by_setting = errors.groupby("setting")
    for method, (colour, line) in STYLES.items():
        mean, reach = by_setting[method].mean(), 1.96 * by_setting[method].sem()
        axes.errorbar(mean.index, mean, reach, fmt=line, color=colour, label=method, capsize=2)
    axes.set(title=FIGURES[figure], xlabel="strength of the curve", ylabel="mean absolute error")
    if figure != "cubic":
        axes.set(xscale="log", xlabel="rows")
        axes.set_xticks(SIZES, map(str, SIZES))
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=70, help="figure 5 takes at most 20")
    options = parser.parse_args()
    studies = ["linear", "nonlinear", "many_confounders", "mediation"]
    tasks: list[tuple] = []
    for seed in range(options.repeats):
        tasks += [(name, rows, seed) for name in studies for rows in SIZES]
        tasks += [("cubic", strength, seed) for strength in STRENGTHS if seed < 20]
    errors = run("paper", trial, tasks, options)
    means = errors.groupby(["figure", "setting"]).mean()
    print(means.assign(ratio=means["SLEM"] / means["SEM"]).round(3).to_string())
    print(f"Largest gap between our SEM and semopy's: {gap_to_semopy():.1e}")

    picture, grid = plt.subplots(4, 2, figsize=(10, 13), layout="constrained")
    draw_moderation(grid[0, 0])
    for axes, figure in zip(grid.flat[1:], FIGURES, strict=True):
        draw_errors(axes, figure, errors[errors["figure"] == figure])
    IMAGE.parent.mkdir(exist_ok=True)
    picture.savefig(IMAGE, dpi=90)


if __name__ == "__main__":
    main()
