import itertools
import pickle
from dataclasses import replace

import networkx as nx
import pytest

from slem import SlemError, scenarios
from slem.graph.dag import latents

INCOME, TUTORING, MARK = "Family income", "Tutoring", "Exam mark"
each_scenario = pytest.mark.parametrize("scenario", scenarios.catalogue(), ids=lambda s: s.title)


def marks(feedback):
    return {(m.kind, m.cause, m.effect): m.mattered for m in feedback.mistakes}


@each_scenario
def test_the_true_dag_gets_full_marks(scenario):
    feedback = scenario.feedback(scenario.dag)
    assert feedback.right and not feedback.mistakes and not feedback.path
    assert feedback.points == feedback.out_of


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
    assert not feedback.right and "enough to adjust for Family income" in feedback.verdict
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


def full(feedback):
    return feedback.points == feedback.out_of


def with_unmeasured(arrows, *names):
    dag = nx.DiGraph(arrows)
    dag.add_nodes_from(names, latent=True)
    return dag


@each_scenario
def test_one_arrow_is_not_praised(scenario):
    feedback = scenario.feedback([(scenario.treatment, scenario.outcome)])
    assert feedback.points == 0 and "sound" not in repr(feedback)
    assert ("leaves out part of the story" in feedback.headline()) == feedback.right


def test_an_empty_drawing_is_told_that_the_confounding_arrows_matter():
    feedback = scenarios.confounding().feedback(nx.empty_graph([TUTORING, MARK], nx.DiGraph))
    assert list(marks(feedback).values()) == [True] * 3 and feedback.points == 0


def test_a_capsule_that_does_nothing_needs_no_arrow():
    scenario = scenarios.unmeasured_confounder()
    drawn = scenario.dag
    drawn.remove_edge("Supplement", "Fitness")
    feedback = scenario.feedback(drawn)
    assert scenario.true_effect() == 0 and full(feedback) and not feedback.mistakes
    assert "acts along" in scenario.with_parameters(effect=0.1).feedback(drawn).verdict


def test_assuming_the_right_answer_earns_nothing_without_the_rest_of_the_story():
    feedback = scenarios.unmeasured_confounder().feedback("Age -> Supplement; Age -> Fitness")
    assert not feedback.right and feedback.path == ("Supplement", "Health-mindedness", "Fitness")


def test_error_terms_are_not_taken_for_common_causes():
    ends = ["Choir", "Museum visits", "Museum visits", "Memory"]
    drawn = with_unmeasured([*zip("ABCD", ends, strict=True), ("Choir", "Memory")], *"ABCD")
    assert scenarios.m_bias().feedback(drawn).points == 0


def test_a_student_is_told_how_their_own_name_was_read():
    arrows = [("U", end) for end in ("Supplement", "Fitness", "Age")] + [("Supplement", "Fitness")]
    feedback = scenarios.unmeasured_confounder().feedback(with_unmeasured(arrows, "U"))
    assert "Your U is read as Health-mindedness." in feedback.verdict


def test_a_sound_analysis_with_poor_overlap_is_not_called_right_without_a_word():
    assert (
        "barely overlap" in scenarios.poor_overlap().feedback(scenarios.poor_overlap().dag).verdict
    )


def test_a_misleading_choice_is_not_blamed_on_arrows_off_its_path():
    scenario = scenarios.night_shifts()
    drawn = scenario.dag
    drawn.remove_edges_from([("Debt", "Blood sugar"), ("Snacking", "Blood sugar")])
    assert marks(scenario.feedback(drawn, adjusted=["Debt", "Snacking"])) == {
        ("missing", "Debt", "Blood sugar"): False,
        ("missing", "Snacking", "Blood sugar"): True,
    }


def test_effects_that_cancel_are_not_called_no_effect():
    for scenario in (scenarios.moderation(), scenarios.mediator().with_parameters(direct=6)):
        feedback = scenario.feedback(nx.create_empty_copy(scenario.dag))
        assert abs(scenario.true_effect()) < 0.01
        assert not feedback.right and "near zero" in feedback.verdict


def test_a_confounder_that_is_switched_off_biases_nothing_but_is_still_in_the_story():
    feedback = scenarios.confounding().with_parameters(confounding=0).feedback([(TUTORING, MARK)])
    assert feedback.right and not feedback.faithful


@each_scenario
def test_the_story_gets_a_full_mark_at_the_end_of_every_slider(scenario):
    for name, parameter in scenario.world.parameters.items():
        for value in (parameter.low, parameter.high):
            assert full(scenario.with_parameters(**{name: value}).feedback(scenario.dag))


@pytest.mark.parametrize("make", [scenarios.mediator, scenarios.night_shifts, scenarios.dropout])
def test_a_direct_route_beside_a_mediator_must_be_drawn_if_the_story_tells_of_one(make):
    scenario = make()
    drawn = scenario.dag
    drawn.remove_edge(scenario.treatment, scenario.outcome)
    feedback = scenario.feedback(drawn)
    assert feedback.right and feedback.out_of - feedback.points == (make is not scenarios.dropout)


@pytest.mark.parametrize("name", [INCOME, "family  income"])
def test_a_column_that_is_drawn_as_unmeasured_is_sent_back_unmarked(name):
    drawn = with_unmeasured([(name, TUTORING), (name, MARK), (TUTORING, MARK)], name)
    with pytest.raises(SlemError, match="the data have the column 'Family income'"):
        scenarios.confounding().feedback(drawn)


