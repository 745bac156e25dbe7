"""Scenarios in which the DAG is easy, and the shapes of the models are the hard part."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def home_visits() -> Scenario:
    world = World(
        bend=Parameter(1, 0, 2, "Bend in age's effect"),
        jump=Parameter(0, 0, 20, "Jump in distress at 35"),
        effect=Parameter(-3, -8, 4, "Points added by the visits", secret=True),
    )

    @world.variable("Age", unit="years")
    def age(draw):
        return draw.uniform(16, 44)

    @world.variable("Home visits", levels=NO_YES)
    def visits(draw, age):
        return draw.logistic(-1.1 + 3 * ((age - 30) / 14) ** 2)

    @world.variable("Distress", unit="points")
    def distress(draw, age, visits, bend, jump, effect):
        by_age = -0.3 * (age - 30) + 24 * bend * ((age - 30) / 14) ** 2 + jump * (age >= 35)
        return draw.normal(30 + by_age + effect * visits, 4)

    return Scenario(
        world,
        "Home visits",
        "Distress",
        naive=["Age"],
        rows=2000,
        title="A nurse at the door",
        topic="Two models, two chances",
        story="Nurses offer home visits mostly to the youngest and the oldest new mothers, who "
        "are also the most often distressed. Visited mothers report more distress than the rest. "
        "What do the visits do?",
        task="Slide the bend to 0 and back, and watch the weights under Models.",
        lesson="Age bends both who is visited and who is distressed. The answer uses a model of "
        "each, and stays near the truth as long as one of the two has the right shape.",
    )


def flu_jab() -> Scenario:
    world = World(
        nearness=Parameter(1, 0, 2, "How much a clinic on site matters", fixed=True),
        effect=Parameter(-2, -5, 2, "Days added by the jab", secret=True),
    )

    @world.variable("Age", unit="years")
    def age(draw):
        return np.round(draw.uniform(20, 66))

    @world.variable("Asthma", levels=NO_YES)
    def asthma(draw):
        return draw.chance(0.25)

    @world.variable("Clinic on site", levels=NO_YES)
    def clinic(draw):
        return draw.chance(0.5)

    @world.variable("Flu jab", levels=NO_YES)
    def jab(draw, age, asthma, clinic, nearness):
        by_risk = -1.6 + 4.5 * ((age - 43) / 23) ** 2 + 1.2 * asthma
        return draw.logistic(by_risk + 8 * nearness * (clinic - 0.5))

    @world.variable("Days ill", unit="days")
    def days(draw, age, asthma, jab, effect):
        usual = 12 + 24 * ((age - 43) / 23) ** 2 + 5 * asthma
        return np.round(draw.normal(usual + effect * jab, 2.5).clip(0))

    return Scenario(
        world,
        "Flu jab",
        "Days ill",
        naive=["Age", "Asthma"],
        rows=3000,
        title="The jab at work",
        topic="A control that costs overlap",
        story="A firm urges its youngest and oldest staff, and those with asthma, to have a flu "
        "jab, since they are ill the most. Asthma is as common at every age. Half of the staff "
        "were drawn by lot for a clinic on site, which gives jabs and does nothing else. Few go "
        "without one there, and few get one elsewhere. What does the jab do to days of illness?",
        task="Under Assumptions, tick Clinic on site. Watch the interval, then open Overlap.",
        lesson="The clinic decides much of who has the jab, but is no confounder. Adjusting for "
        "it removes no bias, and leaves few like people to compare.",
    )
