"""A stated moderator survives edits, the study file, a renamed column and the script."""

import pytest

from slem import SlemError
from slem.graph.stated_moderators import stated_moderators
from slem_widgets.export.script import drawing_script
from tests.saving.conftest import DAG

STATED = [("X", "Y", "W")]


def test_it_is_one_step_of_the_history_and_reaches_the_learner(reopen, path):
    state, _ = reopen(path, f"{DAG}; W -> Y", treatment="X", outcome="Y")
    state.moderate("X", "Y", "W")
    assert stated_moderators(state.learner.dag) == STATED and state.moderator == "W"
    state.undo()
    assert stated_moderators(state.learner.dag) == []
    state.redo()
    state.edges = [*state.edges, ("W", "X")]
    assert stated_moderators(state.dag) == STATED
    with pytest.raises(SlemError, match="cannot moderate"):
        state.moderate("X", "Y", "X")
    script = {}
    exec(drawing_script(state.dag), script)
    assert stated_moderators(script["dag"]) == STATED
    state.reverse_arrow("X", "Y")
    assert stated_moderators(state.dag) == []


def test_the_file_keeps_it_though_a_column_is_renamed(reopen, path, data):
    reopen(path, f"{DAG}; W")[0].moderate("X", "Y", "W")
    names = {"X": "Arm", "W": "Age"}
    state, _ = reopen(path, frame=data.rename(columns=names), renamed=names)
    assert stated_moderators(state.dag) == [("Arm", "Y", "Age")]


def test_a_cell_that_comes_to_state_one_or_ceases_to_is_followed(reopen, path):
    plain = f"{DAG}; W -> Y"
    reopen(path, plain)[0].moderate("X", "Y", "Z")
    state, _ = reopen(path, f"{plain}; X -> Y [moderator=W]")
    assert stated_moderators(state.dag) == [*STATED, ("X", "Y", "Z")]
    assert stated_moderators(reopen(path, plain)[0].dag) == [("X", "Y", "Z")]
