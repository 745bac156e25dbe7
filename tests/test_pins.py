"""Pinned drawings and suggested changes in the explorer, without a browser."""

import json

import pytest

import slem
from slem.graph.changes import Change
from slem_widgets import Explorer
from slem_widgets.present.markup import as_html
from slem_widgets.present.rivals import Changes, pins_table
from slem_widgets.state.rivals import pin, try_change
from tests.engine.test_rivals import RIVALS, confounded


@pytest.fixture
def explorer():
    opened = []

    def make(data=None, dag=RIVALS["right"], **options):
        data = confounded(200) if data is None else data
        opened.append(Explorer(data, dag, "X", "Y", baseline=True, **options))
        return opened[-1]

    yield make
    for each in opened:
        each.close()


def cells(ex):
    table = pins_table(ex.state.analysis())
    return [[as_html(part) for part in row.cells] for row in table.rows]


def test_pins_outlast_undo_a_restart_and_a_renamed_column(explorer, tmp_path):
    path = tmp_path / "study.json"
    ex = explorer(path=path)
    assert "pins" not in json.loads(path.read_text())
    ex.state.reverse_arrow("Z", "X")
    pin(ex.state)
    ex.state.undo()
    ex.close()

    again = explorer(
        confounded(200).rename(columns={"Z": "W"}), None, path=path, renamed={"Z": "W"}
    )
    assert list(again.pins) == ["Pin 1"]
    assert ("X", "W") in again.pins["Pin 1"].edges and ("W", "X") in again.edges
    assert cells(again)[1][1] == "Has X → W. Lacks W → X."


@pytest.mark.parametrize("pins", [[], {"a": 1}, {"a": {"variables": {}, "arrows": [["X", "Y"]]}}])
def test_a_damaged_pin_is_refused_and_left_as_it_is(explorer, tmp_path, pins):
    path = tmp_path / "study.json"
    explorer(path=path).close()
    path.write_text(damaged := json.dumps(json.loads(path.read_text()) | {"pins": pins}))
    with pytest.raises(slem.SlemError, match="damaged"):
        explorer(path=path)
    assert path.read_text() == damaged


def test_a_pin_that_cannot_answer_keeps_its_row_and_names_stay_text(explorer):
    ex = explorer()
    ex.pins = {"<b>no Y": "Z -> X", "gone": "X -> Y <- Q", "U": RIVALS["hidden"]}
    _, no_outcome, no_column, hidden = cells(ex)
    assert no_outcome[0] == "&lt;b&gt;no Y" and "not a variable" in no_outcome[2]
    assert "not a column" in no_column[2] and "not identified" in hidden[2]
    with pytest.raises(slem.SlemError, match="pins must be"):
        ex.pins = ["X -> Y"]


def test_the_suggestions_and_pins_follow_the_instrument(explorer):
    ex = explorer(dag=RIVALS["hidden"], instrument="I")
    ex.pins = {"plain": RIVALS["right"]}
    ex.tabs.select("Assumptions")
    ex.wait()
    tab = ex.tabs.views["Assumptions"]
    assert "Valid instrument" in tab.adjustment.verdict.value and tab.adjustment.ticks["Z"].value
    number = ex.estimate.display.number(ex.estimate.estimate)
    assert all(number in row[2] for row in cells(ex))

    assert [row.change for row in Changes.of(ex.state.analysis()).rows] == list(ex.state.doubts)
    try_change(ex.state, ex.state.doubts.index(Change("add", "I", "Y")) + 1)
    ex.wait()
    assert "I is no instrument" in tab.adjustment.verdict.value and ex.state.doubts == ()
