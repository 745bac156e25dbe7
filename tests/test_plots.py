import threading
from xml.etree import ElementTree

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances as live_widgets

import slem
import slem.datasets
from slem_widgets import (
    DistributionPlot,
    EffectPlot,
    Explorer,
    ExplorerState,
    MediationPanel,
    ModerationPlot,
    OverlapPlot,
)
from slem_widgets.present.charts.chart import Axis
from slem_widgets.present.charts.svg import chart_svg
from slem_widgets.runtime.jobs import Priority

PLOTS = (EffectPlot, ModerationPlot, DistributionPlot, OverlapPlot)
DAG = "Z -> X; Z -> Y; X -> Y"


def confounded(rows=1000):
    """do(X = x) gives a mean of 2x, while the observed slope is 3.5."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=rows)
    x = z + rng.normal(size=rows)
    return pd.DataFrame({"Z": z, "X": x, "Y": 2 * x + 3 * z + rng.normal(size=rows)})


def as_kind(column, kind):
    labels = {"bin": ["low", "up"], "cat": ["a", "b", "c"]}.get(kind)
    return pd.qcut(column, len(labels), labels=labels).astype(str) if labels else column


@pytest.fixture
def opened():
    states = []

    def open_state(*arguments, baseline=True, **options):
        states.append(ExplorerState(*arguments, baseline=baseline, **options))
        states[-1].wait()
        return states[-1]

    yield open_state
    for state in states:
        state.close()


def slope(mark):
    return np.polyfit(mark.x, mark.y, 1)[0]


def test_effect_plot_sets_doing_beside_seeing(opened):
    state = opened(confounded(), DAG, "X", "Y")
    marks = EffectPlot(state).marks
    state.wait()
    assert slope(marks["estimate"]) == pytest.approx(2, abs=0.1)
    assert slope(marks["observed"]) == pytest.approx(3.5, abs=0.25)
    table = state.learner.response_curve("X", "Y")
    np.testing.assert_allclose(marks["band"].y, [*table["ci_low"], *table["ci_high"][::-1]])


@pytest.mark.parametrize("outcome", ["cont", "bin", "cat"])
@pytest.mark.parametrize(("treatment", "by"), [("cont", "cat"), ("bin", "cont"), ("cat", "bin")])
def test_every_type_of_variable_is_drawn_inside_the_axes(opened, treatment, by, outcome):
    kinds = {"X": treatment, "Y": outcome, "Z": by}
    data = confounded(200).apply(lambda column: as_kind(column, kinds[column.name]))
    state = opened(data, DAG, "X", "Y", "Z")
    plots = [plot(state) for plot in PLOTS]
    state.interventions = {"X": data["X"].iloc[0]}
    assert state.error == ""
    for plot in plots:
        chart = plot.chart
        assert chart.layers, chart.note
        for name in set(chart.layers) - {"data", "outline"}:
            x, y = chart.layers[name].coordinates(keep_gaps=False)
            assert chart.x.low <= x.min() and x.max() <= chart.x.high, name
            assert chart.y.low <= y.min() and y.max() <= chart.y.high, name
    curve = state.learner.response_curve("X", "Y")
    drawn = plots[0].marks["estimate" if treatment == "cont" else "estimate points"]
    np.testing.assert_allclose(drawn.y, curve["estimate"])
    assert "outline" in plots[2].chart.layers


def test_a_slider_move_sends_only_the_marker_and_the_distribution(opened, monkeypatch):
    state = opened(confounded(), DAG, "X", "Y", "Z")
    effect, _, distribution, _ = [plot(state) for plot in PLOTS]
    state.interventions = {"X": 0.1}
    state.wait()
    sent = []
    monkeypatch.setattr(ipywidgets.Widget, "_send", lambda widget, *_, **__: sent.append(widget))
    with state.by_mouse():
        state.intervene("X", 0.3)
    state.wait()
    assert set(sent) == {effect._courier, effect.marks["marker"], distribution.marks["outline"]}
    assert effect.marks["marker"].x == [0.3]
    curve = effect.marks["estimate"]
    assert effect.marks["marker"].y == pytest.approx([np.interp(0.3, curve.x, curve.y)])


def test_an_edit_fades_the_plot_at_once(opened):
    state = opened(confounded(), DAG, "X", "Y", "Z")
    plot = EffectPlot(state)
    state.wait()
    marks, widgets = list(plot.figure.marks), len(live_widgets)
    with state.by_mouse():  # a gesture holds the refit's results back
        state.remove_arrow("Z", "Y")
        assert "slem-stale" in plot._dom_classes
    state.wait()
    assert len(plot.marks["band"].x) and "slem-stale" not in plot._dom_classes
    assert slope(plot.marks["estimate"]) == pytest.approx(3.5, abs=0.25)
    assert plot.figure.marks == marks and len(live_widgets) == widgets


def test_python_waits_for_the_curve_with_its_band_but_not_for_idle_work(opened):
    state = opened(confounded(), DAG, "X", "Y")
    release = threading.Event()
    state.compute("busy", release.wait, lambda _: None, Priority.IDLE)
    layers = EffectPlot(state).chart.layers
    release.set()
    assert {"estimate", "band"} <= set(layers)


def test_the_curve_follows_other_interventions(opened):
    state = opened(confounded(), DAG, "X", "Y")
    plot = EffectPlot(state)
    before, band, mean = plot.marks["estimate"].y, plot.marks["band"].y, state.data["Z"].mean()
    state.interventions = {"Z": 1.0}
    np.testing.assert_allclose(plot.marks["estimate"].y - before, 3 - 3 * mean, atol=0.15)
    assert np.array_equal(plot.marks["band"].y, band)
    assert "intervention on Z" in plot.chart.note


def test_the_two_kinds_of_moderation_differ_for_a_mere_marker(opened):
    rng = np.random.default_rng(1)
    z, x = rng.normal(size=1000), rng.integers(2, size=1000)
    data = pd.DataFrame({"Z": z, "X": x, "M": z + 0.3 * rng.normal(size=1000)})
    data["Y"] = x * (1 + 2 * z) + rng.normal(size=1000)
    options = {"baseline": False, "learner_list": ["poly"]}
    state = opened(data, "Z -> M; Z -> Y; X -> Y", "X", "Y", "M", **options)
    plot = ModerationPlot(state)
    assert slope(plot.marks["estimate"]) == pytest.approx(2 / 1.09, abs=0.3)
    assert plot.marks["average"].y == pytest.approx([1, 1], abs=0.3)
    assert "among" in plot.chart.title
    plot.kind_list.value = "set"
    state.finish()
    assert slope(plot.marks["estimate"]) == pytest.approx(0, abs=1e-6)
    assert "were set" in plot.chart.title


def test_the_average_line_follows_the_users_adjustment(opened):
    data = confounded().assign(
        W=lambda rows: rows.Y + np.random.default_rng(2).normal(size=len(rows))
    )
    state = opened(data, "Z -> X -> Y; Z -> Y; W -> Y", "X", "Y", "Z")
    plot, by_the_dag = ModerationPlot(state), state.estimate.estimate
    state.adjusted = ["Z"]
    assert plot.marks["average"].y[0] == pytest.approx(state.estimate.estimate) != by_the_dag


def test_an_arm_too_rare_for_an_interval_is_named_and_not_drawn(opened):
    arms, noise = np.repeat(["a", "b", "c"], [50, 50, 2]), np.random.default_rng(0).normal(size=102)
    chart = EffectPlot(opened(pd.DataFrame({"X": arms, "Y": noise}), "X -> Y", "X", "Y")).chart
    assert chart.layers["estimate points"].coordinates(keep_gaps=False)[0].tolist() == [0, 1]
    assert "Too few rows to draw: c." in chart.notes


def test_a_curves_tails_do_not_follow_one_wild_row(opened):
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    data = pd.DataFrame({"X": x, "Y": x + noise + 9 * (x == x.max())})
    plot = EffectPlot(opened(data, "X -> Y", "X", "Y", baseline=False, learner_list=["LR"]))
    along, heights = plot.chart.layers["tails"].coordinates(keep_gaps=False)
    assert along[-1] == x.max() and heights == pytest.approx(along, abs=1)


def test_the_distribution_moves_with_the_intervention(opened):
    state = opened(confounded(), DAG, "X", "Y")
    plot = DistributionPlot(state)
    assert "outline" not in plot.chart.layers
    state.interventions = {"X": 3.0}
    outline = plot.marks["outline"]
    assert np.average(outline.x, weights=outline.y) == pytest.approx(6, abs=0.5)


def test_what_is_not_identified_is_not_drawn(opened):
    state = opened(confounded(), "X -> Y", "X", "Y")
    effect, distribution = EffectPlot(state), DistributionPlot(state)
    state.interventions = {"X": 1.0}
    state.change(dag="dag { U [latent] U -> X U -> Y X -> Y }")
    state.wait()
    drawn = {name for name, mark in effect.marks.items() if len(mark.x)}
    assert drawn == {"observed", "observed points"}
    assert "X ← U → Y" in effect.chart.note and "X ← U → Y" in distribution.chart.note
    assert list(distribution.chart.layers) == ["data"] and state.error == ""


def test_the_truth_is_drawn_while_it_is_revealed(opened):
    study = slem.datasets.binary_mediator(300, 0)
    state = opened(study.data, study.dag, study.treatment, study.outcome)
    effect, distribution, mediation = (
        view(state) for view in (EffectPlot, DistributionPlot, MediationPanel)
    )
    state.truth = truth = study.world.truth()
    drawn = next(layer for name, layer in effect.chart.layers.items() if "truth" in name)
    values = state.learner.response_curve(study.treatment, study.outcome)["value"]
    expected = truth.response_curve(study.treatment, study.outcome, values=list(values))
    np.testing.assert_allclose(drawn.y, expected["estimate"])
    assert "truth" in distribution.chart.layers and "truth" in mediation.table
    state.truth = None
    assert not any("truth" in name for name in [*effect.chart.layers, *mediation.table])


def test_mediation_lights_the_chosen_paths_only_while_it_is_shown(opened):
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"X": rng.normal(size=500)})
    data["M"] = 3 * data["X"] + rng.normal(size=500)
    data["Y"] = 2 * data["M"] + rng.normal(size=500)
    state = opened(data, "X -> M -> Y; X -> Y", "X", "Y")
    panel = MediationPanel(state)
    state.wait()
    assert list(panel.table["estimate"][:3]) == pytest.approx([6, 0, 6], abs=0.5)
    assert panel.table["ci_low"].notna().all()
    assert state.highlight == {("X", "M"), ("M", "Y")}
    panel.route_buttons.value = "direct"
    assert state.highlight == {("X", "Y")}
    panel.active = False
    assert not state.highlight
    panel.active = True
    assert state.highlight == {("X", "Y")}
    state.remove_arrow("X", "M")
    assert panel.table is None and not state.highlight


def test_closing_frees_every_widget(opened):
    state = opened(confounded(200), DAG, "X", "Y", "Z")
    before = set(live_widgets)
    for view in (*PLOTS, MediationPanel):
        view(state).close()
    assert set(live_widgets) == before


@pytest.mark.parametrize(
    "values", [[0, 0], [5, 5], [1e-9, 3e-9], [1990, 2020], [-2e9, np.inf, 7e10]]
)
def test_ticks_are_few_and_distinct(values):
    labels = [label for _, label in Axis.spanning("", values).ticks()]
    assert 2 <= len(set(labels)) == len(labels) <= 7 and max(map(len, labels)) <= 8


def test_long_numbers_get_fewer_ticks():
    short, long = (Axis(low=start + 0.005, high=start + 0.064).ticks() for start in (0, 10_000))
    assert (len(short), len(long)) == (6, 3)


def test_an_undo_brings_back_the_curve_without_working_it_out_again(opened, monkeypatch):
    state = opened(confounded(200), DAG, "X", "Y")
    plot = EffectPlot(state)
    state.wait()
    band = plot.chart.layers["band"].y
    state.remove_arrow("Z", "Y")
    state.wait()
    assert not np.allclose(plot.chart.layers["band"].y, band)
    monkeypatch.delattr(slem.DAGLearner, "response_curve")
    state.undo()
    state.wait()
    assert np.array_equal(plot.chart.layers["band"].y, band)
    assert state.error == ""


def test_plots_follow_the_states_question_and_show_every_arm(opened):
    data = confounded(600).apply(lambda column: as_kind(column, "cat"))
    state = opened(data, DAG, "X", "Y", "Z")
    effect, moderation = EffectPlot(state), ModerationPlot(state)
    state.change(control="b", treated="c", level="a")
    table = state.learner.moderation("X", "Y", "Z", control="b", treated="c", level="a")
    np.testing.assert_allclose(moderation.marks["estimate points"].y, 100 * table["estimate"])
    assert moderation.marks["average"].y[0] == pytest.approx(100 * state.estimate.estimate)
    assert moderation.chart.y.label == "Effect (percentage points)"
    assert "(c against b) on the chance of Y = a" in moderation.chart.title
    compared = effect.marks["compared"]
    assert len(effect.marks["estimate points"].x) == 3 and list(compared.x) == [1, 2]
    assert np.diff(compared.y)[0] == pytest.approx(state.estimate.estimate, abs=0.01)


@pytest.mark.parametrize("name", ["X", "Z", "W"])
def test_no_axis_moves_and_nothing_fades_while_a_slider_runs_its_length(opened, name):
    data = confounded().assign(W=np.random.default_rng(1).normal(size=1000))
    data["Y"] += 2 * data["W"]
    state = opened(data, f"{DAG}; W -> Y", "X", "Y", "Z")
    plots = EffectPlot(state), DistributionPlot(state)
    axes, heights = [(plot.chart.x, plot.chart.y) for plot in plots], set()
    for value in np.linspace(data[name].min(), data[name].max(), 9):
        with state.by_mouse():
            state.intervene(name, value)
            assert not any("slem-stale" in plot._dom_classes for plot in plots)
            heights.add(plots[0].marks["marker" if name == "X" else "estimate"].y[0])
        assert (plots[0].chart.x, plots[0].chart.y) == axes[0]
        assert plots[1].chart.x == axes[1][0]
    assert len(heights) == 9


def test_long_level_names_turn_a_plot_and_are_written_in_full(opened):
    names = ["cognitive behavioural therapy", "waiting list", "self-help with an application"]
    data = confounded(300).assign(X=lambda rows: pd.qcut(rows["X"], 3, labels=names))
    plot = EffectPlot(opened(data, DAG, "X", "Y"))
    assert list(plot.marks["estimate points"].y) == [2, 1, 0]
    written = "".join(ElementTree.fromstring(chart_svg(plot.chart)).itertext())
    assert all(name in written for name in names)


def test_a_ratios_wide_band_does_not_flatten_its_curve(opened):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Z": rng.normal(size=400), "X": rng.integers(2, size=400)})
    data["Y"] = (rng.random(400) < 0.08 + 0.2 * data["X"]).astype(int)
    state = opened(data, "Z -> Y; X -> Y", "X", "Y", "Z", scale="ratio")
    chart = ModerationPlot(state).chart
    assert list(chart.layers["zero"].y) == [1, 1] and chart.y.label == "Effect (risk ratio)"
    assert chart.y.high < 3 * np.nanmax(chart.layers["estimate"].y)
    assert "beyond the top" in chart.note


def test_the_moved_curve_follows_an_interaction_to_its_ends(opened):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"Z": rng.normal(size=600), "X": rng.normal(size=600)})
    data["Y"] = data["X"] * (1 + data["Z"]) + 0.1 * rng.normal(size=600)
    state = opened(data, "Z -> Y; X -> Y", "X", "Y", baseline=False, learner_list=["poly"])
    plot = EffectPlot(state)
    state.interventions = {"Z": 2.0, "X": data["X"].max()}
    assert slope(plot.marks["estimate"]) == pytest.approx(3, abs=0.2)
    assert plot.marks["marker"].y[0] == pytest.approx(state.result["Y"].mean(), rel=0.1)


@pytest.fixture
def in_mid_drag(monkeypatch):
    """An explorer whose slider for W is in hand, and a list of each widget that sends a message."""
    data = confounded().assign(W=lambda frame: np.cos(frame.index))
    data["Y"] += data.W * data.X
    explorer = Explorer(data, f"{DAG}; W -> Y", "X", "Y", "Z", learner_list=["poly"]).wait()
    for position in (0.1, 0.2):
        explorer.sliders.controls["W"].slider.value = position
    explorer.wait()
    sent = []
    monkeypatch.setattr(ipywidgets.Widget, "_send", lambda widget, *_, **__: sent.append(widget))
    yield explorer, sent
    explorer.close()


def test_a_move_sends_the_marks_first_as_one_and_nothing_for_a_plot_that_lies_behind(in_mid_drag):
    explorer, sent = in_mid_drag
    control, effect = explorer.sliders.controls["W"], explorer.effect_plot.marks
    control.slider.value = 0.5
    explorer.wait()
    marks = [explorer.distribution_plot.marks["outline"], effect["tails"], effect["estimate"]]
    texts = [explorer.editor._controller, explorer.sliders.readout, control.number]
    assert sent[:5] == [control.slider, explorer.effect_plot._courier, *texts]
    assert set(sent[5:]) == set(marks)  # at rest, each is sent as any widget is


def test_a_plot_that_lay_behind_during_a_drag_comes_up_current(in_mid_drag):
    explorer, _ = in_mid_drag
    explorer.sliders.controls["W"].slider.value = 0.9
    explorer.wait()
    explorer.second_plot.buttons.value = "Moderation"
    assert explorer.moderation_plot.marks["average"].y[0] == pytest.approx(2.9, abs=0.15)


def test_a_control_is_no_more_widgets_than_it_shows(in_mid_drag):
    explorer, _ = in_mid_drag
    before = len(live_widgets)
    explorer.sliders.controls.pop("Z").close()
    assert before - len(live_widgets) == 6  # two boxes, the tick, slider, number and mode
