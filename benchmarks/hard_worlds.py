"""Simulated studies under hard conditions. A variant number draws their strengths and shapes.

X is the treatment, M a mediator and Y the outcome. A, B and C are confounders: normal, yes/no and
uniform. The effect varies with C.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from slem.scenarios import World

DAG = "{A B C} -> {X Y}; A -> M; X -> M -> Y; X -> Y"
SHAPES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda a: (a**2 - 1) / 1.4,
    lambda a: (np.abs(a) - 0.8) / 0.6,
    lambda a: np.tanh(2 * a) / 0.8,
    lambda a: np.sin(1.5 * a) / 0.7,
    lambda a: (np.logaddexp(0, 2 * a) - 1.1) / 1.1,
]
GROUP_SIZE = 25


@dataclass(frozen=True)
class Condition:
    """How the treatment and the outcome are distributed, and what happens to the file."""

    treatment: str = "even"
    outcome: str = "plain"
    lost: tuple[str, ...] = ()
    copies: int = 1

    def world(self, variant: int) -> World:
        random = np.random.default_rng([variant, *map(ord, repr(self))])
        shape = SHAPES[random.integers(len(SHAPES))]
        onto_x, onto_y = random.choice([-1, 1], (2, 4)) * random.uniform(0.2, 0.5, (2, 4))
        direct, varying, first, second, both = random.uniform(0.2, 0.6, 5) * [1, 1, 1.5, 1, 0.5]
        grouped = self.treatment == "by group"
        world = World()

        def shared(draw: Any) -> np.ndarray:
            return draw.rng.normal(size=draw.rows // GROUP_SIZE + 1).repeat(GROUP_SIZE)[: draw.rows]

        @world.variable("A")
        def a(draw):
            return draw.normal()

        @world.variable("B")
        def b(draw):
            return draw.chance(0.4)

        @world.variable("C")
        def c(draw):
            return draw.uniform(-1.7, 1.7)

        @world.variable("X")
        def x(draw, a, b, c):
            pull = onto_x @ [a, b, c, shape(a).clip(-2, 2)]
            if self.treatment == "skewed":
                return np.exp(draw.normal(0.7 * pull, 0.75))
            return draw.logistic(
                pull - 3.2 * (self.treatment == "rare") + 2 * grouped * shared(draw)
            )

        def dose(x: np.ndarray) -> np.ndarray:
            return np.log(x) if self.treatment == "skewed" else x

        @world.variable("M")
        def m(draw, a, x):
            return draw.normal(first * dose(x) + 0.4 * a)

        @world.variable("Y")
        def y(draw, a, b, c, x, m):
            mean = 2 * onto_y @ [a, b, c, shape(a)] + 0.3 * a * b + second * m
            mean += dose(x) * (direct + varying * c + both * m)
            if self.outcome == "rare":
                return draw.logistic(0.5 * mean - 4)
            if self.outcome == "skewed":
                return np.exp(draw.normal(0.3 * mean, 0.7))
            return draw.normal(mean + 0.6 * grouped * shared(draw))

        return world

    def sample(self, variant: int, rows: int, seed: int) -> pd.DataFrame:
        data = self.world(variant).sample(rows // self.copies, seed)
        luck = np.random.default_rng([variant, seed]).random((len(self.lost), len(data)))
        whole = (data - data.mean()) / data.std()
        for name, drawn in zip(self.lost, luck, strict=True):
            # Dropout follows the mediator and a confounder, and other gaps follow the outcome.
            pull = whole.M + 0.6 * whole.C - 0.9 if name == "Y" else whole.Y - 1.8
            data[name] = data[name].mask(drawn < expit(pull))
        data = pd.concat([data] * self.copies, ignore_index=True)
        return data.assign(group=data.index // GROUP_SIZE)


CONDITIONS = {
    "plain": Condition(),
    "dropout": Condition(lost=("Y",)),
    "gaps in confounders": Condition(lost=("A", "C")),
    "gaps in treatment and mediator": Condition(lost=("X", "M")),
    "skewed outcome": Condition(outcome="skewed"),
    "skewed treatment": Condition(treatment="skewed"),
    "rare outcome": Condition(outcome="rare"),
    "rare treatment": Condition(treatment="rare"),
    "groups": Condition(treatment="by group"),
    "copied rows": Condition(copies=4),
}
