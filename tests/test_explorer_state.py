import threading
from contextlib import nullcontext

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import traitlets
from sklearn.linear_model import LinearRegression

import slem
from slem_widgets import ExplorerState
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.history import UNDO_STEPS
from slem_widgets.state.snapshot import PREVIEW_ROWS

EDGES = [("C", "X"), ("C", "Y"), ("M", "Y"), ("X", "M")]


def chain(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    c = rng.normal(size=rows)
    x = c + rng.normal(size=rows)
    m = 3 * x + rng.normal(size=rows)
    y = 2 * m + 4 * c + rng.normal(size=rows)
    return pd.DataFrame({"C": c, "X": x, "M": m, "Y": y, "G": rng.choice(["a", "b", "c"], rows)})


def described(state):
    return {**state.document.values(), "dag": (dict(state.dag.nodes), state.edges)}


@pytest.fixture
def state():
    state = ExplorerState(chain(), EDGES, "X", "Y", baseline=True)
    state.wait()
    yield state
    state.close()


@pytest.fixture
def gate(monkeypatch):
    """Refits stand still, at a point where they can be cancelled, until the gate is set."""
    opened, with_dag = threading.Event(), slem.DAGLearner.with_dag

    def held(*arguments, **options):
        while not opened.wait(0.005):
            slem.progress.checkpoint()
        return with_dag(*arguments, **options)

    monkeypatch.setattr(slem.DAGLearner, "with_dag", held)
    yield opened
    opened.set()


def test_a_change_from_python_has_finished_when_it_returns(state):
    state.edges = [edge for edge in EDGES if edge != ("C", "Y")]
    assert not state.stale
    assert state.estimate.estimate > 7  # 6, and the confounding that is now ignored
    state.edges += [("C", "Y")]
    assert state.estimate.estimate == pytest.approx(6, abs=0.5)
    state.interventions = {"X": 1.0}
    fresh = slem.DAGLearner(EDGES, baseline=True).fit(chain())
    pd.testing.assert_frame_equal(state.result, fresh.infer(chain(), {"X": 1.0}))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("edges", [*EDGES, ("Y", "X")], "loop"),
        ("edges", [("X", "Yy")], "Did you mean 'Y'"),
        ("edges", 3, "cannot be made"),
        ("treatment", "Y", "both treatment and outcome"),
        ("outcome", "Mm", "Did you mean 'M'"),
        ("outcome", ["M"], "not a variable"),
        ("moderator", "X", "both treatment and moderator"),
        ("interventions", {"X": "high"}, "continuous"),
        ("interventions", {"X": float("nan")}, "'X'"),
        ("interventions", {"Z": 1}, "not a variable"),
        ("interventions", [("X", 1)], "must be a dict"),
        ("var_types", {"X": "bin"}, "'X'"),
        ("var_types", {"X": "number"}, "no type"),
        ("adjusted", ["X"], "part of the question"),
    ],
)
def test_a_bad_change_raises_and_changes_nothing(state, name, value, message):
    before, learner, heard = described(state), state.learner, []
    state.observe(heard.append)
    with pytest.raises(slem.SlemError, match=message):
        setattr(state, name, value)
    assert (described(state), heard, state.can_undo) == (before, [], False)
    assert state.learner is learner


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": [1, 2]}, "DataFrame"),
        ({"data": slem.DAGLearner(EDGES)}, "not fitted"),
        ({"dag": [("X", "Yy")]}, "Did you mean 'Y'"),
        ({"treatment": "Xx"}, "Did you mean 'X'"),
        ({"sead": 1}, "Did you mean 'seed'"),
        ({"k": 1}, "k"),
        ({"learner_list": ["forest?"]}, "forest"),
        ({"groups": "school"}, "school"),
        ({"var_types": {"Q": "cont"}}, "'Q'"),
        ({"data": chain(2)}, "rows"),
    ],
)
def test_a_bad_argument_raises_at_once(arguments, message):
    with pytest.raises(slem.SlemError, match=message):
        ExplorerState(**{"data": chain(), "dag": EDGES, **arguments})


