"""Every number beside the headline follows the design, the instrument and the horizon."""

from contextlib import ExitStack, closing

import numpy as np
import pandas as pd
import pytest

import slem
from slem_widgets import (
    DetailsPanel,
    DistributionPlot,
    EffectPlot,
    Explorer,
    ExplorerState,
    Headline,
    MediationPanel,
    ModerationPlot,
    QuestionBar,
    Sliders,
)
from slem_widgets.state.snapshot import PREVIEW_ROWS
from tests import real_studies as studies
from tests.test_explorer_views import text


@pytest.fixture
def opened():
    with ExitStack() as stack:

        def open_state(*arguments, kind=ExplorerState, **options):
            state = stack.enter_context(closing(kind(*arguments, baseline=True, **options)))
            state.wait()
            return state

        yield open_state


def centre(skyline):
    """The mean of a histogram."""
    edges, heights = np.asarray(skyline.x)[::2], np.asarray(skyline.y)[1:-1:2]
    return np.average((edges[1:] + edges[:-1]) / 2, weights=heights)


def test_plots_sliders_and_previews_describe_the_population(opened):
    data = studies.survey(2 * PREVIEW_ROWS)
    state = opened(data, studies.SURVEY, "Course", "Score", weights="Weight")
    effect, outcomes, sliders = EffectPlot(state), DistributionPlot(state), Sliders(state)
    assert sliders.controls["Age"].slider.value == pytest.approx(34, abs=0.5)
    arms = [arm for _, arm in data.groupby("Course")]
    observed = [np.average(arm.Score, weights=arm.Weight) for arm in arms]
    np.testing.assert_allclose(effect.chart.layers["observed points"].y, observed)
    mean = np.average(data.Score, weights=data.Weight)
    assert centre(outcomes.chart.layers["data"]) == pytest.approx(mean, abs=0.05)

    state.interventions = {"Course": "no"}
    whole = state.reading.simulation.mean("Score")
    assert whole == pytest.approx(3.4, abs=0.15)  # the sample's is 5
    assert centre(outcomes.chart.layers["outline"]) == pytest.approx(whole, abs=0.1)
    preview = state.snapshot.what_if(state.interventions, quick=True)
    assert preview.preview and preview.simulation.mean("Score") == pytest.approx(whole, abs=0.15)
    assert preview.changes["Score"] == pytest.approx(state.reading.changes["Score"], abs=0.1)


def test_a_design_comes_with_a_learner_is_checked_and_can_be_undone():
    data = studies.survey()
    learner = slem.DAGLearner(studies.SURVEY, baseline=True).fit(data, weights="Weight")
    with closing(ExplorerState(learner, treatment="Course", outcome="Score")) as state:
        state.wait()
        weighted = learner.effect("Course", "Score").estimate
        assert state.design == {"weights": "Weight"} and state.estimate.estimate == weighted
        with pytest.raises(slem.SlemError, match="negative"):
            state.replace_data(data.assign(Weight=-1))
        with pytest.raises(slem.SlemError, match="Did you mean 'weights'"):
            state.design = {"weight": "Weight"}
        state.design = {}
        assert state.estimate.estimate > weighted + 1
        state.undo()
        assert state.estimate.estimate == weighted


def test_nothing_beside_an_instrument_silently_goes_by_adjustment(opened):
    data = studies.lottery().assign(Age=np.arange(2000) % 50)
    dag = "Lottery -> Course -> Score; Age -> Score"
    state = opened(data, dag, "Course", "Score", "Age", among="treated")
    assert QuestionBar(state).lists["instrument"].options[1][1] == "Lottery"
    assert state.estimate.estimate > 3
    state.change(instrument="Lottery")
    answer = state.estimate.estimate
    assert state.among is None and answer == pytest.approx(2, abs=0.7)
    assert EffectPlot(state).chart.layers["estimate points"].y[1] == pytest.approx(answer)
    assert state.arrows.query("source == 'Course'")["estimate"].tolist() == [answer]
    moderation = ModerationPlot(state).chart
    assert not moderation.layers and "the instrument Lottery" in moderation.note
    details = text(DetailsPanel(state).text)
    assert "Without instrument" in details and "only through Course" in details
    state.interventions = {"Course": "yes"}
    assert "without the instrument" in text(Sliders(state).readout)
    assert DistributionPlot(state).chart.gist == "Without the instrument"

    state.remove_variable("Lottery")
    assert state.instrument is None
    state.undo()
    assert state.instrument == "Lottery" and state.estimate.estimate == answer


