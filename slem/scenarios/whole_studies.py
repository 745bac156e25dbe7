"""Scenarios with several things going on at once, as in a study of one's own."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def volunteering() -> Scenario:
    world = World(
        hidden=Parameter(1, 0, 3, "Pull of being outgoing", secret=True),
        effect=Parameter(1, -3, 5, "Points not by way of friends", secret=True),
    )

    @world.variable("Age", unit="years")
    def age(draw):
        return np.round(draw.uniform(60, 85))

    @world.variable("Health", unit="points")
    def health(draw, age):
        return np.round(draw.normal(60 - 0.6 * (age - 72), 9))

    @world.variable("Being outgoing", latent=True)
    def outgoing(draw):
        return draw.normal()

    @world.variable("Volunteering", levels=NO_YES)
    def volunteers(draw, age, health, outgoing, hidden):
        able = -0.04 * (age - 72) + 0.065 * (health - 60)
        return draw.logistic(-0.3 + able + 0.5 * hidden * outgoing)

    @world.variable("Friends", unit="people")
    def friends(draw, volunteers):
        return np.round(draw.normal(7 + 2 * volunteers, 2).clip(0))

    @world.variable("Wellbeing", unit="points")
    def wellbeing(draw, age, health, outgoing, volunteers, friends, effect):
        usual = 55 - 0.2 * (age - 72) + 0.45 * (health - 60) + 3 * outgoing
        return np.round(draw.normal(usual + effect * volunteers + 1.5 * (friends - 7), 5))

    return Scenario(
        world,
        "Volunteering",
        "Wellbeing",
        naive=["Age", "Friends", "Health"],
        rows=1500,
        title="Volunteering in retirement",
        topic="Sensitivity to a hidden cause",
        story="Among retired people, the younger and the healthier volunteer more, and feel "
        "better in any case. Health declines with age. Volunteering brings friends, who raise "
        "wellbeing, and it may help in other ways too. Outgoing people also volunteer more and "
        "feel better, but nobody measured that. What does volunteering do for wellbeing?",
        task="Remove Being outgoing, and see under Assumptions how much it could matter.",
        lesson="With a confounder missing, the interval can miss the truth. A sensitivity "
        "analysis says how strong that confounder must be to change the conclusion.",
    )


def night_shifts() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "Debt's pull on night work"),
        effect=Parameter(2, -2, 6, "Points not by way of snacking", secret=True),
    )

    @world.variable("Debt", unit="thousand")
    def debt(draw):
        return np.round(draw.uniform(0, 30), 1)

    @world.variable("Night shifts", levels=NO_YES)
    def nights(draw, debt, confounding):
        return draw.logistic(0.11 * confounding * (debt - 15))

    @world.variable("Snacking", unit="snacks a week")
    def snacking(draw, nights):
        return np.round(draw.normal(10 + 4 * nights, 3).clip(0))

    @world.variable("Blood sugar", unit="points")
    def sugar(draw, debt, nights, snacking, effect):
        return draw.normal(85 + 0.4 * debt + 0.75 * (snacking - 10) + effect * nights, 5)

    @world.variable("Check-up", levels=NO_YES)
    def check_up(draw, nights, sugar):
        return draw.logistic(-1.2 + 2.4 * nights + 0.25 * (sugar - 93))

    return Scenario(
        world,
        "Night shifts",
        "Blood sugar",
        naive=["Check-up", "Debt", "Snacking"],
        title="Sugar on the night shift",
        topic="A confounder, a mediator and a collider",
        story="Warehouse staff in debt ask for night shifts, which pay more, and the strain of "
        "debt raises blood sugar. Night work leads to snacking, which raises it too, and may do "
        "other harm. At the end of the year, a nurse calls in night workers, and those with high "
        "blood sugar, for a check-up. What do night shifts do to blood sugar?",
        task="Under Assumptions, tick each variable in turn, and read why it helps or harms.",
        lesson="Of three columns that all go with both night work and blood sugar, only Debt "
        "should be adjusted for. A regression on everything finds almost nothing.",
    )
