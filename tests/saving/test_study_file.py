import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

import slem
from slem import SlemError
from slem_widgets import Explorer
from slem_widgets.saving import files
from tests.saving.conftest import DAG, words


def test_everything_comes_back(data, path):
    first = Explorer(data, DAG, "X", "Y", path=path, learner_list=["LR", "poly"], k=3, seed=7)
    first.edges += [("N", "Y"), ("W", "Y")]
    first.state.add_variable("U <b>é", latent=True)
    first.state.move({"Z": (-410.25, 333.5)})
    first.var_types = {"N": "cat"}
    first.state.change(units={"Y": "kg"}, control="yes", treated="no", among={"Z": (-1, 2), "N": 1})
    first.moderator, first.adjusted = "Z", {"Z", "W"}
    first.interventions = {"X": "yes", "Z": slem.Shift(0.5), "N": {0: 0.5, 2: 0.5}}
    first.interventions |= {"W": stats.norm(0, scale=0.5)}
    second = Explorer(data, path=path).wait()
    assert dict(second.dag.nodes(data=True)) == dict(first.dag.nodes(data=True))
    for trait in ("edges", "var_types", "units", "asked", "moderator", "adjusted"):
        assert getattr(second.state, trait) == getattr(first.state, trait)
    pd.testing.assert_frame_equal(second.result, first.result)
    assert second.estimate.estimate == first.estimate.estimate
    assert json.loads(path.read_text("utf-8"))["version"] == 2 and path.stat().st_size < 2000
    assert os.listdir(path.parent) == ["study.json"]
    first.close()
    second.close()


def test_rerunning_the_cell_keeps_edits_but_obeys_a_changed_argument(reopen, path):
    state, _ = reopen(path, DAG, treatment="X", outcome="Y")
    state.edges = [("W", "Y"), ("X", "Y"), ("Z", "Y")]
    state.treatment = "Z"
    again, panel = reopen(path, DAG, treatment="X", outcome="Y")
    assert (again.edges, again.treatment, panel.autosave.offers) == (state.edges, "Z", [])
    edited, _ = reopen(path, DAG, treatment="W", outcome="Y", seed=3)
    assert (edited.edges, edited.treatment, edited.options["seed"]) == (state.edges, "W", 3)


def test_a_file_and_a_different_dag_both_survive(reopen, path):
    drawn, _ = reopen(path, DAG)
    drawn.add_arrow("W", "Y")
    content = path.read_bytes()
    state, panel = reopen(path, "N -> Y")
    assert state.edges == drawn.edges and path.read_bytes() == content
    panel.accept_button.click()
    assert state.edges == reopen(path)[0].edges == [("N", "Y")]
    assert reopen(path.with_name("study-before.json"))[0].edges == drawn.edges


@pytest.mark.parametrize("older_file", [False, True])
@pytest.mark.parametrize("first", [False, True])
def test_a_cell_that_changes_only_what_is_selected_is_noticed(reopen, path, first, older_file):
    def cell(mark):
        dag = slem.as_dag("X -> Y -> W")
        dag.nodes["W"]["selected"] = mark
        return dag

    reopen(path, cell(first))[0].add_arrow("Z", "Y")
    saved = json.loads(path.read_text())
    assert saved["cell"]["dag"] == "e9d61297b1a759ba"  # as release 0.1.0 wrote it for both cells
    if older_file:
        del saved["cell"]["selected"]
    for mark in (False, True):
        path.write_text(json.dumps(saved))
        assert len(reopen(path, cell(mark))[1].autosave.offers) == (mark != first)