def test_a_weak_instrument_is_put_in_words_and_draws_no_band(opened):
    data = studies.lottery(200, pull=0)
    state = opened(data, studies.LOTTERY, "Course", "Score", instrument="Lottery")
    assert state.estimate.ci_high == np.inf
    assert "any effect is possible" in text(Headline(state).text)
    assert "band" not in EffectPlot(state).chart.layers
    assert 'x1="0.0%" x2="100.0%"' in DetailsPanel(state).text.value


def test_an_instrument_for_a_dose_draws_its_slope(opened):
    rng = np.random.default_rng(0)
    price, drive, noise = rng.normal(size=(3, 300))
    dose = 0.15 * (price - price.mean()) + drive - np.polyval(np.polyfit(price, drive, 1), price)
    data = pd.DataFrame({"Lottery": price, "Course": dose, "Score": dose + drive + noise})
    state = opened(data, studies.LOTTERY, "Course", "Score", instrument=["Lottery"])
    line = EffectPlot(state).chart.layers["estimate"]
    assert np.polyfit(line.x, line.y, 1)[0] == pytest.approx(state.estimate.estimate)
    assert "Weak instrument" in text(Headline(state).text)


def test_nothing_calls_a_front_doors_effect_unidentified(opened):
    state = opened(studies.door(), studies.DOOR, "Course", "Score")
    state.interventions = {"Course": "yes"}
    effect, outcomes = EffectPlot(state).chart, DistributionPlot(state).chart
    assert effect.layers["estimate points"].y[1] == pytest.approx(state.estimate.estimate)
    said = [text(Sliders(state).readout), outcomes.note, MediationPanel(state)._message]
    assert all("the front door" in words and "identified" not in words for words in said)


def test_a_setting_gets_its_interval_through_the_front_door(opened):
    data = studies.door()
    explorer = opened(data, studies.DOOR, "Course", "Score", kind=Explorer)
    explorer.interventions = {"Course": "no"}
    assert list(explorer.effect_plot.chart.layers["marker"].y) == [0]
    explorer.sliders.interval.click()
    explorer.wait()
    change = explorer.state.estimated_change
    assert change.estimate == pytest.approx(-2 * (data["Course"] == "yes").mean(), abs=0.25)
    assert "own history" not in explorer.to_text("report")


def test_the_interval_is_for_the_settings_on_screen_and_goes_with_them(opened):
    state = opened(studies.waves(), studies.WAVES, outcome="Mood")
    sliders = Sliders(state)
    assert sliders.interval.disabled
    state.interventions = {"Second": "yes", "Pain": slem.Shift(-1)}
    sliders.interval.click()
    state.wait()
    asked = {"control": slem.Shift(0), "treated": (slem.Shift(-1), "yes")}
    assert state.estimated_change.estimate == (
        state.learner.effect(["Pain", "Second"], "Mood", **asked).estimate
    )
    assert "95% interval" in text(sliders.readout)
    state.release("Pain")
    assert state.estimated_change is None and "Simulated" in text(sliders.readout)


