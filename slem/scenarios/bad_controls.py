"""Scenarios in which holding a variable fixed is what does the damage."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def collider() -> Scenario:
    world = World(
        referral=Parameter(1, 0, 2, "Pain's pull on physio"),
        effect=Parameter(4, -5, 10, "Pain added by running", secret=True),
    )

    @world.variable("Running club", levels=NO_YES)
    def club(draw):
        return draw.chance(0.5)

    @world.variable("Knee pain", unit="points out of 100")
    def pain(draw, club, effect):
        return draw.normal(38 + effect * club, 10)

    @world.variable("Physio", unit="hours a year")
    def physio(draw, club, pain, referral):
        return np.maximum(draw.normal(8 + 4 * club + 0.25 * referral * (pain - 38), 2), 0)

    return Scenario(
        world,
        "Running club",
        "Knee pain",
        naive=["Physio"],
        title="Running, knees and the physiotherapist",
        topic="A collider",
        story="Places in a running club are given out by ballot, and knee pain is scored that "
        "summer. In the year after, people book physiotherapy if their knees hurt, and members "
        "book more because theirs is free. What does joining do to knee pain?",
        task="Press Paths above the graph, click Physio, and tick 'Adjust for'.",
        lesson="Physio is a common effect. Among people with equal hours of it, non-members must "
        "have worse knees, so adjusting makes running look protective. Leave colliders alone.",
    )


def selection() -> Scenario:
    world = World(
        dropout=Parameter(1, 0, 2, "Stress's push to drop out"),
        effect=Parameter(10, -20, 40, "Minutes from the course", secret=True),
    )

    @world.variable("Stress", unit="points")
    def stress(draw):
        return np.round(draw.normal(20, 5), 1)

    @world.variable("Sleep course", levels=NO_YES)
    def course(draw):
        return draw.chance(0.5)

    @world.variable("Sleep", unit="minutes a night")
    def sleep(draw, stress, course, effect):
        return draw.normal(410 - 7 * (stress - 20) + effect * course, 20)

    @world.variable("Stayed in study", levels=NO_YES, selects=True)
    def stayed(draw, stress, course, dropout):
        return draw.logistic(2 - 2.5 * course - 0.3 * dropout * (stress - 20))

    return Scenario(
        world,
        "Sleep course",
        "Sleep",
        title="The trial that lost its sleepers",
        topic="Selection",
        story="A coin toss decides who takes a demanding sleep course. Many on the course give up "
        "the study, as do people who were stressed at the start, and stress spoils sleep. You "
        "have only those who stayed. How much sleep does the course add?",
        task="Under Details, compare Unadjusted with the Answer, then slide stress's push to 0.",
        lesson="Keeping only those who stayed adjusts for a collider without your asking: the "
        "course group ends up calmer. Adjusting for stress closes the path that this opened.",
    )


def mediator() -> Scenario:
    world = World(
        salt_cut=Parameter(3, 0, 5, "Grams of salt cut"),
        direct=Parameter(-1, -6, 6, "Effect by other routes", secret=True),
    )

    @world.variable("Cooking class", levels=NO_YES)
    def lessons(draw):
        return draw.chance(0.5)

    @world.variable("Salt", unit="grams a day")
    def salt(draw, lessons, salt_cut):
        # A floor under the luck keeps salt positive, and leaves the cut the same for everybody.
        return np.maximum(draw.normal(10, 1.8), 5.5) - salt_cut * lessons

    @world.variable("Blood pressure", unit="mmHg")
    def pressure(draw, lessons, salt, direct):
        return draw.normal(118 + 2 * salt + direct * lessons, 7)

    return Scenario(
        world,
        "Cooking class",
        "Blood pressure",
        naive=["Salt"],
        title="The cooking class that did nothing",
        topic="A mediator wrongly adjusted for",
        story="A clinic invites a random half of its patients to a cooking class. They learn to "
        "use less salt, a known cause of high blood pressure. The walk there might help too. An "
        "analyst who controls for salt finds almost no benefit. What is the class's total effect?",
        task="Press Paths above the graph, click Salt, and tick 'Adjust for'. What is left?",
        lesson="Salt is how the class works. Holding it fixed removes most of the effect you "
        "set out to measure. For a total effect, do not adjust for a mediator.",
    )


def m_bias() -> Scenario:
    world = World(
        link=Parameter(1, 0, 1.5, "Schooling's pull on visits"),
        effect=Parameter(2, -5, 10, "Points from the choir", secret=True),
    )

    @world.variable("Sociability", latent=True)
    def sociability(draw):
        return draw.normal()

    @world.variable("Schooling", latent=True)
    def schooling(draw):
        return draw.normal()

    @world.variable("Museum visits", unit="visits a year")
    def visits(draw, sociability, schooling, link):
        return np.maximum(np.round(draw.normal(12 + 3 * sociability + 3 * link * schooling)), 0)

    @world.variable("Choir", levels=NO_YES)
    def choir(draw, sociability):
        return draw.logistic(2 * sociability)

    @world.variable("Memory", unit="points")
    def memory(draw, schooling, choir, effect):
        return draw.normal(60 + 7 * schooling + effect * choir, 4)

    return Scenario(
        world,
        "Choir",
        "Memory",
        naive=["Museum visits"],
        title="The choir and the museum pass",
        topic="M-bias",
        story="Does joining a choir help pensioners' memory? Sociable people join choirs and go "
        "to museums. Well-schooled people go to museums and remember more. Neither trait was "
        "recorded, but museum visits were, before anyone joined. The visits change nothing.",
        task="Press Paths above the graph, click Museum visits, and tick 'Adjust for'.",
        lesson="Being measured before the treatment does not make a variable safe. Museum visits "
        "is a collider between two hidden causes, and adjusting for it joins them up.",
    )
