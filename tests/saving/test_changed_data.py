"""Saved work meets data that have changed since."""

import re

import pandas as pd
import pytest

import slem
from slem import SlemError
from tests.saving.conftest import DAG, words

NAMES = {"Z": "Z at entry", "X": "Arm"}


@pytest.fixture
def saved(reopen, path):
    """Every part that can name a variable names one of the two that get renamed."""
    state, _ = reopen(path, DAG, treatment="X", outcome="Y", moderator="Z")
    state.change(var_types={"X": "bin"}, units={"Z": "kg"}, adjusted={"Z"}, control="yes")
    state.change(among={"Z": (-1, 2)}, interventions={"Z": slem.Shift(1)})
    return state


def assert_is_the_same_study(state, saved):
    state.wait()
    assert state.edges == sorted((NAMES.get(a, a), NAMES.get(b, b)) for a, b in saved.edges)
    assert state.dag.nodes["Arm"] == saved.dag.nodes["X"]
    assert (state.var_types, state.units) == ({"Arm": "bin"}, {"Z at entry": "kg"})
    assert (state.moderator, state.adjusted) == ("Z at entry", {"Z at entry"})
    assert state.interventions == {"Z at entry": slem.Shift(1)}
    assert state.asked == saved.asked | {"treatment": "Arm", "among": {"Z at entry": (-1, 2)}}


def test_a_script_is_told_what_to_pass_and_that_works(reopen, path, data, saved):
    frame = data.rename(columns={"Z": "z"})
    with pytest.raises(SlemError) as refusal:
        reopen(path, frame=frame)
    advice = re.search(r"renamed=(\{.*\})", str(refusal.value))[1]
    assert ("z", "Y") in reopen(path, frame=frame, renamed=eval(advice))[0].edges


def test_renamed_can_stay_in_the_cell(reopen, path, data, saved):
    for _ in range(2):
        state, _ = reopen(path, frame=data.rename(columns=NAMES), renamed=NAMES)
        assert_is_the_same_study(state, saved)


@pytest.mark.parametrize(
    ("renamed", "reason"),
    [
        ({"Z": "Z at entri", "X": "Arm"}, "Did you mean 'Z at entry'"),
        ({"Z": "Y", "X": "Arm"}, "another variable too"),
        ({"Z": "Arm", "X": "Arm"}, "another variable too"),
        (["Z"], "must be a dict"),
    ],
)
def test_an_impossible_match_is_refused(reopen, path, data, saved, renamed, reason):
    content = path.read_bytes()
    with pytest.raises(SlemError, match=reason):
        reopen(path, frame=data.rename(columns=NAMES), renamed=renamed)
    assert path.read_bytes() == content


def test_a_notebook_asks_and_leaves_the_file_until_it_is_told(reopen, path, data, saved, kernel):
    content = path.read_bytes()
    state, panel = reopen(path, frame=data.rename(columns=NAMES))
    assert state.dag.nodes["Z"]["latent"] and "Not saved" in words(panel)
    panel.decline_button.click()
    assert panel.text.value == "" and panel.button.description == "Match columns"
    panel.button.click()
    for dropdown in panel.lists.values():
        dropdown.value = "Arm"
    panel.accept_button.click()
    assert "another variable too" in state.error and path.read_bytes() == content
    panel.lists["Z"].value = "Z at entry"
    panel.accept_button.click()
    assert_is_the_same_study(state, saved)
    assert "Saved in study.json" in words(panel) and panel.lists == {}
    kernel.restart()
    assert_is_the_same_study(reopen(path, frame=data.rename(columns=NAMES))[0], saved)


@pytest.mark.parametrize("now", ["gone", "dates"])
def test_a_confounder_that_is_lost_is_never_passed_over(reopen, path, data, saved, kernel, now):
    content = path.read_bytes()
    dates = pd.date_range("2020", periods=len(data))
    frame = data.drop(columns="Z") if now == "gone" else data.assign(Z=dates)
    state, panel = reopen(path, frame=frame)
    assert isinstance(state.refusal, slem.NotIdentifiedError)
    assert ("dates" in words(panel)) == (now == "dates")
    panel.accept_button.click()
    state.wait()
    assert isinstance(state.refusal, slem.NotIdentifiedError) and "Saved in" in words(panel)
    assert path.with_name("study-before.json").read_bytes() == content


def test_a_draft_can_be_matched_too_even_after_another_restart(reopen, data, kernel):
    state, _ = reopen(None)
    with state.by_mouse():
        state.change(dag=DAG, treatment="Z", outcome="Y")
    for _ in range(2):
        kernel.restart()
        state, panel = reopen(None, frame=data.rename(columns={"Z": "z"}))
        panel.accept_button.click()
    panel.accept_button.click()
    assert ("z", "Y") in state.edges and state.treatment == "z"


def test_a_type_or_level_that_no_longer_suits_is_named(reopen, path, data, saved, kernel):
    frame = data.assign(X=data["N"].map({0: "a", 1: "b", 2: "c"}))
    state, panel = reopen(path, frame=frame)
    assert (state.variables["X"].kind, state.control, state.among) == ("cat", None, saved.among)
    assert "type of X" in words(panel) and "values compared could not be restored" in words(panel)


def test_a_renamed_column_of_groups_has_a_way_out(reopen, path, data):
    frame = data.assign(Site=data.index % 30)
    reopen(path, DAG, frame, groups="Site")
    frame = frame.rename(columns={"Site": "Clinic"})
    with pytest.raises(SlemError, match="groups="):
        reopen(path, frame=frame)
    assert reopen(path, frame=frame, renamed={"Site": "Clinic"})[0].options["groups"] == "Clinic"