def test_each_arms_risk_curve_follows_the_controls(opened):
    data = studies.cohort()
    data["Drug"] = data["Drug"].mask((data["Drug"] == "no") & (data.index % 2 == 0), "placebo")
    asked = {"events": {"Months": "Died"}, "horizon": 24, "treated": "yes"}
    state = opened(data, studies.COHORT, "Drug", "Months", **asked)
    plot, drugs = EffectPlot(state), {"control": 0, "third arm": 0, "estimate": 1}
    layers, axis = plot.chart.layers, plot.chart.y
    assert [layers[pen].label for pen in drugs] == ["no", "placebo", "yes"]
    gap = np.asarray(layers["estimate"].y)[-1] - np.asarray(layers["control"].y)[-1]
    assert gap == pytest.approx(state.estimate.estimate, abs=0.002)

    state.interventions = {"Age": 70, "Drug": "placebo"}
    moved = plot.chart.layers
    for pen, drug in drugs.items():
        truth = 1 - np.exp(-np.asarray(moved[pen].x) * studies.monthly_hazard(70, drug))
        assert np.abs(moved[pen].y - truth).max() < 0.12 < np.abs(layers[pen].y - truth).max()
    assert list(moved["marker"].y) == pytest.approx([np.asarray(moved["third arm"].y)[-1]])
    assert plot.chart.y == axis and plot.chart.gist == "Simulated"

    state.design = {}
    state.undo()
    assert state.horizon == 24


def test_low_risks_are_not_flattened_to_make_room_for_a_slider(opened):
    data = slem.datasets.nhefs(all_columns=True).data
    dag = "Age -> Quit smoking -> Months; Age -> Months"
    state = opened(data, dag, "Quit smoking", "Months", "Age", events={"Months": "Died"})
    plot = EffectPlot(state)
    assert plot.chart.y.high < 0.35
    state.interventions = {"Age": 70}
    assert 0.5 < np.max(plot.chart.layers["estimate"].y) < plot.chart.y.high


def test_a_refused_question_raises_nothing_beside_a_pin(opened):
    asked = "Months -> Age", "Months", "Age"
    explorer = opened(studies.cohort(100), *asked, kind=Explorer, events={"Months": "Died"})
    explorer.pins = {"Other": "Age -> Months"}
    assert explorer.wait().state.refusal and not explorer.state.error


def test_a_censored_time_is_a_risk_by_the_horizon_everywhere(opened):
    data = studies.cohort()
    events = {"Months": "Died"}
    explorer = opened(data, studies.COHORT, "Drug", "Months", kind=Explorer, events=events)
    assert explorer.question.boxes["horizon"].value and "Months" not in explorer.sliders.controls
    for horizon in (12, 40):
        explorer.state.change(horizon=horizon, interventions={"Drug": "no"})
        curves = explorer.effect_plot.chart.layers
        untreated, treated = (np.asarray(curves[arm].y)[-1] for arm in ("control", "estimate"))
        assert treated - untreated == pytest.approx(explorer.estimate.estimate, abs=0.002)
        assert list(curves["setting"].x) == [horizon, horizon]
        risk = np.mean(1 - np.exp(-horizon * studies.monthly_hazard(data.Age, 0)))
        assert explorer.result["Months"].mean() == pytest.approx(risk, abs=0.06)
        assert f"risk by Months = {horizon}" in text(explorer.sliders.readout)
    as_observed = np.mean(1 - np.exp(-40 * studies.monthly_hazard(data.Age, data.Drug == "yes")))
    bars = explorer.distribution_plot.chart.layers["data"]
    assert np.asarray(bars.y)[-3] == pytest.approx(as_observed, abs=0.05)

    with pytest.raises(slem.SlemError, match="past all follow-up"):
        explorer.horizon = 100
    assert explorer.horizon == 40 and not explorer.state.can_undo
    explorer.outcome = "Age"
    assert explorer.horizon is None
    with pytest.raises(slem.SlemError, match="horizon"):
        explorer.horizon = 10


def test_a_covered_plot_waits_for_the_slider_to_rest(opened):
    explorer = opened(studies.survey(), studies.SURVEY, "Course", "Score", "Age", kind=Explorer)
    with explorer.state.by_mouse():
        explorer.state.intervene("Age", 60)
        assert "outline" not in explorer.distribution_plot.chart.layers
    assert "outline" in explorer.wait().distribution_plot.chart.layers