def test_a_declined_dag_is_not_offered_again(reopen, path):
    reopen(path, DAG)
    reopen(path, "N -> Y")[1].decline_button.click()
    state, panel = reopen(path, "N -> Y")
    assert len(state.edges) == 3 and not panel.autosave.offers


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: '{"cells": []}', "not a study file"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer"),
        (lambda text: text.replace('["Z", "X"]', '["Y", "X"]'), "loop"),
        (lambda text: text.replace('["Z", "X"]', '["Z", ["X"]]'), "arrow"),
        (lambda text: text.replace('"position": [', '"position": [1, '), "position"),
        (lambda text: text.replace('"k": 5', '"k": "five"'), "option"),
        (lambda text: text.replace('"types"', '"my notes": 1, "types"'), "my notes"),
        (lambda text: text.replace('"level": null', '"level": [1]'), "level"),
        (lambda text: text.replace('"scale": "difference"', '"scale": "odds"'), "scale"),
        (lambda text: text.replace('"units": {}', '"units": {"Z": 1}'), "unit"),
        (lambda text: text.replace('"scenario": {}', '"scenario": {"rows": 9}'), "title"),
        (lambda text: text.replace('"position"', '"label": 1, "position"'), "malformed"),
        (lambda text: text.replace('"Z"', '"Zed"'), "which the data lack"),
    ],
)
def test_an_unfit_file_is_reported_and_left_alone(reopen, path, spoil, reason):
    reopen(path, DAG)
    path.write_text(spoiled := spoil(path.read_text()))
    with pytest.raises(SlemError, match=reason):
        reopen(path, DAG)
    assert path.read_text() == spoiled


def test_the_second_of_two_editors_does_not_overwrite_the_first(reopen, path):
    one, _ = reopen(path, DAG)
    other, panel = reopen(path, DAG)
    one.add_arrow("W", "Y")
    content = path.read_bytes()
    other.add_arrow("N", "Y")
    assert path.read_bytes() == content and "changed meanwhile" in words(panel)
    panel.button.click()
    other.add_arrow("N", "X")
    assert reopen(path.with_name("study-2.json"))[0].edges == other.edges
    assert path.read_bytes() == content and "Saved in study-2.json" in words(panel)


def test_a_failed_write_leaves_the_old_file_and_is_made_good(reopen, path, monkeypatch):
    state, panel = reopen(path, DAG)
    content = path.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        state.add_arrow("W", "Y")
    assert path.read_bytes() == content and os.listdir(path.parent) == ["study.json"]
    assert "No space left" in words(panel)
    state.treatment = "X"
    assert "Saved in" in words(panel) and reopen(path)[0].edges == state.edges


def test_a_dragged_slider_is_saved_when_it_rests(reopen, path):
    state, _ = reopen(path, DAG)
    with state.by_mouse():
        state.intervene("Z", 0.25)
        assert json.loads(path.read_text())["interventions"] == {}
    state.wait()
    assert json.loads(path.read_text())["interventions"] == {"Z": {"set": 0.25}}


def test_python_objects_are_named_as_not_saved(reopen, path):
    state, panel = reopen(path, "Z -> Y", baseline=False, learner_list=[Ridge()])
    state.interventions = {"Z": lambda row: 0.5}
    assert "learner_list, the intervention on Z" in words(panel)


@pytest.mark.parametrize("value", ["yes", {"yes": 0.5, "no": 0.5}])
def test_a_level_that_left_the_data_is_switched_off(reopen, path, data, value):
    reopen(path, DAG)[0].interventions = {"X": value, "Z": 0.5}
    with pytest.warns(UserWarning, match="X can no longer be set"):
        state, panel = reopen(path, frame=data.replace({"X": {"yes": "quit"}}))
    assert state.interventions == {"Z": 0.5} and "X can no longer be set" in words(panel)


def test_saving_under_a_name_never_replaces_a_file_unasked(reopen, path):
    path.write_text("my thesis")
    state, panel = reopen(None, DAG)
    with pytest.raises(SlemError, match="study-2.json"):
        panel.autosave.save_as(path)
    assert path.read_text() == "my thesis"
    panel.autosave.save_as(path, overwrite=True)
    assert reopen(path)[0].edges == state.edges


@pytest.mark.parametrize("name", ["", "missing/study.json"])
def test_an_impossible_path_is_refused(reopen, tmp_path, name):
    with pytest.raises(SlemError, match="folder"):
        reopen(tmp_path / name, DAG)


