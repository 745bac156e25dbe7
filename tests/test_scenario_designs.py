"""Gaps, weights, events, instruments and waves: in a world, its marking and on screen."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import weibull_min

from slem import NotIdentifiedError, SlemError, scenarios
from slem.scenarios import Scenario, World
from slem_widgets import Explorer
from tests.test_challenge_feedback import small_dags, with_unmeasured
from tests.test_scenarios import far, near

MENDED = [
    scenarios.dropout,
    scenarios.survey_weights,
    scenarios.missing_confounder,
    scenarios.instrument,
    scenarios.front_door,
    scenarios.genetic_instrument,
    scenarios.two_treatments,
    scenarios.survival,
    scenarios.treatments_and_survival,
]


def test_the_truths_agree_with_the_algebra():
    expected = {
        scenarios.dropout: -6 - 2,
        scenarios.survey_weights: 0.2 * -10 + 0.8 * -1,
        scenarios.front_door: 20 * 0.2,
        scenarios.genetic_instrument: 0.5,
        scenarios.two_treatments: -5 * 0.8 - 1 - 5,
        scenarios.survival: np.mean(
            [np.diff(weibull_min.cdf(12, 1.5, scale=[s, 2.5 * s])) for s in (6, 50)]
        ),
    }
    for make, truth in expected.items():
        assert make().true_effect() == pytest.approx(truth, rel=0.015)


@pytest.mark.parametrize("make", MENDED)
def test_the_naive_analysis_misleads_and_the_dag_recovers(make):
    scenario = make()
    data, truth = scenario.sample(), scenario.true_effect()
    naive, answer = scenario.naive_estimate(data), scenario.estimate(data)
    assert abs(naive.estimate - truth) > 3 * naive.se and near(answer, truth)
    assert scenario.asks(naive.question) and scenario.asks(answer.question)


def test_gaps_that_hide_their_own_cause_are_refused():
    scenario = scenarios.hidden_gaps()
    data = scenario.sample()
    assert (data["Weight gain"].isna() == (data["Weighed"] == "no")).all()
    assert far(scenario.naive_estimate(data), -4)
    with pytest.raises(NotIdentifiedError, match="cannot be recovered"):
        scenario.estimate(data, baseline=True)


def test_weights_bring_a_sample_back_to_its_population():
    data = scenarios.survey_weights().sample(20_000)
    old = data["Age group"] == "70 or over"
    assert old.mean() == pytest.approx(2 / 3, abs=0.01)
    assert np.average(old, weights=data["Weight"]) == pytest.approx(0.2, abs=0.01)


def test_a_censored_time_is_short_of_the_true_one_just_when_no_event_was_seen():
    world = scenarios.survival().world
    data, true = world.sample(500, seed=1), world.truth(500, seed=1).simulate()
    short = data["Time to relapse"] < true["Time to relapse"]
    assert 100 < short.sum() < 400 and (short == (data["Relapsed"] == "no")).all()


@pytest.mark.parametrize("make", [*MENDED, scenarios.hidden_gaps])
def test_each_verdict_on_a_small_dag_agrees_with_the_estimate_and_the_truth(make):
    scenario = make()
    data, truth = scenario.sample(2 * scenario.rows), scenario.true_effect()
    by_verdict = {}
    for dag in small_dags(scenario.dag):
        if make is scenarios.survival or set(dag.edges) <= set(scenario.dag.edges):
            feedback = scenario.feedback(dag)
            by_verdict[feedback.verdict] = feedback, dag
    for feedback, dag in by_verdict.values():
        try:
            found = scenario.estimate(data, dag, baseline=True)
        except NotIdentifiedError as refusal:
            if not refusal.instruments:
                assert feedback.right == (make is scenarios.hidden_gaps)
                continue
            found = scenario.estimate(data, dag, None, refusal.instruments[0], baseline=True)
        assert feedback.right == (not found.assumed and near(found, truth)), feedback.verdict


def test_a_false_front_door_and_a_false_instrument_are_named():
    arrows = [("Cooking class", "Salt"), ("Salt", "Blood pressure")]
    drawn = with_unmeasured([*arrows, ("U", "Cooking class"), ("U", "Blood pressure")], "U")
    feedback = scenarios.mediator().feedback(drawn)
    assert "front door" in feedback.verdict and feedback.path == ("Cooking class", "Blood pressure")
    assert scenarios.mediator().with_parameters(direct=0).feedback(drawn).right
    genes = scenarios.genetic_instrument()
    assert genes.feedback(genes.dag, instrument="Flush gene").right
    assert not genes.feedback(genes.dag, instrument="Region").right
    assert "Region" in genes.feedback(genes.dag, adjusted=[], instrument="Flush gene").path


def test_the_event_may_be_drawn_for_its_time_or_beside_it_but_not_as_a_cause():
    scenario = scenarios.survival()
    to_event = [(cause, "Relapsed") for cause in ("Heavy smoker", "Support group")]
    for drawn in (to_event, [*to_event, *scenario.dag.edges]):
        assert scenario.feedback(drawn) == scenario.feedback(scenario.dag)
    with pytest.raises(SlemError, match="causes nothing"):
        scenario.feedback([("Relapsed", "Time to relapse")])


@pytest.mark.parametrize(
    "options, words",
    [
        ({"shows": "Tiem"}, "Did you mean 'Time'"),
        ({"censors": "Time", "samples": True}, "two jobs"),
        ({"samples": True}, "chance of being sampled"),
    ],
)
def test_a_world_refuses_a_record_that_it_cannot_make(options, words):
    world = World()
    world.variable("Time")(lambda draw: draw.uniform())
    with pytest.raises(SlemError, match=words):
        world.variable("Record", **options)(lambda: 2)
        world.sample()


def test_a_scenario_refuses_a_question_that_does_not_suit_its_world():
    with pytest.raises(SlemError, match="horizon="):
        Scenario(scenarios.survival().world, "Support group", "Time to relapse")
    with pytest.raises(SlemError, match="two levels"):
        replace(scenarios.two_treatments(), later="Summer anxiety")
    with pytest.raises(SlemError, match="no instrument"):
        replace(scenarios.genetic_instrument(), instrument="Region")


@pytest.fixture
def opened():
    made = []

    def open_it(make, **options):
        made.append(Explorer(replace(make(), rows=500), baseline=True, **options).wait())
        return made[-1]

    yield open_it
    for explorer in made:
        explorer.close()


@pytest.mark.parametrize("make", [MENDED[at] for at in (0, 1, 3, 7, 8)])
def test_the_screen_and_the_pile_give_the_scenarios_own_numbers(opened, make):
    explorer = opened(make)
    work, scenario = explorer.scenario, explorer.scenario.definition
    work.revealed = work.experiment = True
    work.repeat(1)
    for seed, row in explorer.wait().scenario.repeats.table.iterrows():
        data = scenario.sample(seed=seed)
        found = scenario.naive_estimate(data), scenario.estimate(data, baseline=True)
        expected = [each.estimate for each in (*found, scenario.experiment(seed=seed))]
        assert list(row) == pytest.approx(expected)
    assert len(work.repeats.table) == 2 and not explorer.state.error
    assert work.attempt.estimate == work.attempt.estimated(scenario, baseline=True).estimate
    assert explorer.state.analysis().ask_truth("effect") == scenario.true_effect()
    headline = explorer.headline.text.value
    assert "Experiment" in headline and ("Naive" in headline) == bool(scenario.naive_analysis)


def test_the_comparisons_follow_the_horizon_on_screen(opened):
    explorer = opened(scenarios.survival)
    explorer.scenario.experiment = explorer.scenario.revealed = True
    explorer.horizon = 3
    at_three = replace(explorer.scenario.definition, horizon=3)
    assert (
        explorer.wait().state.comparisons["Experiment"].estimate == at_three.experiment().estimate
    )
    assert f"{100 * at_three.true_effect():.1f}" in explorer.repeats_plot.picture.value
    assert explorer.scenario.attempt.estimate is None


def test_the_waves_outlast_another_question_and_a_study_file(opened, tmp_path):
    explorer = opened(scenarios.two_treatments, path=tmp_path / "study.json")
    both = explorer.estimate.estimate
    explorer.treatment = "Autumn course"
    assert explorer.wait().scenario.attempt.estimate is None and near(explorer.estimate, -5)
    explorer.treatment = "Spring course"
    with pytest.raises(SlemError, match="its own adjustment"):
        explorer.adjusted = ["Summer anxiety"]
    again = Explorer(explorer.state.data, path=explorer.save(tmp_path / "copy.json")).wait()
    assert again.estimate.estimate == explorer.wait().estimate.estimate == both
    again.close()


def test_a_challenge_keeps_its_instrument_secret_and_a_false_one_still_gets_a_truth(opened):
    explorer = opened(scenarios.genetic_instrument, challenge=True)
    assert explorer.instrument is None
    explorer.edges = [("Region", "Drinking"), ("Drinking", "Blood pressure")]
    explorer.instrument = "Region"
    assert not explorer.scenario.commit().right
    assert explorer.state.analysis().ask_truth("effect") == pytest.approx(0.5)


def test_a_challenge_shows_gaps_as_missing_and_offers_no_column_that_is_in_use(opened):
    assert ">missing<" in opened(scenarios.hidden_gaps, challenge=True).marking.text.value
    for make, column in [(scenarios.survival, "Relapsed"), (scenarios.survey_weights, "Weight")]:
        explorer = opened(make, challenge=True)
        assert set(explorer.state.data) - set(explorer.editor._controller.columns) == {column}
