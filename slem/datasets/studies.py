"""Simulated studies with a known effect: the SLEM paper's, and four that are hard for its method.

In each, the question is the effect on Y of setting X to 1 rather than 0.
"""

# A world's functions are written as a teacher would write them, on plain arrays.
# mypy: allow-untyped-defs

from collections.abc import Sequence

import networkx as nx
import numpy as np
from scipy.special import ndtr

from slem.datasets.dataset import Dataset
from slem.worlds.world import World

PAPER = "Simulated after Vowels, SLEM: Machine Learning for Path Modeling and Causal Inference."
STRESS_TEST = "Simulated for slem-widgets."


def _study(
    world: World,
    rows: int,
    seed: int,
    truth: float,
    credit: str = PAPER,
    *,
    moderator: str | None = None,
    dag: nx.DiGraph | None = None,
    columns: Sequence[str] | None = None,
) -> Dataset:
    data = world.sample(rows, seed)
    data = data if columns is None else data[list(columns)]
    dag = world.dag if dag is None else dag
    return Dataset(data, dag, world.var_types, "X", "Y", moderator, truth, world, credit)


def _standard_normals(world: World, *names: str) -> None:
    """Add variables with no causes. Later functions ask for them in lower case."""
    for name in names:

        def function(draw):
            return draw.normal()

        function.__name__ = name.lower()
        world.variable(name)(function)


def _coin_toss_world() -> World:
    world = World()

    @world.variable("X")
    def x(draw):
        return draw.chance(0.5)

    return world


def linear(rows: int = 1000, seed: int = 0) -> Dataset:
    """One confounder, and straight lines throughout."""
    world = World()
    _standard_normals(world, "Z")
    world.noise("whim", "error")

    @world.variable("X")
    def x(draw, z, whim):
        return draw.logistic(0.7 * z + whim)

    @world.variable("Y")
    def y(x, z, error):
        return -0.7 * x + 0.8 * z + error

    return _study(world, rows, seed, truth=-0.7)


def nonlinear(rows: int = 1000, seed: int = 0) -> Dataset:
    """Two confounders that act through their product and a square."""
    world = World()
    _standard_normals(world, "Z1", "Z2")
    world.noise("whim", "error")

    @world.variable("X")
    def x(draw, z1, z2, whim):
        return draw.logistic(0.7 * z1 + 0.4 * z1 * z2 + 0.4 * z2 + whim)

    @world.variable("Y")
    def y(x, z1, z2, error):
        return 0.3 + 1.5 * x + 0.8 * z1 + 0.3 * z1 * z2 + 0.5 * z2**2 + error

    return _study(world, rows, seed, truth=1.5)


def many_confounders(rows: int = 1000, seed: int = 0) -> Dataset:
    """Twelve linear confounders, six of which depend on another."""
    world = World()
    names = [f"Z{number}" for number in range(1, 13)]
    slopes = {
        "Z4": {"Z3": 0.1},
        "Z5": {"Z2": -0.2},
        "Z6": {"Z5": -0.3},
        "Z8": {"Z7": 0.5},
        "Z10": {"Z9": 0.4},
        "Z11": {"Z10": 0.5},
    }
    for name in names:
        slope_of = slopes.get(name, {})

        @world.variable(name, causes=slope_of)
        def confounder(draw, *causes, slope_of=slope_of):
            return draw.normal() + sum(map(np.multiply, slope_of.values(), causes))

    def score(confounders):
        loadings = np.array([3, 4, 5, 6, -1, -2, -3, -4, 5, 6, -6, 7]) / 10
        return np.column_stack(confounders) @ loadings

    @world.variable("X", causes=names)
    def x(draw, *confounders):
        return draw.logistic(draw.normal(score(confounders)))

    @world.variable("Y", causes=names)
    def y(draw, x, *confounders):
        return draw.normal(-0.7 * x + score(confounders))

    return _study(world, rows, seed, truth=-0.7)


def mediation(rows: int = 1000, seed: int = 0) -> Dataset:
    """X acts on Y directly (0.5) and through M (0.64)."""
    world = World()
    world.noise("whim", "error_m", "error_y")

    @world.variable("X")
    def x(draw, whim):
        return draw.logistic(whim)

    @world.variable("M")
    def m(x, error_m):
        return 0.8 * x + error_m

    @world.variable("Y")
    def y(x, m, error_y):
        return 0.5 * x + 0.8 * m + error_y

    return _study(world, rows, seed, truth=1.14)


def cubic(rows: int = 1000, seed: int = 0, strength: float = 1.0) -> Dataset:
    """Y is a cubic in the mediator. Here `truth` is the arrow X -> Y, which carries nothing."""
    world = World(strength=strength)
    _standard_normals(world, "X")
    world.noise("error")

    @world.variable("M")
    def m(draw, x):
        return 0.5 * x + draw.uniform(-10, 10)

    @world.variable("Y")
    def y(x, m, error, strength):  # asking for x draws the empty arrow
        return m + strength * (0.5 * m**2 + 0.3 * m**3) + error

    return _study(world, rows, seed, truth=0.0)


