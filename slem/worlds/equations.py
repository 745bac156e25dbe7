"""Running a world's functions, and running them again under an intervention."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from slem.errors import SlemError, suggestion
from slem.questions.interventions import Shift

Values = NDArray[np.float64]
Table = dict[str, Values]
# From the value a variable would have taken, and the variables made so far, to its new value.
Override = Callable[[Values, Table], Values]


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

    @property
    def parents(self) -> tuple[str, ...]:
        return (*(name for _, kind, name in self.inputs if kind == "variable"), *self.causes)

    def run(self, draw: Draw, values: Table, parameters: Mapping[str, float]) -> Values:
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
        return result


class Individuals:
    """Individuals whose luck is fixed, so that an intervention is all that differs between runs."""

    def __init__(
        self,
        equations: Mapping[str, Equation],
        parameters: Mapping[str, float],
        rows: int,
        seed: int,
        keep: int,
    ) -> None:
        self.equations = dict(equations)
        self.parameters = parameters
        self.rows = rows
        self.seed = seed
        self.values: Table = {}
        self._luck: dict[str, Mapping[str, Any]] = {}
        draw = Draw(np.random.default_rng(seed), rows)
        selected = np.ones(rows, dtype=bool)
        for name, equation in self.equations.items():
            self._luck[name] = draw.rng.bit_generator.state
            self.values[name] = equation.run(draw, self.values, parameters)
            if equation.selects:
                selected &= self.values[name] == max(1, len(equation.levels) - 1)
        self.kept = np.flatnonzero(selected)[:keep]
        self.variables = [name for name, e in self.equations.items() if not e.is_noise]
        self.measured = [name for name in self.variables if not self.equations[name].latent]

    def require(self, name: str) -> None:
        if name not in self.variables:
            raise SlemError(f"{name!r} is not in this world. {suggestion(name, self.variables)}")

    def kind(self, name: str) -> str:
        self.require(name)
        if levels := self.equations[name].levels:
            return "bin" if len(levels) == 2 else "cat"
        values = self.values[name]
        return "bin" if ((values == 0) | (values == 1)).all() else "cont"

    def levels(self, name: str) -> tuple[Any, ...]:
        """A discrete variable's values as samples show them; nothing for a continuous one."""
        return () if self.kind(name) == "cont" else self.equations[name].levels or (0, 1)

    def codes(self, name: str) -> Values:
        return np.arange(len(self.levels(name)), dtype=float)

    def code(self, name: str, value: Any) -> float:
        """The number that the functions see for a value or label."""
        if levels := self.levels(name):
            if value not in levels:
                raise SlemError(f"{name!r} cannot be {value!r}. {suggestion(value, levels)}")
            return float(levels.index(value))
        if not isinstance(value, Real) or not np.isfinite(float(value)):
            raise SlemError(f"{name!r} is a number, and cannot be set to {value!r}.")
        return float(value)

    def under(self, interventions: Mapping[str, Any]) -> Table:
        return self.rerun(self.overrides(interventions))

    def overrides(self, interventions: Mapping[str, Any]) -> dict[str, Override]:
        return {name: self._override(name, value) for name, value in interventions.items()}

    def rerun(self, overrides: Mapping[str, Override]) -> Table:
        values = dict(self.values)
        changed: set[str] = set()
        for name, equation in self.equations.items():
            if changed.intersection(equation.parents):
                values[name] = self.remake(name, values)
                changed.add(name)
            if name in overrides:
                values[name] = overrides[name](values[name], values)
                changed.add(name)
        return values

    def remake(self, name: str, values: Table) -> Values:
        """One variable from the given values of its causes, with the same luck as before."""
        rng = np.random.default_rng(0)
        rng.bit_generator.state = self._luck[name]
        return self.equations[name].run(Draw(rng, self.rows), values, self.parameters)

    def frame(self, values: Table) -> pd.DataFrame:
        """The measured variables of those selected, with labels for codes."""
        return self._labelled(values, self.kept)

    def _labelled(self, values: Table, rows: Any) -> pd.DataFrame:
        columns: dict[str, Any] = {name: values[name][rows] for name in self.measured}
        for name, column in columns.items():
            if levels := self.equations[name].levels:
                columns[name] = pd.Categorical.from_codes(column.astype(int), levels, ordered=True)
        return pd.DataFrame(columns)

    def _override(self, name: str, value: Any) -> Override:
        """Read any of the interventions that `DAGLearner.infer` takes."""
        self.require(name)
        rng = np.random.default_rng([self.seed, 2, self.variables.index(name)])

        def coded(given: Any) -> Values:
            distinct, position = np.unique(np.asarray(given), return_inverse=True)
            return np.array([self.code(name, each) for each in distinct.tolist()])[position]

        if isinstance(value, Shift):
            if value.amount and self.levels(name):
                raise SlemError(f"{name!r} has levels, so it cannot be shifted. Set it to one.")
            return lambda natural, values: natural + value.amount
        if isinstance(value, Mapping):
            chances = np.array(list(value.values()), dtype=float)
            if not len(chances) or chances.min() < 0 or not np.isclose(chances.sum(), 1):
                raise SlemError(f"The probabilities for {name!r} must be 0 or more and sum to 1.")
            codes = np.array([self.code(name, level) for level in value])
            fixed = codes[Draw(rng, self.rows).category(*chances).astype(int)]
        elif hasattr(value, "rvs"):
            fixed = coded(value.rvs(size=self.rows, random_state=rng))
        elif callable(value):
            return lambda natural, values: coded(
                self._labelled(values, slice(None)).apply(value, axis=1)
            )
        else:
            fixed = np.full(self.rows, self.code(name, value))
        return lambda natural, values: fixed
