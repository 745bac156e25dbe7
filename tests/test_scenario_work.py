"""What a student did with a scenario can be read off and put back."""

from dataclasses import replace

import pytest

from slem import SlemError, scenarios
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.teaching.attempt import UNTOUCHED
from slem_widgets.teaching.scenario_state import ScenarioState, opening_arguments

SCENARIO = replace(scenarios.confounding(), rows=200, seed=7)


@pytest.fixture
def challenge():
    states = []

    def open_one(scenario=SCENARIO):
        states.append(ExplorerState(**opening_arguments(scenario, None, True), baseline=True))
        opened = ScenarioState(states[-1], scenario, challenge=True)
        opened.state.wait()
        return opened

    yield open_one
    for state in states:
        state.close()


def test_work_comes_back_with_its_first_and_latest_commits(challenge):
    work = challenge()
    assert work.attempt.at == UNTOUCHED and work.seed == 7 and not work.attempt.parameters
    work.state.add_arrow("Tutoring", "Exam mark")
    work.commit()
    first = work.state.estimate.estimate
    for seed in (8, 9):
        work.seed, work.rows, work.parameters = seed, 300, {"confounding": 2}
        work.state.edges = list(SCENARIO.dag.edges)
        work.commit()
    assert [(each.seed, each.revealed) for each in work.commits] == [(7, False), (9, True)]
    assert work.commits[0].estimate == first

    again = challenge()
    again.restore(work.attempt, work.commits)
    again.state.wait()
    assert (again.attempt, again.commits) == (work.attempt, work.commits)
    assert again.feedback == work.feedback and again.revealed and not again.locked
    assert again.state.data.equals(work.state.data)
    assert again.state.truth is not None


def test_a_commit_that_outruns_its_estimate_still_gets_it(challenge):
    work = challenge()
    with work.state.by_mouse():
        work.state.add_arrow("Tutoring", "Exam mark")
        work.commit()
    work.state.wait()
    assert work.commits[0].estimate == work.state.estimate.estimate


def test_an_answer_to_another_question_is_no_estimate(challenge):
    work = challenge()
    work.state.change(dag=SCENARIO.dag, control="yes", treated="no")
    assert work.state.estimate and work.attempt.estimate is None


def test_work_without_a_commit_reveals_nothing(challenge):
    work = challenge()
    work.restore(replace(work.attempt, revealed=True))
    assert work.locked and not work.revealed and work.state.truth is None


@pytest.mark.parametrize("damage", [{"rows": 5}, {"seed": -1}, {"parameters": {"tilt": 1}}])
def test_work_that_does_not_fit_changes_nothing(challenge, damage):
    work = challenge()
    blank = work.attempt
    work.state.add_arrow("Tutoring", "Exam mark")
    before = work.attempt
    with pytest.raises(SlemError):
        work.restore(replace(blank, **damage))
    assert work.attempt == before


def test_a_version_can_take_over_once_the_name_is_known(challenge):
    work, own = challenge(), SCENARIO.version("student 1")
    work.obstacle = "Type your name first."
    with pytest.raises(SlemError, match="your name"):
        work.commit()
    work.restore(replace(work.attempt, seed=own.seed), scenario=own)
    assert work.locked and work.state.data.equals(own.sample()) and not work.attempt.parameters
