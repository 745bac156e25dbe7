"""Four worlds that no statistic can tell apart.

In standard units all are normal with the same correlations: 0.5 for overtime and exhaustion,
0.6 for overtime and sleep trouble, and 0.7 for sleep trouble and exhaustion. The coefficients
below are what those correlations imply for each DAG. `scale` leaves them as they are.
"""

# mypy: allow-untyped-defs

from dataclasses import replace
from math import sqrt
from typing import Any

from slem.scenarios.scenario import Scenario
from slem.worlds.world import Parameter, World

OVERTIME: dict[str, Any] = {"name": "Overtime", "unit": "hours a month"}
SLEEP_TROUBLE: dict[str, Any] = {"name": "Sleep trouble", "unit": "points"}
EXHAUSTION: dict[str, Any] = {"name": "Exhaustion", "unit": "points"}


def quartet() -> list[Scenario]:
    """Sleep trouble as confounder, mediator, collider and the middle of an M, in that order."""
    return [_confounder(), _mediator(), _collider(), _m_shape()]


def _world() -> World:
    return World(scale=Parameter(1, 0.5, 1.5, "Exhaustion's spread", secret=True))


def _scenario(world: World, letter: str, story: str, lesson: str, adjusts: bool) -> Scenario:
    return Scenario(
        world,
        "Overtime",
        "Exhaustion",
        naive=["Sleep trouble"] if adjusts else [],
        title=f"Overtime at hospital {letter}",
        topic="Same data, four causes",
        story=f"At four hospitals, each hour of nurses' overtime goes with the same rise in "
        f"exhaustion. {story} What does an hour of overtime do here?",
        task="Estimate with and without Sleep trouble, then do the same at the other hospitals.",
        lesson=f"{lesson} The four hospitals' data look alike; only the story tells you this.",
    )


def _exhaustion_from_both(world: World) -> None:
    @world.variable(**EXHAUSTION)
    def exhaustion(draw, overtime, trouble, scale):
        return 50 + scale * draw.normal(0.25 * (overtime - 20) + 0.625 * (trouble - 40), sqrt(50))


def _overtime_by_rota(world: World) -> None:
    @world.variable(**OVERTIME)
    def overtime(draw):
        return draw.normal(20, 5)


def _confounder() -> Scenario:
    world = _world()

    @world.variable(**SLEEP_TROUBLE)
    def trouble(draw):
        return draw.normal(40, 10)

    @world.variable(**OVERTIME)
    def overtime(draw, trouble):
        return draw.normal(20 + 0.3 * (trouble - 40), 4)

    _exhaustion_from_both(world)
    story = (
        "At this one, nurses who have always slept badly volunteer for the late shifts. The "
        "bad nights are tiring, and the shifts may be too."
    )
    return _scenario(world, "A", story, "Sleep trouble is a confounder, so adjust for it.", False)


def _mediator() -> Scenario:
    world = _world()
    _overtime_by_rota(world)

    @world.variable(**SLEEP_TROUBLE)
    def trouble(draw, overtime):
        return draw.normal(40 + 1.2 * (overtime - 20), 8)

    _exhaustion_from_both(world)
    story = (
        "At this one, a rota hands out overtime at random. Late shifts upset sleep, which is "
        "tiring, and they may be tiring in themselves too."
    )
    return _scenario(world, "B", story, "Sleep trouble is a mediator, so leave it alone.", True)


def _collider() -> Scenario:
    world = _world()
    _overtime_by_rota(world)

    @world.variable(**EXHAUSTION)
    def exhaustion(draw, overtime, scale):
        return 50 + scale * draw.normal(overtime - 20, sqrt(75))

    @world.variable(**SLEEP_TROUBLE)
    def trouble(draw, overtime, exhaustion, scale):
        tired = (exhaustion - 50) / scale
        return draw.normal(40 + 2 / 3 * (overtime - 20) + 8 / 15 * tired, sqrt(128 / 3))

    story = (
        "At this one, a rota hands out overtime at random. Sleep trouble is scored months later, "
        "and is brought on both by late shifts and by having been exhausted."
    )
    return _scenario(world, "C", story, "Sleep trouble is a collider, so leave it alone.", True)


def _m_shape() -> Scenario:
    world = _world()

    @world.variable("Money worries", latent=True)
    def worries(draw):
        return draw.normal()

    @world.variable("Chronic pain", latent=True)
    def pain(draw):
        return draw.normal()

    @world.variable(**SLEEP_TROUBLE)
    def trouble(draw, worries, pain):
        return draw.normal(40 + 20 / 3 * worries + 5 * pain, sqrt(275 / 9))

    @world.variable(**OVERTIME)
    def overtime(draw, worries):
        return draw.normal(20 + 4.5 * worries, sqrt(4.75))

    @world.variable(**EXHAUSTION)
    def exhaustion(draw, overtime, pain, scale):
        return 50 + scale * draw.normal(overtime - 20 + 8 * pain, sqrt(11))

    story = (
        "At this one, money worries make nurses ask for overtime and lie awake, while chronic "
        "pain exhausts them and keeps them awake. Neither is recorded. Lying awake does no harm."
    )
    lesson = "Sleep trouble is a collider between two hidden causes, so leave it alone."
    unstated = [
        ("Overtime", "Sleep trouble"),
        ("Exhaustion", "Sleep trouble"),
        ("Overtime", "Chronic pain"),
    ]
    return replace(_scenario(world, "D", story, lesson, True), unstated=unstated)
