import json
import re

import ipywidgets
import numpy as np
import pytest

from slem import SlemError, scenarios
from slem_widgets import Classroom, Explorer


@pytest.fixture
def opened():
    made = []

    def open_it(kind, *arguments, **options):
        made.append(kind(*arguments, baseline=True, **options))
        return made[-1]

    yield open_it
    for widget in made:
        widget.close()


def live_widgets():
    return set(ipywidgets.widgets.widget._instances)


def test_controls_change_the_sample_and_the_world(opened):
    explorer = opened(Explorer, scenarios.confounding()).wait()
    study, first = explorer.scenario, explorer.estimate.estimate
    study.new_sample()
    assert explorer.estimate.estimate != first
    study.seed = 0
    assert explorer.estimate.estimate == first
    study.rows, study.revealed, study.experiment = 2000, True, True
    study.parameters = {"effect": -4}
    assert explorer.estimate.n == 2000
    assert explorer.state.truth.effect("Tutoring", "Exam mark") == pytest.approx(-4)
    for estimate in (explorer.estimate, explorer.state.comparisons["Experiment"]):
        assert abs(estimate.estimate + 4) < 3 * estimate.se


@pytest.mark.parametrize(
    "name, value", [("rows", 3), ("rows", "many"), ("seed", -1), ("parameters", {"efect": 1})]
)
def test_a_bad_setting_changes_nothing(opened, name, value):
    explorer = opened(Explorer, scenarios.confounding()).wait()
    before = getattr(explorer.scenario, name), explorer.state.data
    with pytest.raises(SlemError):
        setattr(explorer.scenario, name, value)
    assert getattr(explorer.scenario, name) == before[0] and explorer.state.data is before[1]


def test_the_pile_tells_bias_from_variance(opened):
    explorer = opened(Explorer, scenarios.confounding())
    piles = []
    for rows in (100, 2000):
        explorer.scenario.rows = rows
        explorer.scenario.repeat(14)
        piles.append(explorer.wait().scenario.repeats.table)
    small, large = piles
    assert len(small) == len(large) == 15
    assert large.loc[0, "yours"] == explorer.estimate.estimate
    assert (large.std() < small.std() / 2).all()
    np.testing.assert_allclose(large[["yours", "experiment"]].mean(), 3, atol=0.4)
    assert min(small["naive"].mean(), large["naive"].mean()) > 6
    explorer.adjusted = []
    assert len(explorer.wait().scenario.repeats.table) == 1


def test_a_unit_leaves_the_pile_standing(opened):
    explorer = opened(Explorer, scenarios.confounding())
    explorer.scenario.repeat(2)
    before = explorer.wait().scenario.repeats.table
    explorer.units = {"Exam mark": "stars"}
    assert len(before) == 3 and explorer.wait().scenario.repeats.table.equals(before)


def test_a_question_that_cannot_be_put_has_no_pile(opened):
    explorer = opened(Explorer, scenarios.confounding()).wait()
    (cause,) = explorer.dag.pred["Tutoring"]
    variable = explorer.state.variables[cause]
    explorer.among = {cause: (variable.low, variable.mean)}
    assert "slem-dots" in explorer.wait().repeats_plot.picture.value
    explorer.state.reverse_arrow(cause, "Tutoring")
    assert "slem-dots" not in explorer.wait().repeats_plot.picture.value
    assert "is affected by" in str(explorer.state.refusal) and not explorer.state.error


def test_nothing_of_the_last_sample_stands_beside_a_new_one(opened):
    explorer = opened(Explorer, scenarios.confounding()).wait()
    explorer.tabs.select("Export")
    explorer.scenario.experiment = True
    assert explorer.state.comparisons
    with explorer.state.as_one():
        explorer.scenario.seed = 7
        assert not explorer.state.comparisons
    files = {file["name"]: file["text"] for file in explorer.tabs.views["Export"].downloads.files}
    assert json.loads(files["study.json"])["scenario"]["seed"] == 7


