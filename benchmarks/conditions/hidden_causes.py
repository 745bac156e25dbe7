"""A hidden cause U of treatment and outcome, met by an instrument or by the front door.

A is a measured confounder that acts through a curve, and the effect varies with A and with U.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

import slem
from benchmarks.conditions import Ask, Condition
from benchmarks.hard_worlds import SHAPES
from slem.scenarios import World


def with_confounders(variant: int) -> tuple[World, Any, np.ndarray]:
    """A world that has A and U, with the shape of A's effects and six strengths around one."""
    world, random = World(), np.random.default_rng([variant, 12])
    world.variable("A")(a)
    world.variable("U", latent=True)(u)
    return world, SHAPES[random.integers(len(SHAPES))], random.uniform(0.7, 1.3, 6)


def a(draw):
    return draw.normal()


def u(draw):
    return draw.normal()


def instrumented(strength: float, variant: int) -> World:
    """Z is an offer, and D a skewed distance."""
    world, shape, (offered, near, onto_z, onto_y, hidden, varying) = with_confounders(variant)

    @world.variable("Z")
    def z(draw, a):
        return draw.logistic(0.5 * onto_z * shape(a).clip(-2, 2))

    @world.variable("D")
    def d(draw, a):
        return np.exp(draw.normal(0.25 * shape(a).clip(-2, 2), 0.5))

    @world.variable("X")
    def x(draw, a, u, z, d):
        pull = strength * (offered * (z - 0.5) - near * np.log(d))
        return draw.logistic(pull + 0.4 * a + 2 * hidden * u)

    @world.variable("Y")
    def y(draw, a, u, x):
        return draw.normal(onto_y * shape(a) + 1.5 * u + x * (1 + 0.3 * varying * (a + u)), 0.7)

    return world


def with_door(dosed: bool, variant: int) -> World:
    world, shape, (first, second, onto_x, onto_y, hidden, varying) = with_confounders(variant)

    @world.variable("X")
    def x(draw, a, u):
        pull = 0.4 * onto_x * shape(a).clip(-2, 2) + hidden * u
        return draw.normal(pull) if dosed else draw.logistic(pull)

    @world.variable("M")
    def m(draw, a, x):
        return draw.normal(0.7 * first * x + 0.4 * shape(a))

    @world.variable("Y")
    def y(draw, a, u, m):
        return draw.normal(onto_y * shape(a) + u + m * (0.6 * second + 0.2 * varying * u))

    return world


def condition(name: str, rows: int, world: Any, asks: dict, lost: bool = False) -> Condition:
    def fit(variant: int, rows: int, seed: int) -> slem.DAGLearner:
        data = world(variant).sample(rows, seed)
        if lost:
            chance = expit(data["A"] + data["X"] - 2)
            data.loc[np.random.default_rng([seed, 5]).random(rows) < chance, "Y"] = np.nan
        return slem.DAGLearner(world(variant).dag, n_jobs=1).fit(data)

    def ask(keywords: dict) -> Ask:
        return Ask(
            lambda learner: learner.effect("X", "Y", **keywords),
            lambda variant: world(variant).truth(1_000_000).effect("X", "Y", **keywords),
            bounded=not name.startswith("weak"),
        )

    return Condition(name, rows, fit, {label: ask(keywords) for label, keywords in asks.items()})


OFFER = {"instrument": {"instrument": "Z"}}
CONDITIONS = [
    condition(
        "weak instrument",
        400,
        partial(instrumented, 0.4),
        OFFER | {"two instruments": {"instrument": ["Z", "D"]}},
    ),
    condition(
        "instrument with dropout",
        600,
        partial(instrumented, 3),
        OFFER | {"continuous instrument": {"instrument": "D"}},
        lost=True,
    ),
    condition(
        "front door",
        500,
        partial(with_door, False),
        {"effect": {}, "the treated": {"among": "treated"}},
    ),
    condition("front door for a dose", 500, partial(with_door, True), {"slope": {}}),
]
