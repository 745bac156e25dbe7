"""Scenarios in which the rows that can be seen are not like the rest."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def dropout() -> Scenario:
    world = World(
        dropout=Parameter(1, 0, 1.5, "Symptoms' push to leave"),
        effect=Parameter(-6, -10, 0, "Early points from therapy", secret=True),
    )

    @world.variable("Therapy", levels=NO_YES)
    def therapy(draw):
        return draw.chance(0.5)

    @world.variable("Early symptoms", unit="points")
    def early(draw, therapy, effect):
        return draw.normal(30 + effect * therapy, 6)

    @world.variable("Depression", unit="points")
    def depression(draw, therapy, early):
        return draw.normal(early - 3 - 2 * therapy, 3)

    @world.variable("Came back", levels=NO_YES, shows="Depression")
    def came_back(draw, therapy, early, dropout):
        return draw.logistic(3.5 * therapy - 0.25 * dropout * (early - 29) * (1 - therapy))

    return Scenario(
        world,
        "Therapy",
        "Depression",
        unstated=[("Therapy", "Depression")],
        rows=2000,
        title="The empty chairs",
        topic="Dropout",
        story="A coin toss gives patients therapy or a waiting list. All are scored for early "
        "symptoms, which therapy eases and which tend to last. Depression is scored at six "
        "months, in those who come back. Nearly all in therapy do. On the waiting list, those "
        "with bad early symptoms give up on the study. What does therapy do to depression?",
        task="Under Details, compare Unadjusted with the Answer. Then slide the push to 0.",
        lesson="The waiting list lost its worst cases, so it looks better than it was. Their early "
        "symptoms were recorded, and tell us how they would have scored.",
    )


def hidden_gaps() -> Scenario:
    world = World(
        shame=Parameter(1, 0, 2, "Weight gain's push to stay away"),
        effect=Parameter(-4, -8, 2, "Kilograms from the diet", secret=True),
    )

    @world.variable("Diet", levels=NO_YES)
    def diet(draw):
        return draw.chance(0.5)

    @world.variable("Weight gain", unit="kg")
    def gain(draw, diet, effect):
        return draw.normal(1 + effect * diet, 4)

    @world.variable("Weighed", levels=NO_YES, shows="Weight gain")
    def weighed(draw, gain, shame):
        return draw.logistic(0.5 - 0.8 * shame * gain)

    return Scenario(
        world,
        "Diet",
        "Weight gain",
        rows=2000,
        title="The weigh-in nobody wanted",
        topic="Missing not at random",
        story="Volunteers are put on a diet or not, by lot, and asked to be weighed a year later. "
        "Most step on their own scales first. Whichever group they are in, the more they have "
        "gained, the less likely they are to turn up. What does the diet do?",
        task="Run the experiment, in which everyone is weighed. Would a larger sample do as well?",
        lesson="When the missing number is itself the reason for the gap, nothing in the data can "
        "stand in for it. The remedy is to go and weigh some of those who stayed away.",
    )


def survey_weights() -> Scenario:
    world = World(
        oversampling=Parameter(8, 1, 12, "Oversampling of the old"),
        effect=Parameter(-10, -15, 0, "Points for the old", secret=True),
    )

    @world.variable("Age group", levels=("under 70", "70 or over"))
    def old(draw):
        return draw.chance(0.2)

    @world.variable("Dog", levels=NO_YES)
    def dog(draw, old):
        return draw.chance(0.6 - 0.3 * old)

    @world.variable("Loneliness", unit="points")
    def loneliness(draw, old, dog, effect):
        return draw.normal(35 + 18 * old + effect * (0.1 + 0.9 * old) * dog, 6)

    @world.variable("Weight", samples=True)
    def sampled(old, oversampling):
        return np.where(old, 1, 1 / oversampling)

    return Scenario(
        world,
        "Dog",
        "Loneliness",
        moderator="Age group",
        naive=["Age group"],
        rows=3000,
        title="A dog for everyone",
        topic="Survey weights",
        story="A national survey asks about dogs and loneliness. To hear from enough old people, "
        "it picks them far more often than the young, and gives each row a weight. The old are "
        "lonelier, and fewer keep a dog. What would a dog do for the nation's average adult?",
        task="Compare Naive with the answer. Then oversample less.",
        lesson="Dogs do most for the old, who fill the sample but not the country. Adjusting for "
        "age makes the comparison fair. Only the weights make it about the right people.",
    )


def missing_confounder() -> Scenario:
    world = World(
        reluctance=Parameter(1, 0, 2, "Wellbeing's pull on answering"),
        effect=Parameter(6, 0, 12, "Points from a garden", secret=True),
    )

    @world.variable("Income", unit="thousand a year")
    def income(draw):
        return np.round(draw.normal(45, 10), 1)

    @world.variable("Garden", levels=NO_YES)
    def garden(draw, income):
        return draw.logistic(0.06 * (income - 45))

    @world.variable("Wellbeing", unit="points")
    def wellbeing(draw, income, garden, effect):
        return draw.normal(55 + 0.3 * (income - 45) + effect * garden, 6)

    @world.variable("Gave income", levels=NO_YES, shows="Income")
    def gave(draw, wellbeing, reluctance):
        return draw.logistic(0.3 * reluctance * (wellbeing - 56))

    return Scenario(
        world,
        "Garden",
        "Wellbeing",
        naive=["Income"],
        rows=2000,
        title="Prefer not to say",
        topic="Gaps in a confounder",
        story="Do gardens raise wellbeing? A higher income buys a garden, and raises wellbeing in "
        "other ways too. Everyone in a survey rated their wellbeing, but many skipped the last "
        "question, on income. How low they felt was the only thing that made them skip it.",
        task="Compare Naive, which drops the rows with gaps, with the answer, which fills them.",
        lesson="Dropping the rows with gaps selects on the outcome, and shrinks the effect. As the "
        "reason for the gaps was recorded, they can be filled, and every row counts.",
    )