def tutorial(rows: int = 600, seed: int = 0) -> Dataset:
    """The paper's 14-variable example. The effect of X on M is 0.8 + 0.15 RM.

    `dag` is the graph the paper analyses, which has Z5 -> Y where the equations (and so
    `world.dag`) have Z1 -> Y. Adjusting by either graph gives the right effect.
    """
    world = World()

    @world.variable("Z1")
    def z1(draw):
        return draw.chance(0.5)

    @world.variable("Z2")
    def z2(draw):
        return draw.chance(0.65)

    @world.variable("Z3")
    def z3(draw):
        return np.round(draw.uniform(0, 4))

    @world.variable("Z4")
    def z4(draw):
        return np.round(draw.uniform(0, 5))

    @world.variable("Z5")
    def z5(draw, z1):
        return draw.normal(0.2 * z1)

    _standard_normals(world, "R1", "R2", "RM", "I1", "I2")
    world.noise("whim", "error_m", "error_c")

    @world.variable("X")
    def x(draw, z2, z3, z4, z5, i1, i2, whim):
        background = 0.05 * z2 + 0.25 * z3 + 0.6 * z4 + 0.4 * z2 * z4 + 0.15 * z5
        return draw.logistic(background + 0.1 * i1 + 0.15 * i2 - 5 + 0.1 * whim)

    @world.variable("M")
    def m(x, rm, error_m):
        return x * (0.8 + 0.15 * rm) + 0.15 * error_m

    @world.variable("Y")
    def y(x, m, z1, z2, z3, z4, r1, r2):
        treated = 0.3 * x + m - 1
        return treated - 0.1 * z1 + 0.35 * z2 + 0.25 * z3 + 0.2 * z4 + 0.15 * z2 * z4 + r1 + r2

    @world.variable("C")
    def c(x, y, error_c):
        return 0.6 * y + 0.4 * x + 0.4 * error_c

    dag = world.dag
    dag.remove_edge("Z1", "Y")
    dag.add_edge("Z5", "Y")
    columns = ["Z1", "Z2", "Z3", "Z4", "Z5", "RM", "X", "M", "I1", "I2", "R1", "R2", "Y", "C"]
    study = _study(world, rows, seed, truth=1.1, moderator="RM", dag=dag, columns=columns)
    study.var_types.update(Z1="cont", Z2="cont")
    return study


def threshold_mediator(rows: int = 1000, seed: int = 0) -> Dataset:
    """Y jumps once M exceeds 1.5, so passing on M's mean alone misses the effect."""
    world = _coin_toss_world()

    @world.variable("M")
    def m(draw, x):
        return draw.normal(x)

    @world.variable("Y")
    def y(draw, m):
        return draw.normal(4 * (m > 1.5), 0.5)

    return _study(world, rows, seed, round(4 * float(ndtr(-0.5) - ndtr(-1.5)), 4), STRESS_TEST)


def binary_mediator(rows: int = 1000, seed: int = 0) -> Dataset:
    """M is more often 0 than 1 in both arms, so predicting its class misses the effect."""
    world = _coin_toss_world()

    @world.variable("M")
    def m(draw, x):
        return draw.chance(0.1 + 0.3 * x)

    @world.variable("Y")
    def y(draw, m):
        return draw.normal(3 * m)

    return _study(world, rows, seed, 0.9, STRESS_TEST)


def rough_confounding(rows: int = 1000, seed: int = 0) -> Dataset:
    """The confounders act through a wave, a kink and a step."""
    world = World()
    _standard_normals(world, "Z1", "Z2", "Z3")
    world.noise("error")

    def roughness(z1, z2, z3):
        return np.sin(2 * z1) + np.abs(z2) + (z3 > 0.5) - 1.1

    @world.variable("X")
    def x(draw, z1, z2, z3):
        return draw.logistic(roughness(z1, z2, z3))

    @world.variable("Y")
    def y(x, z1, z2, z3, error):
        return 0.5 * x + 1.5 * roughness(z1, z2, z3) + error

    return _study(world, rows, seed, 0.5, STRESS_TEST)


def spread_mediator(rows: int = 1000, seed: int = 0) -> Dataset:
    """X changes only how widely M varies, and Y follows M's square."""
    world = _coin_toss_world()

    @world.variable("M")
    def m(draw, x):
        return draw.normal(0, 1 + x)

    @world.variable("Y")
    def y(draw, m):
        return draw.normal(m**2)

    return _study(world, rows, seed, 3.0, STRESS_TEST)
