import itertools
import random

import networkx as nx
import pytest

from slem import SlemError, scenarios

INCOME, TUTORING, MARK = "Family income", "Tutoring", "Exam mark"


def marks(feedback):
    return {(m.kind, m.cause, m.effect): m.mattered for m in feedback.mistakes}


@pytest.mark.parametrize("scenario", scenarios.catalogue(), ids=lambda scenario: scenario.title)
def test_the_true_dag_gets_full_marks(scenario):
    feedback = scenario.feedback(scenario.dag)
    assert feedback.right and not feedback.mistakes and not feedback.path


def test_a_forgotten_confounder_names_the_back_door():
    feedback = scenarios.confounding().feedback([(TUTORING, MARK)])
    assert not feedback.right and feedback.path == (TUTORING, INCOME, MARK)
    assert "Tutoring ← Family income → Exam mark" in feedback.verdict
    assert marks(feedback) == {("missing", INCOME, MARK): True, ("missing", INCOME, TUTORING): True}


def test_a_missing_arrow_that_leaves_the_adjustment_alone_does_not_matter():
    feedback = scenarios.confounding().feedback([(TUTORING, MARK), (INCOME, MARK)])
    assert feedback.right and marks(feedback) == {("missing", INCOME, TUTORING): False}


def test_a_mediator_taken_for_a_confounder():
    drawn = "Salt -> Class\nSalt -> BP\nClass -> BP"
    drawn = drawn.replace("Class", '"Cooking class"').replace("BP", '"Blood pressure"')
    feedback = scenarios.mediator().feedback(drawn)
    assert marks(feedback) == {("reversed", "Cooking class", "Salt"): True}
    assert feedback.path == ("Cooking class", "Salt", "Blood pressure")


def test_harmless_and_harmful_mistakes_are_told_apart():
    drawn = [("Choir", "Memory"), ("Museum visits", "Memory")]
    feedback = scenarios.m_bias().feedback(drawn)
    assert feedback.path == ("Choir", "Sociability", "Museum visits", "Schooling", "Memory")
    assert marks(feedback)["extra", "Museum visits", "Memory"]
    survey = scenarios.unmeasured_confounder().feedback(
        [("Supplement", "Fitness"), ("Age", "Fitness")]
    )
    assert marks(survey) == {
        ("missing", "Age", "Supplement"): False,
        ("missing", "Health-mindedness", "Fitness"): True,
        ("missing", "Health-mindedness", "Supplement"): True,
    }


def test_a_student_may_name_the_unmeasured_variable_freely():
    scenario = scenarios.unmeasured_confounder()
    feedback = scenario.feedback(nx.relabel_nodes(scenario.dag, {"Health-mindedness": "Habits"}))
    assert feedback.right and not feedback.mistakes and "no adjustment" in feedback.verdict


def test_an_invented_hidden_cause_leads_to_a_needless_refusal():
    scenario = scenarios.confounding()
    drawn = scenario.dag
    drawn.add_node("Luck", latent=True)
    drawn.add_edges_from([("Luck", TUTORING), ("Luck", MARK)])
    feedback = scenario.feedback(drawn)
    assert not feedback.right and "adjusting for Family income does" in feedback.verdict
    assert marks(feedback) == {("extra", "Luck", MARK): True, ("extra", "Luck", TUTORING): True}


def test_selection_counts_though_the_student_ignores_it():
    feedback = scenarios.selection().feedback([("Sleep course", "Sleep")])
    assert feedback.path == ("Sleep course", "Stayed in study", "Stress", "Sleep")


def test_the_students_own_adjustment_is_what_is_judged():
    scenario = scenarios.collider()
    feedback = scenario.feedback(scenario.dag, adjusted=["Physio"])
    assert not feedback.right and not feedback.mistakes
    assert feedback.path == ("Running club", "Physio", "Knee pain")


def test_an_unknown_variable_is_refused():
    with pytest.raises(SlemError, match="Did you mean 'Tutoring'"):
        scenarios.confounding().feedback([("Tutorng", MARK)])


@pytest.mark.parametrize("scenario", scenarios.catalogue(), ids=lambda scenario: scenario.title)
def test_any_drawing_is_marked_and_mending_what_mattered_is_enough(scenario):
    chance, true = random.Random(0), scenario.dag
    for _ in range(25):
        order = chance.sample(sorted(true), len(true))
        drawn = nx.create_empty_copy(true)
        drawn.add_edges_from(e for e in itertools.combinations(order, 2) if chance.random() < 0.5)
        feedback = scenario.feedback(drawn)
        assert feedback.right != any(mistake.mattered for mistake in feedback.mistakes)
        mended = true.copy()
        for mistake in (m for m in feedback.mistakes if not m.mattered):
            arrow = (mistake.cause, mistake.effect)
            mended.remove_edges_from([arrow])
            if mistake.kind != "missing":
                mended.add_edge(*(arrow if mistake.kind == "extra" else arrow[::-1]))
        if nx.is_directed_acyclic_graph(mended):
            assert scenario.feedback(mended).right
