"""The benchmarks measure what they say."""

import inspect
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import slem
from benchmarks.outside import surfaces
from benchmarks.outside.__main__ import summary
from benchmarks.speed import report
from benchmarks.speed.__main__ import trial
from benchmarks.speed.inputs import INPUTS
from benchmarks.speed.refusals import PAST_A_LIMIT

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="memory is capped as Linux does it")


def test_every_public_call_is_timed():
    public = [getattr(slem, name) for name in slem.__all__] + list(vars(slem.DAGLearner).values())
    names = {f.__name__ for f in public if inspect.isfunction(f) and f.__name__[0] != "_"}
    timed = {call.split()[0] for each in INPUTS.values() for call in each.calls}
    assert names - timed == {"get_params", "monitor"}


def test_costs_are_in_the_same_inputs_fits_and_growth_is_from_a_tenth_of_the_rows():
    small, large = "tutorial, 1,500 rows", "tutorial, 15,000 rows"
    records = pd.DataFrame(
        [(small, "fit", 1, 30), (small, "effect", 0.2, 40)]
        + [(large, "fit", 5, 60), (large, "effect", 3, 200)],
        columns=["input", "call", "seconds", "added MB"],
    )
    row = report.tabulated(records.assign(status="ok")).loc[large, "effect"]
    assert row[["fits", "time growth", "memory growth"]].tolist() == pytest.approx([0.6, 15, 5])


@on_linux
def test_a_call_out_of_time_is_stopped_alone():
    slow = "40 parents of 60 levels, 100,000 rows"
    found = trial(PAST_A_LIMIT, [slow, "a character too many"], 0.02, 4)
    assert [record["status"] for record in found] == ["out of time", "refused"]


def test_pooled_errors_are_paired_by_data_set():
    errors = {"slem": [0.3, -0.4, 0.0, 1.2], "twin": [-0.3, 0.4, 0.0, -1.2]}
    records = pd.DataFrame(errors).rename_axis("set").reset_index()
    records = records.melt("set", var_name="method", value_name="error")
    table = summary(records.assign(covers=True, width=1, seconds=1, **{"row error": 1}))
    assert table.loc["slem", "RMSE"].startswith("0.650 (")
    assert table.loc["twin", "minus slem's"] == "0.000 (0.000 to 0.000)"


@pytest.mark.parametrize("kind", ["interacting", "yes/no"])
def test_a_surfaces_truth_is_what_adjustment_finds(kind):
    name = next(name for name in surfaces.DESIGNS if f"{kind}, 401ksubs" in name)
    problem = surfaces.problem(name, variant=0)
    covariates, treated = problem.data.drop(columns=["X", "Y"]), problem.data["X"]
    # With the true effects taken out, the treatment has nothing left to explain.
    left = []
    for target in (treated, problem.data["Y"] - treated * problem.effects):
        model = HistGradientBoostingRegressor(random_state=0).fit(covariates[::2], target[::2])
        left.append(target[1::2] - model.predict(covariates[1::2]))
    assert abs(np.corrcoef(left)[0, 1]) < 3 / len(left[0]) ** 0.5
