"""How often 95% intervals hold the truth, at 500 rows."""

from functools import cache
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import slem
from benchmarks.study import Records, arguments, carrying, run
from slem.worlds.world import World

ROWS = 500
BINARY_STUDIES = [
    *("linear", "nonlinear", "many_confounders", "mediation", "tutorial"),
    *("threshold_mediator", "binary_mediator", "rough_confounding", "spread_mediator"),
]
# What is estimated, the study, and the call's arguments.
QUESTIONS: list[tuple[str, str, tuple]] = [
    *(("effect", study, ("X", "Y")) for study in BINARY_STUDIES),
    ("slope", "mediation", ("M", "Y")),
    ("slope", "nonlinear", ("Z1", "Y")),
    ("slope", "rough_confounding", ("Z1", "Y")),
    ("slope", "cubic", ("M", "Y")),
    ("slope", "tutorial", ("M", "Y")),
    ("two values", "spread_mediator", ("M", "Y", 0, 2)),
    ("two values", "rough_confounding", ("Z1", "Y", -1, 1)),
    ("arrows", "nonlinear", ("X", "Y")),
    ("arrows", "rough_confounding", ("X", "Y")),
    ("arrows", "tutorial", ("X", "M")),
    ("arrows", "binary_mediator", ("X", "M")),
    ("mediation", "mediation", ("X", "Y")),
    ("mediation", "threshold_mediator", ("X", "Y")),
    ("mediation", "spread_mediator", ("X", "Y")),
    ("curve", "nonlinear", ("Z2", "Y")),
    ("curve", "rough_confounding", ("Z1", "Y")),
    ("moderation, among", "weak_moderation", ("X", "Y", "Z")),
    ("moderation, set", "tutorial", ("X", "M", "RM")),
]
DOUBLED = ("effect", "two values", "curve", "moderation, among", "moderation, set")
POINTS = [-1.5, -0.5, 0.5, 1.5]


def draw(study: str, seed: int) -> Any:
    if study != "weak_moderation":
        return getattr(slem.datasets, study)(ROWS, seed)
    # An interaction of about two standard errors, which is where shrinking it hurts most.
    world = World()

    @world.variable("Z")
    def z(draw):
        return draw.normal()

    @world.variable("X", levels=("no", "yes"))
    def x(draw, z):
        return 0.5 * z + draw.normal() > 0

    @world.variable("Y")
    def y(draw, x, z):
        return x * (0.5 + 0.2 * z) + z + draw.normal()

    return SimpleNamespace(world=world, dag=world.dag, data=world.sample(ROWS, seed))


def ask(source: Any, kind: str, question: tuple) -> Any:
    """Put one question to a learner or to the truth, which answer the same calls."""
    if kind == "mediation":
        return source.mediation(*question)
    if kind == "curve":
        return source.response_curve(*question, values=POINTS)
    if kind.startswith("moderation"):
        return source.moderation(*question, kind=kind.split()[-1], values=POINTS)
    return source.effect(*question)


@cache
def truth(kind: str, study: str, question: tuple) -> np.ndarray:
    dataset = draw(study, 0)
    if kind == "effect":
        return np.array([dataset.truth])
    world = dataset.world.truth()
    if kind == "arrows":
        return np.array([world.path_effect(*question)])
    answer = ask(world, kind, question)
    return answer["estimate"].to_numpy() if isinstance(answer, pd.DataFrame) else np.array([answer])


def trial(kind: str, study: str, question: tuple, seed: int) -> Records:
    dataset = draw(study, seed)
    learner = slem.DAGLearner(carrying(dataset.dag, *question[:2]))
    if kind in ("effect", "slope", "two values"):
        # effect() fits ensembles of its own, so the variables' ensembles would go unused.
        with patch("slem.model.model.Model.fit"):
            learner.fit(dataset.data)
    else:
        learner.fit(dataset.data)
    if kind == "arrows":
        arrows = learner.path_effects()
        table = arrows[
            [arrow == question for arrow in zip(arrows.source, arrows.target, strict=True)]
        ]
    else:
        answer = ask(learner, kind, question)
        table = answer if isinstance(answer, pd.DataFrame) else pd.DataFrame([vars(answer)])
    name = f"{study}: {' '.join(map(str, question))}"
    return [
        {
            "kind": kind,
            "study": name,
            "covered": bool(row.ci_low <= true <= row.ci_high),
            "bias": row.estimate - true,
            "width": row.ci_high - row.ci_low,
        }
        for row, true in zip(table.itertuples(), truth(kind, study, question), strict=True)
        if row.ci_low < row.ci_high  # a zero by assumption is no test of an interval
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--repeats", type=int, default=100, help="twice as many for some kinds")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", help="kinds of estimate, such as slope")
    options = parser.parse_args()
    tasks = [
        (*question, options.first_seed + repeat)
        for question in QUESTIONS
        if not options.only or question[0] in options.only
        for repeat in range(options.repeats * (2 if question[0] in DOUBLED else 1))
    ]
    results = run("coverage", trial, tasks, options)
    print(results.groupby(["kind", "study"], sort=False).mean().round(3).to_string())
    print(results.groupby("kind", sort=False)["covered"].mean().round(3).to_string())


if __name__ == "__main__":
    from benchmarks import coverage  # workers find the cached truths by their module's name

    coverage.main()