def test_opening_does_not_wait_for_the_fit_but_reading_the_learner_does(gate):
    state = ExplorerState(chain(), EDGES, baseline=True)
    assert (state.edges, state.stale, state.snapshot) == (EDGES, True, None)
    threading.Timer(0.05, gate.set).start()
    assert sorted(state.learner.dag.edges) == EDGES
    assert len(state.result) == 300


def test_the_latest_gesture_wins_and_earlier_ones_are_never_shown(state, gate):
    shown = []
    state.observe(lambda change: shown.append(sorted(change.new.dag.edges)), "learner")
    with state.by_mouse():
        state.remove_arrow("C", "Y")
        state.add_arrow("X", "Y")
        state.intervene("X", 2.0)
    assert state.stale and state.estimate is None and ("X", "Y") in state.edges
    gate.set()
    state.wait()
    assert shown == [state.edges]
    assert state.reading.interventions == {"X": 2.0}


def test_a_refused_gesture_is_shown_until_the_next_good_one(state):
    with state.by_mouse():
        state.add_arrow("Y", "X")
    assert "loop" in state.error and state.edges == EDGES
    with state.by_mouse():
        state.intervene("X", 0.0)
    assert state.error == ""


def test_a_drawing_that_cannot_be_fitted_gives_way_to_the_last_good_one():
    data = chain().assign(Rare=lambda frame: frame.C.where(frame.index < 150))
    data["Y"] = data.Y.where(data.index >= 150)
    state = ExplorerState(data, EDGES, "X", "Y", baseline=True)
    state.wait()
    before = state.estimate.estimate
    with state.by_mouse():
        state.add_arrow("Rare", "Y")
    state.wait()
    assert "'Y'" in state.error
    assert (state.edges, state.stale, state.can_undo) == (EDGES, False, False)
    assert state.estimate.estimate == before


