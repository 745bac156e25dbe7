"""Scenarios with a treatment that is given twice, or an outcome that has to be waited for."""

# mypy: allow-untyped-defs

import numpy as np

from slem.scenarios.common_causes import NO_YES
from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World


def two_treatments() -> Scenario:
    world = World(
        referral=Parameter(1, 0, 1.5, "Anxiety's pull on autumn"),
        effect=Parameter(-5, -10, 0, "Summer points from spring", secret=True),
    )

    @world.variable("Spring course", levels=NO_YES)
    def spring(draw):
        return draw.chance(0.5)

    @world.variable("Summer anxiety", unit="points")
    def summer(draw, spring, effect):
        return draw.normal(40 + effect * spring, 7)

    @world.variable("Autumn course", levels=NO_YES)
    def autumn(draw, summer, referral):
        return draw.logistic(0.15 * referral * (summer - 37.5))

    @world.variable("Winter anxiety", unit="points")
    def winter(draw, spring, summer, autumn):
        return draw.normal(8 + 0.8 * summer - spring - 5 * autumn, 4)

    return Scenario(
        world,
        "Spring course",
        "Winter anxiety",
        later=["Autumn course"],
        naive=["Summer anxiety"],
        rows=3000,
        title="Two courses of counselling",
        topic="A treatment over time",
        story="Students get a spring course of counselling by lot. It eases their summer anxiety, "
        "which tends to last into winter. A tutor who knows only the summer scores steers the "
        "anxious towards an autumn course. Either course may also help in winter directly. What "
        "would taking both do, against taking neither?",
        task="Compare Naive with the answer. Then delete Summer anxiety → Winter anxiety.",
        lesson="Summer anxiety is a mediator for the first course and a confounder for the second. "
        "No one regression can both hold it fixed and leave it free, so go one step at a time.",
    )


def survival() -> Scenario:
    world = World(
        dropout=Parameter(1, 0, 1.5, "Heavy smokers' loss of touch"),
        effect=Parameter(2.5, 1, 4, "Group's stretch of time", secret=True),
    )

    @world.variable("Heavy smoker", levels=NO_YES)
    def heavy(draw):
        return draw.chance(0.5)

    @world.variable("Support group", levels=NO_YES)
    def group(draw):
        return draw.chance(0.5)

    @world.variable("Time to relapse", unit="months")
    def relapse(draw, heavy, group, effect):
        return _wait(draw, np.where(heavy, 6, 50) * effect**group, shape=1.5)

    @world.variable("Relapsed", censors="Time to relapse")
    def last_seen(draw, heavy, group, dropout):
        leaving = 0.01 + 0.25 * dropout * heavy * (1 - group)
        return np.minimum(_wait(draw, 1 / leaving), 24)

    return Scenario(
        world,
        "Support group",
        "Time to relapse",
        horizon=12,
        rows=4000,
        title="The quitters who vanished",
        topic="Survival, with people lost on the way",
        story="People who have just quit smoking are put in a support group or not, by lot, and "
        "followed for up to two years. Heavy smokers relapse sooner. Without a group to hold "
        "them, they also tend to lose touch with the study. What does the group do to the risk of "
        "relapse within 12 months?",
        task="Under Details, compare Unadjusted with the Answer. Then change 12 months to 3.",
        lesson="A plain survival curve takes those who left to be like those who stayed. Here they "
        "were the likeliest to relapse. Among smokers of one kind, the assumption holds.",
    )


def treatments_and_survival() -> Scenario:
    world = World(
        referral=Parameter(1, 0, 1.5, "Pressure's pull on later pills"),
        effect=Parameter(-10, -16, 0, "mmHg from the early pills", secret=True),
    )

    @world.variable("Early pills", levels=NO_YES)
    def early(draw):
        return draw.chance(0.5)

    @world.variable("Blood pressure", unit="mmHg")
    def pressure(draw, early, effect):
        return draw.normal(150 + effect * early, 10)

    @world.variable("Later pills", levels=NO_YES)
    def later(draw, early, pressure, referral):
        return draw.logistic(early - 0.5 + 0.1 * referral * (pressure - 145))

    @world.variable("Time to stroke", unit="years")
    def stroke(draw, pressure, later):
        return _wait(draw, 12 * np.exp(0.5 * later - 0.06 * (pressure - 150)))

    @world.variable("Stroke", censors="Time to stroke")
    def last_seen(draw):
        return np.minimum(_wait(draw, 30), 8)

    return Scenario(
        world,
        "Early pills",
        "Time to stroke",
        later=["Later pills"],
        naive=["Blood pressure"],
        horizon=5,
        rows=6000,
        title="Pills, pressure and strokes",
        topic="Two treatments and a time",
        story="Patients get early pills by lot. These lower blood pressure at a check-up, and do "
        "nothing else for the body. Doctors then give later pills more often if pressure is high, "
        "and to those who had the early ones. Strokes are counted from then on, and high pressure "
        "brings them sooner. What would both lots of pills do to the five-year risk, against none?",
        task="Compare Naive with the answer. Which of the two lots of pills does Naive sell short?",
        lesson="Holding blood pressure fixed hides all that the early pills did, and ignoring it "
        "makes the later ones look useless. Each lot needs its own adjustment.",
    )


def _wait(draw, scale, shape=1.0):
    return scale * draw.rng.weibull(shape, draw.rows)