def test_a_challenge_sends_nothing_that_gives_it_away(opened):
    scenario, before = scenarios.m_bias(), live_widgets()
    room = opened(Classroom, [scenario], challenge=True)
    explorer = room.explorer.wait()

    def sent():
        models = [ipywidgets.widgets.widget._instances[key] for key in live_widgets() - before]
        return json.dumps([model.get_state() for model in models], default=str)

    secrets = ["Sociability", "Schooling", "M-bias", "True effect", scenario.lesson[:30]]
    assert explorer.edges == [] and not [word for word in secrets if word in sent()]
    for name, value in [("revealed", True), ("experiment", True), ("parameters", {"link": 0})]:
        with pytest.raises(SlemError, match="Commit"):
            setattr(explorer.scenario, name, value)
    explorer.edges = [("Choir", "Memory")]
    assert explorer.scenario.commit().right
    assert "Sociability" in sent() and "True effect" in sent()


def test_the_classroom_keeps_drawings_and_frees_what_it_leaves(opened):
    before = live_widgets()
    room = opened(Classroom)
    room.challenge.value = True
    room.explorer.edges = [("Tutoring", "Exam mark")]
    left = room.explorer
    room.menu.index = 2
    assert left.state.closed and room.explorer.treatment == "Running club"
    room.menu.index = 0
    assert room.explorer.edges == [("Tutoring", "Exam mark")]
    room.close()
    assert live_widgets() <= before


def test_a_teachers_text_stays_text(opened):
    world = scenarios.World()

    @world.variable("<i>x</i>", unit="<u>")
    def x(draw):
        return draw.normal()

    @world.variable
    def y(draw, x):
        return draw.normal(x)

    story = scenarios.Scenario(world, "<i>x</i>", "y", title="<img>", story="<img>", lesson="<img>")
    explorer = opened(Explorer, story, challenge=True)
    explorer.scenario.commit()
    page = explorer.story.text.value + explorer.marking.text.value
    assert "&lt;img&gt;" in page and not [tag for tag in ("<img", "<i>", "<u>") if tag in page]


def test_the_marking_on_screen_gives_the_mark_and_follows_the_world(opened):
    explorer = opened(Explorer, scenarios.unmeasured_confounder(), challenge=True)
    explorer.edges = [("Age", "Fitness")]
    explorer.scenario.commit()
    marking = explorer.wait().marking.text
    assert "you assumed it" in marking.value and "Mark: 1 of 5" in marking.value
    assert "Supplement → Fitness has a strength of zero" in marking.value
    assert "changed it since" not in marking.value
    explorer.scenario.parameters = {"effect": 3}
    assert "changed it since" in marking.value and "strength of zero" not in marking.value
    explorer.scenario.commit()
    assert "acts along" in marking.value and "changed it since" not in marking.value


def test_a_challenge_needs_a_scenario():
    with pytest.raises(SlemError, match="needs a scenario"):
        Explorer(scenarios.confounding().sample(), challenge=True)
    with pytest.raises(SlemError, match="list of one or more"):
        Classroom(["confounding"])


def test_the_pile_is_in_the_headlines_percentage_points(opened):
    explorer = opened(Explorer, scenarios.simpsons_paradox())
    explorer.scenario.revealed = True
    explorer.wait()
    pile = explorer.repeats_plot.picture.value
    assert float(re.search(r"truth ([\d.]+)", pile)[1]) == pytest.approx(12, abs=0.3)


def test_marking_a_variable_starts_a_new_pile_and_outdates_the_marking(opened):
    explorer = opened(Explorer, scenarios.confounding(), challenge=True)
    explorer.edges = list(scenarios.confounding().dag.edges)
    explorer.scenario.commit()
    explorer.scenario.repeat(2)
    marking = explorer.wait().marking.text
    assert len(explorer.scenario.repeats.table) == 3 and "edited since" not in marking.value
    dag = explorer.dag.copy()
    dag.nodes["Family income"]["selected"] = True
    explorer.state.change(dag=dag)
    assert len(explorer.wait().scenario.repeats.table) == 1 and "edited since" in marking.value