def test_what_the_story_leaves_open_costs_nothing():
    for scenario in (scenarios.unmeasured_confounder(), scenarios.quartet()[3]):
        drawn = scenario.dag
        drawn.add_edges_from(scenario.unstated)
        feedback = scenario.feedback(drawn)
        assert full(feedback) and "leaves it open" in repr(feedback)
        assert not full(replace(scenario, unstated=()).feedback(drawn))


def test_unmeasured_detail_costs_nothing():
    steps = [(INCOME, TUTORING), (INCOME, "Books"), ("Books", MARK), (TUTORING, MARK)]
    drawn = with_unmeasured([*steps, ("Talent", MARK)], "Books", "Talent")
    assert not scenarios.confounding().feedback(drawn).mistakes
    ends = ["Supplement", "Fitness"]
    for habits in (
        itertools.product(["Care", "Diet"], ends),
        [("Diet", "Supplement"), ("Diet", "Care"), ("Care", "Fitness")],
        [("Diet", "Care"), *itertools.product(["Care"], ends)],
    ):
        drawn = with_unmeasured([*habits, *itertools.product(["Age"], ends), ends], "Care", "Diet")
        assert not scenarios.unmeasured_confounder().feedback(drawn).mistakes


def test_unstated_arrows_are_checked():
    with pytest.raises(SlemError, match="pairs"):
        replace(scenarios.confounding(), unstated=(INCOME, MARK))
    with pytest.raises(SlemError, match="Did you mean 'Tutoring'"):
        replace(scenarios.confounding(), unstated=[("Tutorng", MARK)])


def test_a_world_that_grows_is_marked_as_it_now_is():
    scenario = scenarios.confounding()
    before = scenario.dag
    assert full(scenario.feedback(before))

    @scenario.world.variable("Prize")
    def prize(draw, mark):
        return draw.normal(mark)

    assert marks(scenario.feedback(before)) == {("missing", MARK, "Prize"): False}


def test_the_mark_is_a_plain_value():
    first, again = (scenarios.confounding().feedback([(TUTORING, MARK)]) for _ in range(2))
    assert pickle.loads(pickle.dumps(first)) == again


def small_dags(true):
    """Every DAG on up to four variables. Past that, unmeasured ones get only their true arrows.

    With five measured ones there are too many, so it is those within two changes of the truth.
    """
    hidden = latents(true) if len(true) > 4 else set()
    pairs = itertools.combinations(sorted(set(true) - hidden), 2)
    choices = [(None, pair, pair[::-1]) for pair in pairs]
    choices += [(None, arrow) for arrow in true.out_edges(sorted(hidden))]
    drawings = itertools.product(*choices)
    if len(true) - len(hidden) > 4:
        drawings = near(
            [next((a for a in each if a in set(true.edges)), None) for each in choices], choices
        )
    for arrows in drawings:
        drawn = nx.create_empty_copy(true)
        drawn.add_edges_from(filter(None, arrows))
        if nx.is_directed_acyclic_graph(drawn):
            yield drawn


def near(arrows, choices):
    found = set()
    for first, second in itertools.combinations(range(len(choices)), 2):
        for one, other in itertools.product(choices[first], choices[second]):
            found.add(tuple((dict(enumerate(arrows)) | {first: one, second: other}).values()))
    return found


def mended(arrows, mistakes):
    arrows = set(arrows)
    for mistake in mistakes:
        arrow = (mistake.cause, mistake.effect)
        arrows -= {arrow, arrow[::-1]}
        if mistake.kind != "extra":
            arrows.add(arrow)
    return frozenset(arrows)


@each_scenario
def test_every_small_dag_is_marked_by_the_story_the_truth_and_the_same_rules(scenario):
    true, question = scenario.dag, (scenario.treatment, scenario.outcome)
    direct = {(name, scenario.outcome) for name in scenario.treatments}
    only_routes = {ends for ends in direct if list(nx.all_simple_paths(true, *ends)) == [[*ends]]}
    left_open = {*scenario.unstated, *only_routes}
    effect, hidden = scenario.true_effect(), latents(true)
    acts = nx.has_path(nx.restricted_view(true, [], scenario.idle_arrows), *question)
    assert acts or effect == 0
    marked = {frozenset(dag.edges): (dag, scenario.feedback(dag)) for dag in small_dags(true)}
    counted = {}
    for arrows, (drawn, feedback) in marked.items():
        tells_the_story = arrows - left_open == true.edges - left_open
        assert feedback.faithful == tells_the_story and feedback.points >= 0
        assert full(feedback) == (tells_the_story and feedback.right) == ("✓" in repr(feedback))
        connected = [nx.has_path(drawn, *ends) for ends in direct]
        if not any(connected):
            assert not feedback.right if acts else feedback.right >= tells_the_story
            assert ("near zero" in feedback.verdict) == (acts and abs(effect) < 0.01)
        elif tells_the_story and all(connected) and (left_open & direct <= arrows or not hidden):
            assert feedback.right
        assert nx.is_path(true.to_undirected(as_view=True), feedback.path)
        assert acts or feedback.path != question

        culprits = [mistake for mistake in feedback.mistakes if mistake.mattered]
        assert feedback.right != bool(culprits)
        if (next_attempt := mended(arrows, culprits)) in marked:  # or else it has a loop
            assert marked[next_attempt][1].right
        for mistake in feedback.mistakes:
            same = (mistake.kind, mistake.cause, mistake.effect)
            assert counted.setdefault(same, mistake.counts) == mistake.counts
            assert "not matter" not in mistake.sentence()
            if mistake.counts and (next_attempt := mended(arrows, [mistake])) in marked:
                assert marked[next_attempt][1].points >= feedback.points