def test_an_interrupted_fit_changes_nothing(state, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(slem.DAGLearner, "with_dag", interrupt)
        state.add_arrow("X", "Y")
    assert (state.edges, state.stale) == (EDGES, False)
    with state.by_mouse():
        state.add_arrow("X", "Y")
    assert state.learner.dag.has_edge("X", "Y")


def test_undo_revives_what_an_edit_dropped_and_refits_nothing():
    class Counted(LinearRegression):
        fits = []

        def fit(self, X, y):
            self.fits.append(len(y))
            return super().fit(X, y)

    state = ExplorerState(chain(), EDGES, "X", "Y", learner_list=[Counted()])
    state.change(interventions={"X": 1.0}, treatment=None)
    before, result = described(state), state.result
    state.remove_variable("X")
    assert state.interventions == {}
    fits = len(Counted.fits)
    state.undo()
    assert described(state) == before and len(Counted.fits) == fits > 0
    pd.testing.assert_frame_equal(state.result, result)
    state.redo()
    assert "X" not in state.dag and not state.can_redo


def test_moving_is_undoable_and_history_is_bounded(state):
    learner = state.learner
    for step in range(UNDO_STEPS + 20):
        state.move({"X": (900 + step, 900)})
    undone = 0
    while state.can_undo:
        state.undo()
        undone += 1
    assert undone == UNDO_STEPS and state.learner is learner


def test_traits_link_both_ways(state):
    class Twin(traitlets.HasTraits):
        edges = traitlets.List()
        interventions = traitlets.Dict()

    twin = Twin()
    traitlets.link((state, "edges"), (twin, "edges"))
    traitlets.link((state, "interventions"), (twin, "interventions"))
    twin.edges = [("X", "Y"), ("C", "Y")]
    assert state.edges == [("C", "Y"), ("X", "Y")]
    state.intervene("C", 1.0)
    assert twin.interventions == {"C": 1.0}
    with pytest.raises(traitlets.TraitError):
        state.learner = None


def test_large_data_preview_on_a_sample_and_end_on_every_row():
    data = chain(3 * PREVIEW_ROWS)
    state = ExplorerState(data, EDGES, baseline=True)
    state.wait()
    with state.by_mouse():
        state.intervene("X", 1.0)
        assert len(state.reading.rows) == PREVIEW_ROWS and "Preview" in state.status
    pd.testing.assert_frame_equal(state.result, state.learner.infer(data, {"X": 1.0}))
    assert not state.reading.preview and state.status == "Ready"


def test_a_running_band_blocks_no_drag_and_is_dropped_by_an_edit(state):
    started, published = threading.Event(), []

    def endless():
        while True:
            started.set()
            slem.progress.checkpoint()

    state.compute("idle", endless, published.append, Priority.IDLE)
    started.wait()
    with state.by_mouse():
        state.intervene("X", 0.0)
    assert state.reading.interventions == {"X": 0.0}
    state.add_arrow("X", "Y")
    state.wait()
    assert published == [] and state.error == ""


def test_an_unmeasured_confounder_leaves_no_number(state):
    state.add_variable("U", latent=True)
    state.edges += [("U", "X"), ("U", "M")]
    state.interventions = {"X": 1.0}
    assert state.estimate is None and isinstance(state.refusal, slem.NotIdentifiedError)
    assert state.reading.changes["Y"] is None and state.result["Y"].isna().all()


def test_a_fitted_learner_is_used_as_it_is_and_groups_reach_the_fit():
    data = chain().assign(school=np.arange(300) // 10)
    learner = slem.DAGLearner(EDGES, baseline=True).fit(data, groups="school")
    given = ExplorerState(learner, treatment="X", outcome="Y")
    made = ExplorerState(data, EDGES, "X", "Y", baseline=True, groups="school")
    for state in (given, made):
        state.wait()
        assert state.estimate.se == learner.effect("X", "Y").se


def test_the_callers_graph_and_data_are_not_changed():
    data, dag = chain(), nx.DiGraph(EDGES)
    state = ExplorerState(data, dag, baseline=True)
    state.add_arrow("G", "Y")
    state.interventions = {"X": 1.0}
    assert nx.utils.graphs_equal(dag, nx.DiGraph(EDGES))
    pd.testing.assert_frame_equal(data, chain())


def test_dagitty_text_brings_its_question():
    text = "dag { X [exposure] Y [outcome] C [adjusted] C -> X -> Y C -> Y }"
    state = ExplorerState(chain(), text, baseline=True)
    assert (state.treatment, state.outcome, state.adjusted) == ("X", "Y", {"C"})


def test_new_data_keep_the_drawing_question_and_interventions(state):
    state.interventions = {"X": 1.0}
    before = described(state)
    with state.by_mouse():
        state.replace_data(chain(120, seed=1))
    assert len(state.result) == 120 and described(state) == before
    with pytest.raises(slem.SlemError, match="'M'"):
        state.replace_data(chain().drop(columns="M"))
    assert len(state.data) == 120


def test_a_change_compares_the_same_rows_when_the_treatment_is_sometimes_missing():
    data = slem.datasets.linear(300).data
    data = data.assign(X=data.X.mask(data.Z > 0.5))
    state = ExplorerState(data, [("X", "Y"), ("Z", "Y")], baseline=True)
    state.interventions = {"X": 1}
    effect = state.learner.get_0_1_ATE(data)["X->Y"]
    assert state.reading.changes["Y"] == pytest.approx(effect * (1 - data.X.mean()))
    state.close()


@pytest.mark.parametrize("mouse", [False, True])
def test_marking_a_variable_as_selected_is_a_new_model(mouse):
    data = chain().rename(columns={"M": "Y", "Y": "S"})
    state = ExplorerState(data, "X -> Y -> S", "X", "Y", baseline=True)
    state.wait()
    before, dag = state.estimate, nx.DiGraph(state.dag)
    dag.nodes["S"]["selected"] = True
    with pytest.raises(slem.NotIdentifiedError) as fresh:
        slem.DAGLearner(dag, baseline=True).fit(data).effect("X", "Y")
    with state.by_mouse() if mouse else nullcontext():
        state.change(dag=dag)
    state.wait()
    assert state.estimate is None and str(state.refusal) == str(fresh.value)
    state.undo()
    assert state.estimate.estimate == before.estimate
    state.close()


def test_every_mark_but_a_position_makes_a_new_model(state):
    def with_marks(**marks):
        dag = nx.DiGraph(state.dag)
        dag.nodes["C"].update(marks)
        return state.document.changed(dag=dag)

    assert with_marks(pos=(900, 900), latent=False, selected=None).same_model(state.document)
    for mark in ("latent", "selected", "yet_to_be_invented"):
        assert not with_marks(**{mark: True}).same_model(state.document)
