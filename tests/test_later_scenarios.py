"""The scenarios of lessons 7, 8 and 12 show what their texts say."""

import pytest

from slem import DAGLearner, scenarios
from tests.test_scenarios import far, near

QUICK = {"learner_list": ["LR", "poly"]}


@pytest.mark.parametrize(
    "make, truth",
    [
        (scenarios.missing_arrow, 0.2),
        (scenarios.rival_stories, 0),
        (scenarios.breakfast_club, 3.6),
        (scenarios.home_visits, -3),
        (scenarios.flu_jab, -2),
        (scenarios.night_shifts, 5),
    ],
)
def test_the_naive_analysis_misleads_and_the_dag_recovers(make, truth):
    scenario = make()
    data = scenario.sample(5000)
    assert scenario.true_effect() == pytest.approx(truth, abs=0.01)
    assert far(scenario.naive_estimate(data), truth)
    assert near(scenario.estimate(data, **QUICK), truth)


def test_any_arrow_left_out_of_the_breakfast_club_is_noticed():
    scenario = scenarios.breakfast_club()
    learner = DAGLearner(scenario.dag, baseline=True).fit(scenario.sample())
    assert not learner.test_dag()["violated"].any()
    for arrow in scenario.dag.edges:
        drawn = scenario.dag
        drawn.remove_edge(*arrow)
        tests = learner.with_dag(drawn).test_dag()
        assert set(arrow) in map(set, tests.loc[tests["violated"], "arrow"])


def test_adjusting_for_the_clinic_costs_overlap_and_precision():
    scenario = scenarios.flu_jab()
    needed, needless = (
        scenario.estimate(scenario.sample(), adjust=names, **QUICK)
        for names in (None, ["Age", "Asthma", "Clinic on site"])
    )
    assert needless.poor_overlap and not needed.poor_overlap and not needless.biased
    assert needless.se > 1.5 * needed.se