def test_a_level_a_scale_and_labels_come_back(reopen, path):
    dag = 'dag { Z [label="Age <b>"]; Z -> X; X -> N }'
    question = {"treatment": "X", "outcome": "N", "var_types": {"N": "cat"}}
    state, _ = reopen(path, dag, **question)
    state.change(level=np.int64(1), scale="ratio", among="treated")
    again, _ = reopen(path)
    assert again.asked == state.asked and again.dag.nodes["Z"]["label"] == "Age <b>"
    assert again.estimate.estimate == state.estimate.estimate


def test_a_level_unit_or_label_that_is_changed_in_the_cell_wins(reopen, path):
    def run(label, **arguments):
        dag = f'dag {{ Z [label="{label}"]; Z -> X; X -> Y }}'
        return reopen(path, dag, treatment="X", outcome="Y", **arguments)[0]

    run("Age", control="no", units={"Y": "kg"}).change(among="treated", units={"Y": "lb"})
    same = run("Age", control="no", units={"Y": "kg"})
    assert (same.among, same.units) == ("treated", {"Y": "lb"})
    edited = run("Years", control="yes", units={"Y": "g"})
    assert (edited.control, edited.among, edited.units) == ("yes", "treated", {"Y": "g"})
    assert edited.dag.nodes["Z"]["label"] == "Years"
    with pytest.raises(SlemError, match="no level 'maybe'"):
        run("Years", control="maybe")


def test_an_adjustment_that_is_marked_anew_in_the_cell_wins(reopen, path):
    def run(marks):
        return reopen(path, f"dag {{ X [exposure]; Y [outcome]; {marks} W -> Y; {DAG} }}")[0]

    run("").adjusted = {"W"}
    assert run("").adjusted == {"W"}
    assert run("Z [adjusted];").adjusted == {"Z"}
    assert run("").adjusted is None


@pytest.mark.parametrize("runs", [1, 2])
def test_a_mark_that_is_not_used_is_named(reopen, path, runs):
    for _ in range(runs):
        panel = reopen(path, f"dag {{ X [exposure]; Z [exposure]; {DAG} }}")[1]
    assert "[exposure] on Z is not used" in words(panel)


def test_a_scenario_comes_back_with_its_size_seed_and_world(path):
    def run(scenario):
        explorer = Explorer(scenario, path=path, baseline=True)
        opened.append(explorer)
        return explorer

    opened, told = [], slem.scenarios.confounding()
    first = run(told)
    name = next(iter(first.scenario.parameters))
    first.scenario.rows, first.scenario.seed, first.scenario.parameters = 120, 4, {name: 0.25}
    again = run(told)
    pd.testing.assert_frame_equal(again.state.data, first.state.data)
    assert again.scenario.parameters == first.scenario.parameters
    assert json.loads(again.to_text("study"))["scenario"]["seed"] == 4
    larger = run(replace(told, rows=200)).scenario
    assert (larger.rows, larger.seed, larger.parameters[name]) == (200, 4, 0.25)
    other = run(replace(told, title="Another story")).scenario
    assert (other.rows, other.seed) == (told.rows, 0)
    for explorer in opened:
        explorer.close()


def test_two_writers_never_overwrite_each_other_and_leave_no_lock_beside_the_file(path):
    def add(count):
        while count:
            before = path.read_bytes()
            with suppress(files.ChangedMeanwhileError):
                files.write_atomically(path, before + b"x", replacing=before)
                count -= 1

    path.write_bytes(b"")
    with ThreadPoolExecutor() as writers:
        list(writers.map(add, [60, 60]))
    assert len(path.read_bytes()) == 120 and os.listdir(path.parent) == ["study.json"]


def test_a_study_is_saved_even_with_no_folder_for_the_lock(reopen, path, monkeypatch):
    monkeypatch.setattr(files, "user_state_path", lambda *_, **__: path / "below a file")
    path.touch()
    state, panel = reopen(path.with_name("other.json"), DAG)
    assert "Saved in other.json" in words(panel)
    assert reopen(path.with_name("other.json"))[0].edges == state.edges
