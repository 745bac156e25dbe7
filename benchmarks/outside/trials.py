"""One package's answer to one problem, judged against the truth."""

import warnings
from typing import Any

import joblib
import numpy as np
import pandas as pd

import slem
from benchmarks.environments import ask
from benchmarks.outside import acic, surfaces
from benchmarks.outside.problem import Problem
from benchmarks.peer_worker import answer, one_thread
from benchmarks.study import Records


def problem_named(name: str, variant: int) -> Problem:
    return acic.problem(name) if name in acic.NAMES else surfaces.problem(name, variant)


def group_of(name: str) -> str:
    if name in acic.NAMES:
        return "ACIC 2016"
    return "750 rows, 25 covariates" if name.endswith(" 750 rows") else "1,500 to 8,000 rows"


def fingerprint(name: str, variant: int) -> str:
    """Part of a kept result's key, so that none outlives a change to its data."""
    problem = problem_named(name, variant)
    return joblib.hash((problem.data.round(6).to_csv(), problem.among))


def answers(package: str, problem: Problem) -> Records:
    if package == "slem":
        return [_ours(problem)]
    data = pd.get_dummies(problem.data, drop_first=True).astype(float)
    job = {"among": problem.among, "yes_no": bool(data["Y"].nunique() == 2)}
    return ask(package, job | {"data": data.to_dict("list")})


def trial(package: str, name: str, variant: int, _fingerprint: str) -> Records:
    problem = problem_named(name, variant)
    return [{"set": name} | _judged(found, problem) for found in answers(package, problem)]


def _ours(problem: Problem) -> dict[str, Any]:
    data = problem.data
    arrows = [(cause, effect) for cause in data.columns.drop(["X", "Y"]) for effect in "XY"]
    with one_thread() as spent:
        learner = slem.DAGLearner([*arrows, ("X", "Y")], n_jobs=1).fit(data)
        found = learner.effect("X", "Y", among=problem.among)
        elapsed = spent()
    with warnings.catch_warnings(action="ignore", category=slem.ExtrapolationWarning):
        treated, untreated = (learner.infer(data, {"X": value})["Y"] for value in (1, 0))
    interval = found.ci_low, found.ci_high
    return answer("slem", found.estimate, interval, elapsed, treated - untreated)


def _judged(found: dict[str, Any], problem: Problem) -> dict[str, Any]:
    misses = np.nan if found["rows"] is None else found["rows"] - problem.effects
    return {
        "method": found["method"],
        "error": (found["estimate"] - problem.truth) / problem.unit,
        "covers": found["low"] <= problem.truth <= found["high"],
        "width": (found["high"] - found["low"]) / problem.unit,
        "row error": np.sqrt(np.mean(misses**2)) / problem.unit,
        "seconds": found["seconds"],
    }
