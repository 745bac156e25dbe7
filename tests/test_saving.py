import json
import os

import numpy as np
import pandas as pd
import polars as pl
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from scipy import stats
from sklearn.linear_model import Ridge
from traitlets.config import Config

import slem
from slem import SlemError
from slem_widgets import Explorer
from slem_widgets.saving import drafts
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.panel import SavingPanel

DAG = "Z -> X; Z -> Y; X -> Y"


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 2)), columns=["Z", "W"])
    frame["X"] = np.where(frame["Z"] + rng.normal(size=150) > 0, "yes", "no")
    frame["N"] = rng.integers(3, size=150)
    return frame.assign(Y=frame["Z"] + (frame["X"] == "yes") + rng.normal(size=150))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.json"


@pytest.fixture
def reopen(data, monkeypatch):
    """Opens a state with its saving line, as Explorer does, without the other views."""
    monkeypatch.setattr(drafts, "_drafts", {})
    states = []

    def open_study(path, dag=None, frame=data, **arguments):
        autosave = Autosave(path, frame, dag, **{"baseline": True, **arguments})
        states.append(autosave.state)
        states[-1].wait()
        return states[-1], SavingPanel(autosave)

    yield open_study
    for state in states:
        state.close()


def words(panel):
    return panel._news.value


def test_everything_comes_back(data, path):
    first = Explorer(data, DAG, "X", "Y", path=path, learner_list=["LR", "poly"], k=3, seed=7)
    first.edges += [("N", "Y"), ("W", "Y")]
    first.state.add_variable("U <b>é", latent=True)
    first.state.move({"Z": (-410.25, 333.5)})
    first.var_types = {"N": "cat"}
    first.moderator, first.adjusted = "Z", {"Z", "W"}
    first.interventions = {"X": "yes", "Z": slem.Shift(0.5), "N": {0: 0.5, 2: 0.5}}
    first.interventions |= {"W": stats.norm(0, scale=0.5)}
    second = Explorer(data, path=path).wait()
    assert dict(second.dag.nodes(data=True)) == dict(first.dag.nodes(data=True))
    for trait in ("edges", "var_types", "treatment", "outcome", "moderator", "adjusted"):
        assert getattr(second, trait) == getattr(first, trait)
    pd.testing.assert_frame_equal(second.result, first.result)
    assert second.estimate.estimate == first.estimate.estimate
    assert json.loads(path.read_text("utf-8"))["version"] == 1 and path.stat().st_size < 2000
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
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: text.replace('["Z", "X"]', '["Y", "X"]'), "loop"),
        (lambda text: text.replace('["Z", "X"]', '["Z", ["X"]]'), "arrow"),
        (lambda text: text.replace('"position": [', '"position": [1, '), "position"),
        (lambda text: text.replace('"k": 5', '"k": "five"'), "option"),
        (lambda text: text.replace('"types"', '"my notes": 1, "types"'), "my notes"),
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
    panel.save_button.click()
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
    state, panel = reopen(path, frame=data.replace({"X": {"yes": "quit"}}))
    assert state.interventions == {"Z": 0.5} and "X can no longer be set" in words(panel)


def test_an_unsaved_drawing_is_offered_until_it_is_taken_or_discarded(reopen, path):
    drawn, panel = reopen(None, DAG)
    assert "not saved" in words(panel)
    drawn.add_arrow("W", "Y")
    assert "Unsaved edits" in words(panel)
    drawn.close()
    assert len(reopen(None, DAG)[1].autosave.offers) == 1
    state, panel = reopen(path, DAG)
    panel.accept_button.click()
    assert state.edges == reopen(path)[0].edges == drawn.edges
    assert not reopen(None, DAG)[1].autosave.offers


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


@pytest.fixture
def shell(data, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, user_ns={"people": data.rename(columns={"Y": "$a b"})})
    shell.run_line_magic("load_ext", "slem_widgets")
    yield shell
    shell.restore_sys_module_state()


def test_a_dag_cell_takes_a_polars_frame_whose_columns_settle_its_text(shell, data, monkeypatch):
    monkeypatch.setattr("slem_widgets.export.script.get_ipython", lambda: shell)
    columns = data[["X", "Y"]].rename(columns={"Y": "A B"}).assign(Y=data["Y"] ** 2)
    shell.user_ns["trial"] = pl.DataFrame(columns.to_dict("list"))
    explorer = shell.run_cell_magic("dag", "trial", "X -> A B -> Y")
    assert explorer.edges == [("A B", "Y"), ("X", "A B")]
    assert "learner.fit(trial)" in explorer.to_code()
    explorer.close()


def test_a_dag_cell_with_a_frame_opens_the_explorer(shell):
    line = 'people treatment=X outcome="$a b" name=explorer'
    explorer = shell.run_cell_magic("dag", line, 'X -> "$a b"')
    assert shell.user_ns["explorer"] is explorer and isinstance(explorer, Explorer)
    assert (explorer.edges, explorer.outcome) == ([("X", "$a b")], "$a b")
    explorer.close()


def test_a_dag_cell_without_data_can_be_edited_and_saved(shell, path):
    sketch = shell.run_cell_magic("dag", f'path="{path}"', "mood ~ sleep + stress")
    sketch.state.add_arrow("stress", "sleep")
    with pytest.raises(slem.CycleError):
        sketch.state.add_arrow("mood", "stress")
    again = shell.run_cell_magic("dag", f'path="{path}"', "mood ~ sleep + stress")
    assert set(again.dag.edges) == {("sleep", "mood"), ("stress", "mood"), ("stress", "sleep")}
    assert again.state.error == "" and again.state.data is None
    assert again.editor._controller.columns == ["mood", "sleep", "stress"]
    sketch.close()
    again.close()


@pytest.mark.parametrize(
    ("line", "cell", "message"),
    [
        ("peple", "X -> Z", "Did you mean 'people'"),
        ("people treatmnt=X", "X -> Z", "Did you mean 'treatment'"),
        ("people name=people", "X -> Z", "cannot name"),
        ('people outcome="Z', "X -> Z", "not closed"),
        ("", "A ~ B\nF =~ A", "[Ll]ine 2"),
    ],
)
def test_a_bad_dag_cell_is_refused_in_one_line(shell, line, cell, message):
    with pytest.raises(UsageError, match=message):
        shell.run_cell_magic("dag", line, cell)
