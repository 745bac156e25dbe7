"""One function of a world, and the chance that it may draw on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from slem.errors import SlemError

Values = NDArray[np.float64]
Columns = dict[str, Values]


class Draw:
    """Chance, for a world's functions. Each method returns one value for each row.

    For another distribution, use the NumPy generator: `draw.rng.gamma(2, size=draw.rows)`.
    """

    def __init__(self, rng: np.random.Generator, rows: int) -> None:
        self.rng = rng
        self.rows = rows

    def normal(self, mean: Any = 0.0, sd: Any = 1.0) -> Values:
        return mean + sd * self.rng.normal(size=self.rows)

    def uniform(self, low: Any = 0.0, high: Any = 1.0) -> Values:
        return self.rng.uniform(low, high, self.rows)

    def chance(self, probability: Any) -> Values:
        """1 with the given probability, otherwise 0."""
        return self.rng.binomial(1, probability, self.rows).astype(float)

    def logistic(self, log_odds: Any) -> Values:
        """1 with the given log odds, otherwise 0."""
        return self.chance(expit(log_odds))

    def category(self, *weights: Any) -> Values:
        """0, 1, 2, ... with chances in proportion to the weights."""
        ends = np.cumsum([np.broadcast_to(weight, self.rows) for weight in weights], axis=0)
        return (self.uniform() * ends[-1] >= ends).sum(axis=0).astype(float)


@dataclass(frozen=True)
class Equation:
    """One variable of a world. `inputs` holds (argument, kind of input, name) triples."""

    name: str
    function: Callable[..., ArrayLike]
    inputs: tuple[tuple[str, str, str], ...]
    causes: tuple[str, ...] = ()
    unit: str = ""
    levels: tuple[str, ...] = ()
    latent: bool = False
    selects: bool = False
    is_noise: bool = False
    shows: tuple[str, ...] = ()
    censors: str | None = None
    samples: bool = False

    @property
    def is_design(self) -> bool:
        """Whether it makes a column of events or weights, and no variable of the DAG."""
        return bool(self.censors or self.samples)

    @property
    def in_dag(self) -> bool:
        return not (self.is_noise or self.is_design)

    @property
    def is_measured(self) -> bool:
        return self.in_dag and not self.latent

    @property
    def hides(self) -> tuple[str, ...]:
        """The variables that it keeps from being seen in full."""
        return (self.censors,) if self.censors else self.shows

    def is_on(self, values: Values) -> NDArray[np.bool_]:
        """Where it is 1, or at its last level."""
        return values == max(1, len(self.levels) - 1)

    @property
    def parents(self) -> tuple[str, ...]:
        return (*(name for _, kind, name in self.inputs if kind == "variable"), *self.causes)

    def run(self, draw: Draw, values: Columns, parameters: Mapping[str, float]) -> Values:
        # Copies, so that `x += 1` inside a function cannot change its cause.
        named: dict[str, Any] = {}
        positional: list[Any] = []
        for argument, kind, name in self.inputs:
            if kind == "causes":
                positional = [*named.values(), *(values[cause].copy() for cause in self.causes)]
                named = {}
            elif kind == "variable":
                named[argument] = values[name].copy()
            else:
                named[argument] = draw if kind == "draw" else parameters[name]
        try:
            made = self.function(*positional, **named)
            result = np.broadcast_to(np.asarray(made, dtype=float), draw.rows).copy()
        except (TypeError, ValueError) as error:
            raise SlemError(
                f"The function for {self.name!r} failed: {error}. It receives whole columns and "
                "must return a number for each row; write np.where(test, a, b) in place of `if`."
            ) from error
        if not np.isfinite(result).all():
            raise SlemError(
                f"The function for {self.name!r} gave missing or infinite values. "
                "Check that it returns a finite number for each row."
            )
        if self.levels and not np.isin(result, range(len(self.levels))).all():
            raise SlemError(
                f"{self.name!r} has {len(self.levels)} levels, so its function must return "
                f"whole numbers from 0 to {len(self.levels) - 1}."
            )
        if self.samples and not ((result > 0) & (result <= 1)).all():
            raise SlemError(
                f"The function for {self.name!r} must return each individual's chance of being "
                "sampled, above 0 and at most 1. The weights are made from that."
            )
        return result
