"""The DAG test in samples of the size that psychologists have."""

import numpy as np
import pandas as pd

from benchmarks.independence import common_cause, small_study
from slem import check_dag


def found(link):
    return pd.DataFrame(small_study(link, 123, seed) for seed in range(300)).mean()


def test_a_straight_link_is_found_nearly_as_often_as_by_a_t_test():
    power = found("straight")
    assert power["t-test"] > 0.78
    assert power["test_dag"] > power["t-test"] - 0.1


def test_a_u_shape_is_found_where_a_t_test_is_blind():
    power = found("U-shaped")
    assert power["test_dag"] > 0.45 > 0.15 > power["t-test"]


def test_false_alarms_stay_near_five_percent():
    assert found("none")["test_dag"] < 0.075  # two standard errors above 5%
    shapes = ["jump", "waves", "product", "steep"]
    tables = [check_dag(*common_cause(shape, 123, seed)) for shape in shapes for seed in range(25)]
    assert np.mean([table["violated"].any() for table in tables]) < 0.1
