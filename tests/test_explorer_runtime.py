"""Users' observers, and running with and without threads."""

import threading

import numpy as np
import pandas as pd
import pytest

import slem
from slem_widgets import Explorer, ExplorerState, StatusLine
from slem_widgets.state.snapshot import PREVIEW_ROWS
from tests.test_explorer_state import EDGES, chain
from tests.test_explorer_views import text

either_way = pytest.mark.parametrize("threads", ["1", "0"], ids=["threads", "no threads"])


@pytest.fixture
def opened(monkeypatch):
    made = []

    def open_it(kind, threads, data, *arguments):
        monkeypatch.setenv("SLEM_THREADS", threads)
        made.append(kind(data, *(arguments or (EDGES, "X", "Y")), baseline=True))
        made[-1].wait()
        return made[-1]

    yield open_it
    for each in made:
        each.close()


def fail(change):
    raise RuntimeError(f"no {change.name}, please")


@either_way
@pytest.mark.parametrize("names", [["learner", "error"], ["edges", "failure"], "all"])
def test_an_observer_that_raises_stops_no_work(opened, threads, names):
    state = opened(ExplorerState, threads, chain())
    line, estimates = StatusLine(state), []
    state.observe(lambda change: estimates.append(change.new), "estimate")
    state.observe(fail) if names == "all" else state.observe(fail, names)
    for arrow in [("X", "Y"), ("C", "M")]:
        with state.by_mouse():
            state.add_arrow(*arrow)
        state.wait()
        assert state.learner.dag.has_edge(*arrow) and estimates[-1] is state.estimate is not None
        assert "Ready" in text(line.text) and "One of your observers raised" in text(line.text)


@either_way
def test_an_observers_error_reaches_the_code_that_made_the_change(opened, threads):
    state = opened(ExplorerState, threads, chain())
    learners = []
    state.observe(fail, "edges")
    state.observe(lambda change: learners.append(change.new), "learner")
    with pytest.raises(RuntimeError, match="no edges"):
        state.add_arrow("X", "Y")
    state.wait()
    assert learners == [state.learner] and state.estimate is not None


@either_way
@pytest.mark.parametrize("name", ["edges", "dag", "status", "estimate"])
def test_an_observer_of_a_gesture_reads_the_new_learner(opened, threads, name):
    explorer = opened(Explorer, threads, chain())
    seen = []
    explorer.observe(lambda _: seen.append(sorted(explorer.learner.dag.edges)), name)
    with explorer.state.by_mouse():
        explorer.state.add_arrow("X", "Y")
    explorer.wait()
    assert seen and seen == [sorted([*EDGES, ("X", "Y")])] * len(seen)


@either_way
def test_an_observer_of_a_drag_reads_the_result_for_every_row(opened, threads):
    state = opened(ExplorerState, threads, chain(2 * PREVIEW_ROWS))
    seen = []
    state.observe(lambda _: seen.append(state.result["X"].tolist()), "interventions")
    with state.by_mouse():
        state.intervene("X", 1.0)
    assert seen == [[1.0] * 2 * PREVIEW_ROWS]


@either_way
def test_an_observer_of_a_fit_can_make_another_edit_and_read_its_numbers(opened, threads):
    state = opened(ExplorerState, threads, chain())
    seen = []

    def draw_another(_):
        if ("C", "M") not in state.edges:
            with state.by_mouse():
                state.add_arrow("C", "M")
            seen.append(state.learner.dag.has_edge("C", "M"))

    state.observe(draw_another, "learner")
    with state.by_mouse():
        state.add_arrow("X", "Y")
    state.wait()
    assert seen == [True] and state.error == ""


def play(explorer):
    """Gestures as the widgets send them, and all that is then on screen."""
    explorer.editor._controller._handle_custom_msg(
        {"action": "add_arrow", "arguments": ["X", "Y"]}, []
    )
    explorer.question.lists["moderator"].value = "C"
    for position in (0.5, 1.0, 1.5):
        explorer.sliders.controls["X"].slider.value = position
    explorer.tabs.tab.selected_index = list(explorer.tabs.views).index("Mediation")
    explorer.wait()
    plots = explorer.effect_plot, explorer.moderation_plot, explorer.distribution_plot
    return {
        "words": [text(explorer.headline.text), text(explorer.sliders.readout), explorer.status],
        "layers": [{name: layer.y for name, layer in plot.chart.layers.items()} for plot in plots],
        "mediation": explorer.tabs.views["Mediation"].table.drop(columns="note").to_numpy(),
        "result": explorer.result["Y"].to_numpy(),
    }


def test_the_screen_is_the_same_with_no_threads(opened, monkeypatch):
    data = chain(PREVIEW_ROWS + 100)
    with_threads = play(opened(Explorer, "1", data))
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("A thread was started."))
    explorer = opened(Explorer, "0", data)
    np.testing.assert_equal(play(explorer), with_threads)
    assert "band" in with_threads["layers"][1] and explorer.interventions == {"X": 1.5}
    assert ("X", "Y") in explorer.edges and explorer.state.error == ""


def test_with_no_threads_a_gesture_is_answered_without_anyone_waiting(opened):
    data = chain().assign(Rare=lambda frame: frame.C.where(frame.index < 150))
    data["Y"] = data.Y.where(data.index >= 150)
    state = opened(ExplorerState, "0", data)
    with state.by_mouse():
        state.add_arrow("X", "Y")
    assert state.estimate.estimate == state.snapshot.learner.effect("X", "Y").estimate
    edges = state.edges
    with state.by_mouse():
        state.add_arrow("Rare", "Y")
    assert (state.edges, state.stale) == (edges, False) and "'Y'" in state.error


def test_with_no_threads_a_scenario_repeats_its_study(opened):
    tables = []
    for threads in "10":
        explorer = opened(Explorer, threads, slem.scenarios.confounding(), None)
        explorer.scenario.repeat(2)
        tables.append(explorer.wait().scenario.repeats.table)
    assert len(tables[0]) == 3
    pd.testing.assert_frame_equal(*tables)


def test_with_no_threads_interrupted_work_is_taken_up_again(opened, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    state = opened(ExplorerState, "0", chain())
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(slem.DAGLearner, "effect", interrupt)
        state.treatment = "M"
    state.wait()
    assert state.estimate.estimate == pytest.approx(2, abs=0.2)
