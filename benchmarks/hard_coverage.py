"""Coverage and width of each estimator's 95% intervals under hard conditions.

Width is the intervals' mean over what the estimates' spread needs, which is 3.92 standard
deviations. Ratios are judged on the log scale, and curves at several points, one at a time.
"""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import slem
from benchmarks import study
from benchmarks.hard_worlds import CONDITIONS, DAG

QUESTION = "X", "Y"
AMONG = {"B": 1}
MODERATOR = {"by": "C", "values": [-1.2, 0, 1.2]}
DOSES = {"values": [0.5, 1, 2]}
# Each estimator: how to ask the learner, and how to ask the truth.
ESTIMATORS: dict[str, tuple[Any, Any]] = {
    "effect": (lambda ask: ask.effect(*QUESTION),) * 2,
    "ratio": (lambda ask: ask.effect(*QUESTION, scale="ratio"),) * 2,
    "subgroup": (lambda ask: ask.effect(*QUESTION, among=AMONG),) * 2,
    "the treated": (lambda ask: ask.effect(*QUESTION, among="treated"),) * 2,
    "moderation": (lambda ask: ask.moderation(*QUESTION, **MODERATOR),) * 2,
    "moderation, set": (lambda ask: ask.moderation(*QUESTION, **MODERATOR, kind="set"),) * 2,
    "response curve": (lambda ask: ask.response_curve(*QUESTION, **DOSES),) * 2,
    "direct": (lambda ask: ask.mediation(*QUESTION).loc[["direct"]],) * 2,
    "indirect": (lambda ask: ask.mediation(*QUESTION).loc[["indirect"]],) * 2,
    "arrow": (
        lambda learner: learner.path_effects().query("source == 'X' and target == 'Y'"),
        lambda truth: truth.path_effect(*QUESTION),
    ),
    "bootstrapper": (lambda learner: bootstrapped(learner), lambda truth: truth.effect(*QUESTION)),
}
CELLS = {
    ("plain", 100): ["effect", "subgroup", "moderation", "indirect", "arrow", "bootstrapper"],
    ("plain", 1000): ["effect", "the treated", "moderation, set", "direct", "indirect"],
    ("plain", 20_000): ["effect", "moderation", "arrow"],
    ("dropout", 100): ["effect"],
    ("dropout", 1000): ["effect", "subgroup", "moderation", "indirect", "arrow"],
    ("dropout", 20_000): ["effect"],
    ("gaps in confounders", 100): ["effect"],
    ("gaps in confounders", 1000): ["effect", "moderation", "arrow"],
    ("gaps in treatment and mediator", 1000): ["effect", "direct", "indirect"],
    ("skewed outcome", 100): ["effect"],
    ("skewed outcome", 1000): ["effect", "moderation"],
    ("skewed treatment", 100): ["effect"],
    ("skewed treatment", 1000): ["effect", "response curve", "arrow"],
    ("rare outcome", 1000): ["effect", "ratio", "subgroup", "arrow"],
    ("rare treatment", 1000): ["effect", "the treated"],
    ("groups", 1000): ["effect", "moderation", "indirect"],
    ("copied rows", 400): ["effect"],
}


def bootstrapped(learner: slem.DAGLearner) -> pd.DataFrame:
    """With two quick learners, since each data set takes 30 whole fits."""
    result = slem.bootstrapper(
        30,
        data=learner.data_,
        dag=study.carrying(learner.dag, *QUESTION),
        int_nodes_val={"X": 0},
        int_nodes_valb={"X": 1},
        learner_list=["LR", "poly"],
        k=3,
        n_jobs=1,
    )
    return result.summary().loc[["Y"]]


@cache
def true_values(condition: str, variant: int, estimator: str) -> np.ndarray:
    found = ESTIMATORS[estimator][1](CONDITIONS[condition].world(variant).truth(1_000_000))
    return np.ravel(getattr(found, "estimate", found))


def trial(condition: str, rows: int, variant: int, seed: int) -> study.Records:
    data = CONDITIONS[condition].sample(variant, rows, seed)
    learner = slem.DAGLearner(DAG, n_jobs=1)
    learner.fit(data, groups="group" if condition == "groups" else None)
    records = []
    for estimator in CELLS[condition, rows]:
        try:
            found = ESTIMATORS[estimator][0](learner)
        except slem.SlemError:
            continue
        parts = (np.ravel(getattr(found, name)) for name in ("estimate", "ci_low", "ci_high"))
        cell = {"condition": condition, "rows": rows, "estimator": estimator}
        records += [
            cell | {"point": at, "numbers": numbers}
            for at, numbers in enumerate(np.column_stack(list(parts)).tolist())
        ]
    return records


def judged(records: pd.DataFrame, variant: int) -> dict[str, float]:
    condition, _, estimator, point = records.iloc[0][["condition", "rows", "estimator", "point"]]
    scale = np.log if estimator == "ratio" else np.asarray
    estimate, low, high = scale(np.array(records["numbers"].tolist())).T
    truth = scale(true_values(condition, variant, estimator)[point])
    return {
        "data sets": len(estimate),
        "coverage": 100 * np.mean((low <= truth) & (truth <= high)),
        "width": np.mean(high - low) / (3.92 * estimate.std(ddof=1)),
        "bias in SD": abs(estimate.mean() - truth) / estimate.std(ddof=1),
    }


def main() -> None:
    parser = study.arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=200, help="data sets below 20,000 rows")
    parser.add_argument("--large-repeats", type=int, default=100, help="data sets at 20,000 rows")
    parser.add_argument("--variant", type=int, default=5, help="other worlds, and other seeds")
    parser.add_argument("--only", default="", help="only conditions whose name holds this")
    options = parser.parse_args()
    tasks = [
        (condition, rows, options.variant, 10_000 * options.variant + seed)
        for seed in range(options.repeats)
        for condition, rows in CELLS
        if options.only in condition and (rows < 20_000 or seed < options.large_repeats)
    ]
    records = study.run("hard_coverage", trial, tasks, options)
    cell = ["condition", "rows", "estimator"]
    points = records.groupby([*cell, "point"], sort=False)
    table = pd.DataFrame({key: judged(rows, options.variant) for key, rows in points}).T
    table = table.rename_axis([*cell, "point"]).groupby(cell, sort=False).mean()
    print(table.round(2).to_string())
    print(f"Mean coverage of {len(table)} cells: {table['coverage'].mean():.1f}%")


if __name__ == "__main__":
    main()
