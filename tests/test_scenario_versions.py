"""A student's version has other numbers, and the same story, trap and marks."""

import numpy as np
import pytest

from slem import SlemError, scenarios
from slem.scenarios import Parameter, Scenario, World
from slem.scenarios.versions import candidates, plain_name

NAMES = [f"student {number}" for number in range(1, 31)]


def strengths(scenario):
    return {name: parameter.value for name, parameter in scenario.world.parameters.items()}


@pytest.mark.parametrize("at", range(len(scenarios.catalogue())))
def test_every_scenario_keeps_its_story_its_trap_and_its_marks(at):
    scenario = scenarios.catalogue()[at]
    truth, naive = scenario.true_effect(), scenario.naive_estimate(scenario.sample())
    lazy = [(scenario.treatment, scenario.outcome)]
    for name in NAMES[at % 15 :: 15]:  # `python -m benchmarks.versions` tries many more
        own = scenario.version(name)
        assert own.key == scenario.key and own.seed != scenario.seed
        assert strengths(own) != strengths(scenario) and own.idle_arrows == scenario.idle_arrows
        assert np.sign(own.true_effect()) == np.sign(truth)
        found = own.naive_estimate(own.sample())
        assert (found.ci_low > own.true_effect()) == (naive.ci_low > truth)
        assert (found.ci_high < own.true_effect()) == (naive.ci_high < truth)
        assert all(own.feedback(dag) == scenario.feedback(dag) for dag in (lazy, scenario.dag))


def test_keys_tell_the_scenarios_apart():
    assert len({each.key for each in scenarios.catalogue()}) == len(scenarios.catalogue())


def test_a_name_gives_one_version_however_it_is_typed():
    scenario = scenarios.confounding()
    own = scenario.version("étudiant 12")
    for typed in (" ÉTUDIANT\u00a0 12\n", "e\u0301tudiant12", "\ufeffétudiant １２"):
        assert scenario.version(typed).sample().equals(own.sample())
    assert not scenario.version("étudiant 13").sample().equals(own.sample())
    assert scenario.version("other").version("étudiant 12").sample().equals(own.sample())
    assert plain_name("l’étudiant 12–b") == plain_name("L'étudiant 12-B")
    assert scenario.version("  ") is own.version("") is scenario
    with pytest.raises(SlemError, match="must be text"):
        scenario.version(None)


def test_a_version_is_the_same_in_every_release_and_on_every_computer():
    first = next(candidates({"pull": Parameter(1, 0, 2)}, "A study", "student1"))
    assert first == ({"pull": 1.04}, 1904814193)


def own_world():
    """One arrow is a difference of two parameters, and another can give an impossible chance."""
    world = World(gain=1.1, loss=1.0, pull=0.45, dose=Parameter(2, 0, 4, fixed=True))

    @world.variable("Z")
    def z(draw):
        return draw.chance(0.5)

    @world.variable("X")
    def x(draw, z, pull):
        return draw.chance(0.5 + pull * z)

    @world.variable("Y")
    def y(draw, z, x, gain, loss, dose):
        return draw.normal(dose * z + (gain - loss) * x)

    return Scenario(world, "X", "Y", rows=300)


def test_a_lecturers_world_keeps_its_signs_its_limits_and_its_fixed_numbers():
    scenario = own_world()
    versions = [strengths(scenario.version(name)) for name in NAMES[:15]]
    assert all(v["gain"] > v["loss"] and v["pull"] <= 0.5 and v["dose"] == 2 for v in versions)
    assert len({v["gain"] for v in versions}) > 10


def test_a_world_without_parameters_gives_another_sample():
    world = World()
    world.variable("X")(lambda draw: draw.normal())
    world.variable("Y", causes=["X"])(lambda draw, *causes: draw.normal(causes[0]))
    scenario = Scenario(world, "X", "Y")
    assert not scenario.version("student 1").sample().equals(scenario.sample())
