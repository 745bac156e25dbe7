"""Each scenario shows its lesson: the naive analysis is off, and the right DAG is not."""

from dataclasses import replace

import numpy as np
import pytest

import slem
from slem import NotIdentifiedError, SlemError, scenarios

ROWS = 3000


def near(estimate, truth):
    return abs(estimate.estimate - truth) < 3 * estimate.se


def far(estimate, truth):
    return abs(estimate.estimate - truth) > 5 * estimate.se


@pytest.mark.parametrize(
    "make, truth, as_the_story_says",
    [
        (scenarios.confounding, 3, lambda naive: naive > 6),
        (scenarios.simpsons_paradox, 0.12, lambda naive: naive < 0),
        (scenarios.collider, 4, lambda naive: naive < 0),
        (scenarios.selection, 10, lambda naive: naive > 18),
        (scenarios.mediator, -7, lambda naive: abs(naive) < 2),
        (scenarios.m_bias, 2, lambda naive: naive < 0),
        (scenarios.nonlinear_confounding, -4, lambda naive: naive > 0),
    ],
)
def test_the_naive_analysis_misleads_and_the_dag_recovers(make, truth, as_the_story_says):
    scenario = make()
    data = scenario.sample(ROWS)
    assert scenario.true_effect() == pytest.approx(truth, rel=0.03)
    naive = scenario.naive_estimate(data)
    assert as_the_story_says(naive.estimate) and far(naive, truth)
    answer = scenario.estimate(data)
    assert near(answer, truth) and not answer.biased
    assert answer.se < abs(naive.estimate - truth) / 4


def test_without_confounding_the_naive_analysis_is_right():
    scenario = scenarios.confounding().with_parameters(confounding=0)
    assert near(scenario.naive_estimate(scenario.sample(ROWS)), 3)


def test_simpsons_paradox_reverses_within_each_group():
    data = scenarios.simpsons_paradox().sample(20_000)
    healed = data["Healed"] == "yes"
    rates = healed.groupby([data["Burn"], data["Specialist unit"]], observed=True).mean().unstack()
    assert (rates["yes"] > rates["no"]).all()


def test_selection_opens_a_path_even_when_nothing_is_adjusted_for():
    scenario = scenarios.selection()
    assert scenario.estimate(scenario.sample(), adjust=[], baseline=True).biased
    assert not slem.is_adjustment_set(scenario.dag, scenario.treatment, scenario.outcome, [])


def test_moderation_hides_behind_an_average_of_zero():
    scenario = scenarios.moderation()
    data = scenario.sample(ROWS)
    assert near(scenario.naive_estimate(data), 0)
    question = (scenario.treatment, scenario.outcome, "Rainfall")
    true = scenario.truth().moderation(*question, values=[350, 850])["estimate"]
    assert list(true) == pytest.approx([-1, 1])
    learner = slem.DAGLearner(scenario.dag).fit(data)
    found = learner.moderation(*question, values=[350, 850], replicates=0)["estimate"]
    np.testing.assert_allclose(found, true, atol=0.2)


def test_an_unmeasured_confounder_is_refused():
    scenario = scenarios.unmeasured_confounder()
    data = scenario.sample()
    assert scenario.true_effect() == 0 and scenario.naive_estimate(data).ci_low > 3
    with pytest.raises(NotIdentifiedError, match="Health-mindedness"):
        scenario.estimate(data, baseline=True)


def test_poor_overlap_is_reported_and_goes_with_its_cause():
    scenario = scenarios.poor_overlap()
    assert scenario.true_effect() == pytest.approx(40, abs=0.5)
    assert scenario.naive_estimate(scenario.sample()).ci_low > 80
    assert scenario.estimate(scenario.sample()).poor_overlap
    lenient = scenario.with_parameters(strictness=1)
    answer = lenient.estimate(lenient.sample())
    assert not answer.poor_overlap and near(answer, 40)


@pytest.mark.parametrize("position, truth", [(0, 0.25), (1, 1), (2, 1), (3, 1)])
def test_the_quartet_shares_its_statistics_and_not_its_causes(position, truth):
    scenario = scenarios.quartet()[position]
    crowd = scenario.sample(200_000)[["Overtime", "Sleep trouble", "Exhaustion"]]
    np.testing.assert_allclose(crowd.mean(), [20, 40, 50], rtol=0.01)
    np.testing.assert_allclose(crowd.cov(), [[25, 30, 25], [30, 100, 70], [25, 70, 100]], rtol=0.02)
    assert scenario.true_effect() == pytest.approx(truth)
    data = scenario.sample()
    assert far(scenario.naive_estimate(data), truth) and near(scenario.estimate(data), truth)


@pytest.mark.parametrize("scenario", scenarios.catalogue(), ids=lambda scenario: scenario.title)
def test_the_experiment_finds_the_truth_and_every_slider_end_works(scenario):
    for_everyone = replace(scenario, instrument=None).true_effect()
    assert near(scenario.experiment(20_000), for_everyone)
    for name, parameter in scenario.world.parameters.items():
        for value in (parameter.low, parameter.high):
            data = scenario.with_parameters(**{name: value}).sample(200)
            assert data[scenario.treatment].nunique() > 1


def test_a_question_must_be_about_measured_variables():
    world = scenarios.m_bias().world
    with pytest.raises(SlemError, match="'Schooling' is not measured"):
        scenarios.Scenario(world, "Schooling", "Memory")
