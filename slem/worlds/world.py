"""A simulated world: one function per variable, from which come the DAG and the samples."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.design import Design
from slem.errors import SlemError, suggestion
from slem.formats.reading import as_dag
from slem.worlds.equations import Draw, Equation
from slem.worlds.individuals import Individuals, to
from slem.worlds.records import design_of, recorded, require_sound_record
from slem.worlds.truth import Truth

Function = Callable[..., Any]
RAREST_SELECTION = 0.001


class Parameter(NamedTuple):
    """A number that a world's functions may ask for by name, and the range of its slider.

    A `secret` one would give the answer away, so its slider waits until the truth is revealed.
    A `fixed` one, such as a number that the story quotes, is the same in every student's version.
    """

    value: float
    low: float
    high: float
    label: str = ""
    secret: bool = False
    fixed: bool = False


class World:
    """Variables defined by functions, causes first.

    A function's arguments name what it depends on: earlier functions (its causes), the
    world's parameters, and `draw` for chance. It returns one number for each row.

    Examples
    --------
    >>> world = World(confounding=Parameter(1, 0, 2))
    >>> @world.variable("Heat")
    ... def heat(draw):
    ...     return draw.normal()
    >>> @world.variable("Sunburn")
    ... def sunburn(draw, heat, confounding):
    ...     return draw.normal(confounding * heat)
    >>> world.sample(100).shape
    (100, 2)
    """

    def __init__(self, **parameters: Parameter | float) -> None:
        self.parameters = {name: _parameter(name, given) for name, given in parameters.items()}
        self.equations: dict[str, Equation] = {}
        self._name_of_argument: dict[str, str] = {}

    def variable(
        self,
        name: str | Function | None = None,
        *,
        unit: str = "",
        levels: Sequence[str] = (),
        latent: bool = False,
        selects: bool = False,
        causes: Iterable[str] = (),
        shows: str | Iterable[str] = (),
        censors: str | None = None,
        samples: bool = False,
    ) -> Any:
        """Decorate the function that makes a variable.

        Parameters
        ----------
        name : the column's name; by default the function's.
        unit : shown with the variable's numbers. Samples carry it in `attrs["units"]`.
        levels : labels for the values 0, 1, ... Other functions still receive the numbers.
        latent : the variable is in the DAG but in no sample.
        selects : only rows where the variable is 1 (or its last level) enter a sample.
        causes : names of variables to pass to the function's `*arguments`.
        shows : these variables are missing from a row unless this one is 1 (or its last level).
        censors : the function gives when follow-up of this time ends. The column holds the event.
        samples : the function gives the chance of being sampled. The column holds the weight.
        """

        def register(function: Function) -> Function:
            title = name if isinstance(name, str) else function.__name__
            inputs = self._inputs(title, function)
            for cause in (listed := tuple(causes)):
                if cause not in self.equations:
                    raise SlemError(
                        f"{title!r} lists the cause {cause!r}, which is not yet defined. "
                        f"{suggestion(cause, self.equations)}"
                    )
            equation = Equation(
                title, function, inputs, listed, unit, tuple(levels), latent, selects
            )
            record = replace(equation, shows=as_names(shows), censors=censors, samples=samples)
            self._add(record, function.__name__)
            return function

        return register(name) if callable(name) else register

    def noise(self, *names: str) -> None:
        """Draw standard normal terms now, each for one later function. They are not in the DAG."""
        for name in names:
            self._add(Equation(name, Draw.normal, (("self", "draw", ""),), is_noise=True), name)

    @property
    def dag(self) -> nx.DiGraph:
        dag = nx.DiGraph()
        for name, equation in self.equations.items():
            if equation.in_dag:
                marks = {"latent": equation.latent, "selected": equation.selects}
                dag.add_node(name, **{mark: True for mark, on in marks.items() if on})
                dag.add_edges_from((p, name) for p in equation.parents if p in dag)
        return as_dag(dag)

    @property
    def selection(self) -> frozenset[str]:
        """The variables that decide who enters a sample."""
        return frozenset(name for name, equation in self.equations.items() if equation.selects)

    @property
    def design(self) -> Design:
        """A sample's weights and events. Its `keywords` are those of `DAGLearner.fit`."""
        return design_of(self.equations)

    @property
    def var_types(self) -> dict[str, str]:
        probe = self.population(1000, seed=0)
        return {name: probe.variable(name).kind for name in probe.measured}

    def with_parameters(self, **values: float) -> "World":
        """A copy of this world with other values for some parameters."""
        changed = copy.copy(self)
        changed.parameters = dict(self.parameters)
        changed.equations = dict(self.equations)
        changed._name_of_argument = dict(self._name_of_argument)
        for name, value in values.items():
            if name not in self.parameters:
                raise SlemError(f"{name!r} is not a parameter. {suggestion(name, self.parameters)}")
            changed.parameters[name] = self.parameters[name]._replace(value=_number(name, value))
        return changed

    def sample(
        self, rows: int = 1000, seed: int = 0, interventions: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """The measured variables. With the same seed, interventions act on the same individuals."""
        people = self.population(rows, seed, surveyed=True)
        return recorded(people, people.under(interventions or {}))

    def experiment(
        self, treatment: str | Sequence[str], rows: int = 1000, seed: int = 0
    ) -> pd.DataFrame:
        """A flawless trial: the usual values of the treatment, dealt out by lottery.

        Several treatments go together. Nobody is oversampled, and nothing is lost or censored.
        """
        people, assigned = self.population(rows, seed), {}
        lottery = np.random.default_rng([seed, 1]).permutation(rows)
        for name in as_names(treatment):
            levels = people.variable(name).levels
            usual = np.arange(rows) % len(levels) if levels else people.kept_values(name)
            assigned[name] = people.values[name].copy()
            assigned[name][people.kept] = usual[lottery]
        return people.frame(people.rerun({name: to(given) for name, given in assigned.items()}))

    def truth(self, rows: int = 100_000, seed: int = 2**31) -> Truth:
        """The true answers, averaged over `rows` individuals who are the same in every arm."""
        return Truth(self.population(rows, seed), self.dag)

    def population(self, rows: int, seed: int, surveyed: bool = False) -> Individuals:
        """Enough individuals for `rows` of them to be selected, with all their variables."""
        for what, number, least in [("rows", rows, 1), ("seed", seed, 0)]:
            if not isinstance(number, Integral) or int(number) < least:
                raise SlemError(f"{what} must be a whole number from {least} up, not {number!r}.")
        if not self.equations:
            raise SlemError("This world has no variables. Add one with @world.variable.")
        values = {name: parameter.value for name, parameter in self.parameters.items()}
        drawn = rows
        while True:
            people = Individuals(self.equations, values, drawn, seed, rows, surveyed)
            if len(people.kept) == rows:
                return people
            share = (len(people.kept) + 1) / drawn
            if share < RAREST_SELECTION:
                gates = sorted(filter(None, {*self.selection, self.design.weights}))
                raise SlemError(
                    f"Fewer than 1 in {1 / RAREST_SELECTION:,.0f} rows pass "
                    f"{' and '.join(map(repr, gates))}. Make selection less rare."
                )
            drawn = int(1.2 * rows / share) + drawn // 10 + 10

    def _inputs(self, name: str, function: Function) -> tuple[tuple[str, str, str], ...]:
        """For each argument: its name, what kind of thing it asks for, and which."""
        inputs = []
        for argument in inspect.signature(function).parameters.values():
            word = argument.name
            if argument.kind is argument.VAR_POSITIONAL:
                inputs.append((word, "causes", ""))
            elif word == "draw":
                inputs.append((word, "draw", ""))
            elif word in self.parameters:
                inputs.append((word, "parameter", word))
            elif word in self._name_of_argument:
                inputs.append((word, "variable", self._name_of_argument[word]))
            elif argument.default is argument.empty:
                known = ["draw", *self._name_of_argument, *self.parameters]
                raise SlemError(
                    f"{name!r} asks for {word!r}, which is neither an earlier function nor a "
                    f"parameter. Define causes before their effects. {suggestion(word, known)}"
                )
        return tuple(inputs)

    def _add(self, equation: Equation, argument: str) -> None:
        name = equation.name
        if name in self.equations:
            raise SlemError(
                f"{name!r} is already a variable of this world. Give it another name, or "
                "start again from World()."
            )
        if argument == "draw" or argument in self.parameters:
            raise SlemError(f"The name {argument!r} is taken. Rename the function for {name!r}.")
        if len(equation.levels) == 1 or len(set(equation.levels)) < len(equation.levels):
            raise SlemError(f"{name!r} needs two or more levels, all different.")
        require_sound_record(equation, self.equations)
        used = {parent for other in self.equations.values() for parent in other.parents}
        for parent in used.intersection(equation.parents):
            if self.equations[parent].is_noise:
                raise SlemError(
                    f"The noise {parent!r} would be a hidden cause of {name!r} and another "
                    "variable. Define it with @world.variable(latent=True), so the DAG shows it."
                )
        self.equations[name] = equation
        self._name_of_argument[argument] = name

    def __repr__(self) -> str:
        return f"World({', '.join(n for n, e in self.equations.items() if e.in_dag)})"


def as_names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise SlemError(f"The parameter {name!r} must be a finite number, not {value!r}.")
    return float(value)


def _parameter(name: str, given: Parameter | float) -> Parameter:
    if not isinstance(given, Parameter):
        value = _number(name, given)
        given = Parameter(value, min(0, 2 * value), max(0, 2 * value) if value else 1)
    value, low, high = (_number(name, number) for number in given[:3])
    if not low <= value <= high or low == high:
        raise SlemError(
            f"The parameter {name!r} is {value:g}, with a range from {low:g} to {high:g}. "
            "Write Parameter(value, low, high), with the value inside the range."
        )
    label = given.label or name.replace("_", " ").capitalize()
    return given._replace(value=value, low=low, high=high, label=label)
