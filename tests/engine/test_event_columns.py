"""The two columns of a censored time, as people have them."""

import re

import numpy as np
import pandas as pd
import pytest

import slem
from slem import SlemError

RANDOM = np.random.default_rng(0)
DIED = RANDOM.random(120) < 0.6
DATA = pd.DataFrame({"X": [0, 1] * 60, "months": RANDOM.exponential(10, 120).round(1)})


def risk(data, event="died", dag="X -> months", outcome="months"):
    learner = slem.DAGLearner(dag, baseline=True).fit(data, events={"months": event})
    return learner.effect("X", outcome, horizon=8).estimate


def coded(name, event, censored):
    return DATA.assign(**{name: pd.Series([event if died else censored for died in DIED])})


@pytest.fixture(scope="module")
def right():
    return risk(coded("died", 1, 0))


@pytest.mark.parametrize(
    ("name", "event", "censored"),
    [
        ("died", True, False),
        ("died", "1", "0"),
        ("died", "Yes", "no"),
        ("vital", "dead", "alive"),
        ("vital", "Relapse", "Relapse-free"),
        ("end", "graduated", "censored"),
        ("end", "event", "no event"),
        ("OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("censoring", "dead", "lost to follow-up"),
        ("status", 2, 1),
    ],
)
def test_the_event_is_recognised(right, name, event, censored):
    assert risk(coded(name, event, censored), name) == right


@pytest.mark.parametrize(
    ("name", "event", "censored"),
    [("died", 1, 2), ("censored", 0, 1), ("alive", "no", "yes"), ("end", "A", "B")],
)
def test_doubt_is_refused_with_the_line_that_settles_it(right, name, event, censored):
    data = coded(name, event, censored)
    with pytest.raises(SlemError, match="either could mean") as refusal:
        risk(data, name)
    line = re.search(f"If {event!r} is the event:\n +(.*)", str(refusal.value))[1]
    exec(line, {"data": data})
    assert risk(data, "event") == right


def test_those_who_last_to_the_end_show_which_code_is_censoring():
    ended = DATA["months"] > 12
    data = DATA.assign(months=DATA["months"].clip(upper=12), died=DIED & ~ended)
    assert risk(data.assign(died=data["died"] + 1)) == risk(data)
    for name, codes in [("status", 2 - data["died"]), ("died", 1 - data["died"])]:
        with pytest.raises(SlemError, match="either could mean"):
            risk(data.assign(**{name: codes}), name)


def test_competing_events_are_refused_with_both_ways_out(right):
    data = DATA.assign(died=DIED * RANDOM.integers(1, 3, 120))
    with pytest.raises(SlemError, match="Competing events") as refusal:
        risk(data)
    either, first = re.findall(r"\n +(data.*)", str(refusal.value))
    exec(either, {"data": data})
    assert risk(data, "event") == right
    exec(first, {"data": data})
    assert risk(data, "event") == risk(data.assign(died=data["died"] == 1))


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"months": DATA["months"] - 1}, "negative"),
        ({"months": DATA["months"].where(DIED)}, "without the event.*\n.*fillna"),
        ({"died": np.where(DIED, 1, np.nan)}, "otherwise blank"),
        ({"died": 0}, "no row is known to have had the event"),
        ({"died": DATA["months"]}, "The time comes first"),
    ],
)
def test_columns_that_would_mislead_are_refused(changes, why):
    with pytest.raises(SlemError, match=why):
        risk(coded("died", 1, 0).assign(**changes))


@pytest.mark.parametrize("events", ["died", {"months": "months"}, {"month": "died"}, {"months": 1}])
def test_events_must_pair_two_columns(events):
    with pytest.raises(SlemError, match=r"events must pair|not a column"):
        slem.DAGLearner([]).fit(coded("died", 1, 0), events=events)


def test_a_drawn_event_column_stands_for_the_same_time(right):
    data = coded("died", "yes", "no")
    assert risk(data, dag="X -> died", outcome="died") == right
    assert risk(data, dag="X -> months -> died; X -> died") == right
    with pytest.raises(SlemError, match="'died' stands for a censored time"):
        risk(data, dag="died -> X -> months; died -> months")


def test_rows_of_zero_weight_need_no_follow_up(right):
    data = coded("died", "dead", "alive").assign(w=1)
    unlinked = data.head(60).assign(w=0, months=np.nan, died=["alive", "ineligible"] * 30)
    learner = slem.DAGLearner("X -> months", baseline=True)
    learner.fit(pd.concat([unlinked, data]), weights="w", events={"months": "died"})
    assert learner.effect("X", "months", horizon=8).estimate == pytest.approx(right)


def test_a_censored_time_is_no_category():
    learner = slem.DAGLearner("X -> months", {"months": "cat"})
    with pytest.raises(SlemError, match="cannot be typed 'cat'"):
        learner.fit(coded("died", 1, 0), events={"months": "died"})
