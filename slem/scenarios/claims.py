"""Scenarios about what a DAG claims, and how far the data can check it."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def missing_arrow() -> Scenario:
    world = World(
        fumes=Parameter(1, 0, 2, "Harm from traffic's fumes", secret=True),
        effect=Parameter(0.2, 0, 0.5, "mmHg from a decibel", secret=True),
    )

    @world.variable("Traffic", unit="cars an hour")
    def traffic(draw):
        return np.round(draw.uniform(0, 1000))

    @world.variable("Noise", unit="decibels")
    def noise(draw, traffic):
        return np.round(draw.normal(42 + 0.024 * traffic, 3.5), 1)

    @world.variable("Blood pressure", unit="mmHg")
    def pressure(draw, traffic, noise, fumes, effect):
        return draw.normal(125 + 0.006 * fumes * traffic + effect * (noise - 54), 7)

    return Scenario(
        world,
        "Noise",
        "Blood pressure",
        rows=5000,
        title="The noisy road",
        topic="Testing a DAG",
        story="People whose bedrooms are noisy have higher blood pressure, and a council is "
        "offering double glazing. The noise comes from traffic. So do fumes, which raise blood "
        "pressure however quiet the room. What does the noise itself do?",
        task="Delete Traffic → Blood pressure. Then, under Assumptions, press Test the DAG.",
        lesson="Leaving an arrow out makes a claim that the data can contradict. A small sample "
        "may let a false claim pass, so a pass is no proof.",
    )


def rival_stories() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "Insomnia's pull on scrolling", secret=True),
        effect=Parameter(0, -3, 3, "Points from an hour's scrolling", secret=True),
    )

    @world.variable("Insomnia", unit="points")
    def insomnia(draw):
        return np.round(draw.normal(14, 4), 1)

    @world.variable("Scrolling", unit="hours")
    def scrolling(draw, insomnia, confounding):
        return np.round(draw.normal(3 + 0.15 * confounding * (insomnia - 14), 0.6), 1)

    @world.variable("Low mood", unit="points")
    def mood(draw, insomnia, scrolling, effect):
        return draw.normal(30 + 1.2 * (insomnia - 14) + effect * (scrolling - 3), 4)

    return Scenario(
        world,
        "Scrolling",
        "Low mood",
        title="Phones after midnight",
        topic="Rivals that the data cannot tell apart",
        story="Students who scroll through their phones at night are lower in mood. In this "
        "group the insomnia came first: those who cannot sleep reach for the phone, and bad "
        "nights bring them down. Would less scrolling lift their mood?",
        task="Under Assumptions, pin this drawing. Then reverse Insomnia → Scrolling.",
        lesson="Reversing one arrow changes the answer, yet both DAGs fit the data equally well. "
        "It takes an experiment, or knowing what came first, to choose.",
    )


def breakfast_club() -> Scenario:
    world = World(
        confounding=Parameter(1, 0, 2, "Hardship's pull on the club"),
        effect=Parameter(6, 0, 12, "Days at school that the club adds", secret=True),
    )

    @world.variable("Hardship", unit="points")
    def hardship(draw):
        return np.round(draw.normal(50, 10), 1)

    @world.variable("Early bus", levels=NO_YES)
    def bus(draw):
        return draw.chance(0.4)

    @world.variable("Breakfast club", levels=NO_YES)
    def club(draw, hardship, bus, confounding):
        return draw.logistic(-0.6 + 0.08 * confounding * (hardship - 50) + 1.2 * bus)

    @world.variable("Attendance", unit="days")
    def attendance(draw, hardship, club, effect):
        return np.round(draw.normal(165 - 0.3 * (hardship - 50) + effect * club, 5))

    @world.variable("Reading", unit="points")
    def reading(draw, hardship, attendance):
        return draw.normal(100 - 0.5 * (hardship - 50) + 0.6 * (attendance - 168), 6)

    return Scenario(
        world,
        "Breakfast club",
        "Reading",
        unstated=[("Breakfast club", "Reading")],
        rows=2000,
        title="Toast before lessons",
        topic="Many claims at once",
        story="A school's breakfast club is used most by children in hardship, and by those whose "
        "bus, by an accident of the timetable, comes early. Breakfast brings children in on more "
        "days, and days at school improve reading. Hardship keeps children at home, and holds "
        "back the reading even of those who come. What does the club do for reading?",
        task="Delete any arrow, and see whether Test the DAG, under Assumptions, notices.",
        lesson="The test can point to an arrow that you forgot. It cannot give its direction, "
        "and it never objects to an arrow too many. The story has to settle those.",
    )
