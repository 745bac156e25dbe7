"""Scenarios in which something causes both the treatment and the outcome."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World

NO_YES = ("no", "yes")


def confounding() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "Income's pull on tutoring"),
        effect=Parameter(3, -5, 10, "Points from tutoring", secret=True),
    )

    @world.variable("Family income", unit="thousand a year")
    def income(draw):
        return np.round(55 * np.exp(draw.normal(0, 0.3)), 1)

    @world.variable("Tutoring", levels=NO_YES)
    def tutoring(draw, income, confounding):
        return draw.logistic(confounding * 3.3 * np.log(income / 55))

    @world.variable("Exam mark", unit="points")
    def mark(draw, income, tutoring, effect):
        return draw.normal(58 + 0.4 * (income - 55) + effect * tutoring, 6)

    return Scenario(
        world,
        "Tutoring",
        "Exam mark",
        title="The tutor's advertisement",
        topic="Confounding",
        story="An agency boasts that its tutored pupils score far above the rest. Its fees are "
        "steep, and families who can pay them also have books, quiet rooms and better schools. "
        "How many points does tutoring itself add?",
        task="Slide income's pull on tutoring to 0, and watch Unadjusted, under Details.",
        lesson="Income raises both tutoring and marks, so the raw gap credits tutoring with "
        "income's work. Comparing pupils of like income removes that.",
    )


def simpsons_paradox() -> Scenario:
    world = World(
        confounding=Parameter(0.6, 0, 0.8, "How strictly cases are sorted"),
        effect=Parameter(0.12, -0.1, 0.2, "Benefit of the specialist unit", secret=True),
    )

    @world.variable("Burn", levels=("mild", "severe"))
    def severe(draw):
        return draw.chance(0.5)

    @world.variable("Specialist unit", levels=NO_YES)
    def specialist(draw, severe, confounding):
        return draw.chance(0.5 + confounding * (severe - 0.5))

    @world.variable("Healed", levels=NO_YES)
    def healed(draw, severe, specialist, effect):
        return draw.chance(0.75 - 0.5 * severe + effect * specialist)

    return Scenario(
        world,
        "Specialist unit",
        "Healed",
        moderator="Burn",
        rows=2000,
        title="The burns unit's bad figures",
        topic="Simpson's paradox",
        story="Fewer patients heal within a month at the specialist burns unit than on ordinary "
        "wards, and a councillor wants it closed. Ambulance crews choose where to go after "
        "seeing the burn, and severe burns are slow to heal anywhere. Does the unit help?",
        task="Compare Unadjusted, under Details, with the effect for mild and for severe burns.",
        lesson="The unit does better with mild burns and with severe ones, yet worse overall, "
        "because it gets the severe ones. The DAG, not the table, says which figure to trust.",
    )


def nonlinear_confounding() -> Scenario:
    world = World(
        bend=Parameter(1, 0, 2, "Harm from extreme weather"),
        effect=Parameter(-4, -10, 5, "Calls added by an alert", secret=True),
    )

    @world.variable("Temperature", unit="°C")
    def temperature(draw):
        return np.round(draw.uniform(-6, 34), 1)

    @world.variable("Weather alert", levels=NO_YES)
    def alert(draw, temperature):
        return draw.logistic(-1.2 + 3 * ((temperature - 14) / 20) ** 2)

    @world.variable("Ambulance calls", unit="calls a day")
    def calls(draw, temperature, alert, bend, effect):
        return draw.normal(80 + bend * 30 * ((temperature - 14) / 20) ** 2 + effect * alert, 5)

    return Scenario(
        world,
        "Weather alert",
        "Ambulance calls",
        naive=["Temperature"],
        title="Alerts that seem to backfire",
        topic="Non-linear confounding",
        story="A city texts older residents on bitterly cold days and on very hot ones, when "
        "people are most likely to fall ill. Days with an alert have more ambulance calls, even "
        "in a regression that includes temperature. Do the alerts do harm?",
        task="Under Details, compare Linear with the Answer, then slide the harm down to 0.",
        lesson="The right variable with the wrong shape is not enough. Both ends of the "
        "thermometer bring alerts and calls, and a straight line through a U adjusts for nothing.",
    )


def unmeasured_confounder() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "Pull of health-mindedness"),
        effect=Parameter(0, -5, 5, "Points from the supplement", secret=True),
    )

    @world.variable("Age", unit="years")
    def age(draw):
        return np.round(draw.uniform(40, 80))

    @world.variable("Health-mindedness", latent=True)
    def minded(draw):
        return draw.normal()

    @world.variable("Supplement", levels=NO_YES)
    def supplement(draw, age, minded, confounding):
        return draw.logistic(0.03 * (age - 60) + 1.2 * confounding * minded)

    @world.variable("Fitness", unit="points")
    def fitness(draw, age, minded, supplement, effect):
        return draw.normal(60 - 0.4 * (age - 60) + 6 * minded + effect * supplement, 6)

    return Scenario(
        world,
        "Supplement",
        "Fitness",
        naive=["Age"],
        unstated=[("Age", "Health-mindedness")],
        title="The seaweed capsule",
        topic="An unmeasured confounder",
        story="People who take a seaweed supplement are fitter than others of their age. Older "
        "people buy more of it and are less fit. Buyers also tend to look after themselves in a "
        "hundred ways that the survey never asked about. Might the capsule work?",
        task="Run the experiment. Then ask whether a larger sample rescues the naive analysis.",
        lesson="No amount of data closes a path through something unmeasured. The honest answer "
        "from this survey is 'not identified'; a lottery for the capsule settles it.",
    )


def poor_overlap() -> Scenario:
    world = World(
        strictness=Parameter(6, 0, 10, "How strictly surgeons choose"),
        effect=Parameter(40, 0, 80, "Metres gained, on average", secret=True),
    )

    @world.variable("Frailty", unit="points")
    def frailty(draw):
        return np.round(draw.normal(50, 10), 1)

    @world.variable("Surgery", levels=NO_YES)
    def surgery(draw, frailty, strictness):
        return draw.logistic(-strictness * (frailty - 50) / 10)

    @world.variable("Walking distance", unit="metres in six minutes")
    def distance(draw, frailty, surgery, effect):
        # The frail would be harmed, but they are the ones never seen to have surgery.
        harm = 6 * np.maximum(frailty - 55, 0)
        average_harm = 11.87
        gain = effect + average_harm - harm
        return draw.normal(380 - 5 * (frailty - 50) + gain * surgery, 30)

    return Scenario(
        world,
        "Surgery",
        "Walking distance",
        title="The patients nobody operates on",
        topic="Poor overlap",
        story="Surgeons replace the hips of nearly all robust patients and almost no frail ones. "
        "Frailty also limits how far anyone can walk a year later. A health board asks what "
        "would happen if everybody on the waiting list had the operation.",
        task="Open the Overlap tab, then slide the surgeons' strictness down to 1.",
        lesson="The DAG is right and the confounder is measured, but the data hold no frail "
        "patient who had surgery. What it would do to them is a guess, and the result says so.",
        caveat="But where the groups barely overlap, the number is still a guess.",
    )
