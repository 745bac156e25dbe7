"""A scenario in large type: its naive DAG, its pages, and what a study file keeps of it."""

import json
from contextlib import closing

import pytest

from slem import scenarios
from slem.graph.dag import latents
from slem_widgets import Explorer
from slem_widgets.teaching.drawings import made_naive
from slem_widgets.teaching.hall_layout import for_hall
from slem_widgets.teaching.scenario_state import opening_arguments, true_dag


def explore(scenario, *arguments, **options):
    return closing(Explorer(scenario, *arguments, baseline=True, **options).wait())


@pytest.mark.parametrize("told", scenarios.catalogue(), ids=lambda told: told.title)
def test_the_naive_dag_holds_the_tempting_analysis_and_nothing_hidden(told):
    dag = made_naive(opening_arguments(told, None), told)["dag"]
    assert set(dag) == set(told.dag) - latents(told.dag)
    assert set(dag.pred[told.treatment]) == set(told.naive)
    assert set(dag.pred[told.outcome]) == {*told.treatments, *told.naive}
    places = dict(for_hall(true_dag(told)).nodes(data="pos"))
    assert dict(dag.nodes(data="pos")).items() <= places.items()


def test_it_opens_on_the_naive_answer_and_one_click_goes_either_way():
    told = scenarios.collider()
    with explore(told, presentation=True) as explorer:
        naive, shown = explorer.edges, explorer.demonstration
        assert set(explorer.estimate.adjusted_for) == {"Physio"}
        assert explorer.estimate.ci_high < 0 < told.true_effect()
        shown.true.click()
        assert explorer.wait().edges == sorted(told.dag.edges) and explorer.estimate.ci_low > 0

        explorer.adjusted = []
        explorer.state.remove_variable("Knee pain")
        shown.naive.click()
        assert (explorer.wait().edges, explorer.outcome) == (naive, "Knee pain")
        assert explorer.adjusted is None and explorer.estimate.ci_high < 0
        explorer.state.undo()
        assert "Knee pain" not in explorer.dag


def test_a_dag_that_is_given_stays_and_so_does_the_drawing_when_the_type_changes():
    told = scenarios.confounding()
    with explore(told, told.dag, presentation=True) as explorer:
        assert explorer.edges == sorted(told.dag.edges)
        explorer.demonstration.pages.value = "Assumptions"
        assert explorer.wait().state.doubts
        explorer.presentation = False
        assert not explorer.wait().state.doubts and explorer.effect_plot.chart.layers
        assert explorer.edges == sorted(told.dag.edges)


def test_a_challenge_gives_nothing_away_until_the_commit():
    with explore(scenarios.m_bias(), challenge=True, presentation=True) as explorer:
        shown, places = explorer.demonstration, dict(explorer.dag.nodes(data="pos"))
        shown.naive.click()
        assert explorer.wait().edges == [("Choir", "Memory")]
        assert dict(explorer.dag.nodes(data="pos")) == places
        shown.true.click()  # it is not on the page
        assert explorer.wait().edges == [("Choir", "Memory")]
        assert shown.pages.value == "The data" and "Samples" not in shown.pages.options
        assert json.loads(explorer.to_text("study"))["scenario"]["parameters"] == {}
        explorer.scenario.commit()
        assert shown.pages.value == "The true DAG"


def test_a_challenges_file_keeps_its_size_seed_and_world(tmp_path):
    options = {"challenge": True, "path": tmp_path / "study.json"}
    with explore(scenarios.confounding(), **options) as first:
        first.scenario.commit()
        first.scenario.rows, first.scenario.seed = 120, 4
        first.scenario.parameters = {"confounding": 0.25}
        rows = first.state.data
    for _ in range(2):
        with explore(scenarios.confounding(), **options) as again:
            assert again.state.data.equals(rows) and not again.autosave.remarks
