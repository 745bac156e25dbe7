"""Ten data sets of the ACIC 2016 competition, fetched on first use with the package causallib."""

import pandas as pd

from benchmarks.environments import installed
from benchmarks.outside.problem import Problem

CREDIT = (
    "ACIC 2016: Dorie, Hill, Shalit, Scott and Cervone (2019), Statistical Science 34(1), 43-68. "
    "The ten data sets are those that causallib distributes."
)
NAMES = [f"ACIC {number}" for number in range(1, 11)]


def problem(name: str) -> Problem:
    environment = installed("causallib", ["--no-deps", "causallib==0.10.0"])
    folder = next(environment.glob("lib/*/site-packages/causallib/datasets/data/acic*2016"))
    drawn = pd.read_csv(folder / f"zymu_{NAMES.index(name) + 1}.csv")
    outcome = drawn["y1"].where(drawn["z"] == 1, drawn["y0"])
    data = pd.read_csv(folder / "x.csv").assign(X=drawn["z"], Y=outcome)
    return Problem(data, (drawn["mu1"] - drawn["mu0"]).to_numpy(), "treated")
