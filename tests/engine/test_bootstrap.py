import os
import signal

import joblib
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from dask.distributed import Client, LocalCluster
from worlds import TRIANGLE

import slem
from slem import bootstrapper, datasets

DATA = datasets.linear(400).data
COMMON = {"data": DATA, "dag": TRIANGLE, "baseline": True, "k": 2, "n_jobs": 1}
CONTRAST = {"int_nodes_val": {"X": 0}, "int_nodes_valb": {"X": 1}}


@pytest.mark.parametrize("subsample", [400, 100])
def test_intervals_match_ols_whatever_the_subsample(subsample):
    ols = smf.ols("Y ~ X + Z", DATA).fit(cov_type="HC0")
    summary = bootstrapper(300, subsample, **COMMON, **CONTRAST).summary()
    assert summary.estimate["Y"] == pytest.approx(ols.params["X"])
    assert summary.se["Y"] == pytest.approx(ols.bse["X"], rel=0.15)


def test_path_and_frame_modes():
    paths = bootstrapper(num_bootstraps=3, subsample_size=200, **COMMON)
    assert list(paths) == [0, 1, 2] and paths[0].estimate[2] != paths[1].estimate[2]
    assert paths.summary().source.tolist() == ["Z", "Z", "X"]
    frames = bootstrapper(3, 200, **COMMON, int_nodes_val={"X": 1})
    assert frames[2].shape == (200, 3) and (frames[2].X == 1).all()


def test_a_lost_rare_level_is_survived():
    data = DATA.assign(G=["rare"] * 2 + ["a", "b"] * 199)
    options = COMMON | {"data": data, "dag": [("Z", "G"), ("G", "Y")]}
    counts = bootstrapper(12, **options).summary().set_index("contrast").replicates
    assert 2 < counts["G = rare vs a"] < counts["G = b vs a"] == 12
    frames = bootstrapper(6, **options, int_nodes_val={"G": "rare"})
    assert all(np.isfinite(frame.Y).all() for frame in frames.values())


def test_processes_and_a_cluster_that_loses_a_worker_give_the_serial_numbers():
    options = COMMON | CONTRAST | {"baseline": False, "learner_list": ["LR", "RF"]}
    serial = pd.concat(dict(bootstrapper(12, 150, **options)))
    options["n_jobs"] = 2
    assert pd.concat(dict(bootstrapper(12, 150, **options))).equals(serial)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        victims = [min(client.run(os.getpid).values())]

        def lose_a_worker(fraction, text):
            if text == "Bootstrap" and fraction and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        with slem.monitor(lose_a_worker):
            clustered = pd.concat(dict(bootstrapper(12, 150, **options)))
    assert not victims and clustered.equals(serial)
