"""Running a world's equations, and running them again under an intervention."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError, suggestion
from slem.questions.interventions import (
    Drawn,
    Fixed,
    Lottery,
    Rule,
    Setting,
    Shift,
    read_interventions,
)
from slem.questions.question import Question
from slem.worlds.equations import Columns, Draw, Equation, Values

# From the value a variable would have taken, and the variables made so far, to its new value.
Override = Callable[[Values, Columns], Values]


def to(values: Values) -> Override:
    return lambda natural, world: values


class Individuals:
    """Individuals whose luck is fixed, so that an intervention is all that differs between runs."""

    def __init__(
        self,
        equations: Mapping[str, Equation],
        parameters: Mapping[str, float],
        rows: int,
        seed: int,
        keep: int,
        surveyed: bool = False,
    ) -> None:
        self.equations, self.parameters = dict(equations), parameters
        self.rows, self.seed = rows, seed
        self.values: Columns = {}
        self._luck: dict[str, Mapping[str, Any]] = {}
        draw = Draw(np.random.default_rng(seed), rows)
        selected = np.ones(rows, dtype=bool)
        for name, equation in self.equations.items():
            self._luck[name] = draw.rng.bit_generator.state
            self.values[name] = equation.run(draw, self.values, parameters)
            if equation.selects:
                selected &= equation.is_on(self.values[name])
            if equation.samples:  # drawn in any case, so that the later luck stays the same
                selected &= (draw.uniform() < self.values[name]) | (not surveyed)
        self.kept = np.flatnonzero(selected)[:keep]
        self.measured = [n for n, e in self.equations.items() if e.is_measured]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {name: self._describe(name) for name, e in self.equations.items() if e.in_dag}

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise SlemError(f"{name!r} is not in this world. {suggestion(name, self.variables)}")
        return self.variables[name]

    def kept_values(self, name: str) -> Values:
        return self.values[name][self.kept]

    def inside(self, question: Question) -> np.ndarray:
        """The places of the individuals that a question is about."""
        return self.kept[question.is_about(self.kept_values, len(self.kept))]

    def outcomes(self, question: Question, world: Columns) -> Values:
        """Their outcomes in one world, or whether each has the counted level."""
        column = world[question.outcome.name][self.inside(question)]
        if (horizon := question.outcome.horizon) is not None:
            column = (column <= horizon).astype(float)
        return column if question.code is None else (column == question.code).astype(float)

    def under(self, interventions: Mapping[str, Any]) -> Columns:
        return self.rerun(self.overrides(interventions))

    def overrides(self, interventions: Mapping[str, Any]) -> dict[str, Override]:
        return self.applying(read_interventions(self.variable, interventions))

    def applying(self, settings: Mapping[str, Setting]) -> dict[str, Override]:
        return {name: self._override(name, setting) for name, setting in settings.items()}

    def with_other_luck(self, names: Iterable[str]) -> dict[str, Override]:
        """Overrides that draw these variables afresh, from whatever their causes then are."""
        twins = Individuals(self.equations, self.parameters, self.rows, self.seed + 1, keep=0)
        noise = {n: twins.values[n] for n, e in self.equations.items() if e.is_noise}

        def afresh(name: str) -> Override:
            return lambda natural, values: twins.remake(name, values | noise)

        return {name: afresh(name) for name in names}

    def rerun(
        self, overrides: Mapping[str, Override], seen_by: Mapping[str, Columns] | None = None
    ) -> Columns:
        """`seen_by[child]` gives one child its own version of some of its causes."""
        values = dict(self.values)
        changed: set[str] = set()
        for name, equation in self.equations.items():
            if changed.intersection(equation.parents):
                values[name] = self.remake(name, values | (seen_by or {}).get(name, {}))
                changed.add(name)
            if name in overrides:
                values[name] = overrides[name](values[name], values)
                changed.add(name)
        return values

    def remake(self, name: str, values: Columns) -> Values:
        """One variable from the given values of its causes, with the same luck as before."""
        rng = np.random.default_rng(0)
        rng.bit_generator.state = self._luck[name]
        return self.equations[name].run(Draw(rng, self.rows), values, self.parameters)

    def frame(self, values: Columns, rows: Any = None) -> pd.DataFrame:
        """The measured variables, by default of those selected, with labels for codes.

        Nothing is lost from it, so every time ends in its event.
        """
        rows = self.kept if rows is None else rows
        columns: dict[str, Any] = {name: values[name][rows] for name in self.measured}
        for name, column in columns.items():
            if levels := self.equations[name].levels:
                columns[name] = pd.Categorical.from_codes(column.astype(int), levels, ordered=True)
        frame = pd.DataFrame(columns)
        for event in (name for name, equation in self.equations.items() if equation.censors):
            frame[event] = pd.Categorical(["yes"] * len(frame), ("no", "yes"), ordered=True)
        frame.attrs["units"] = {n: unit for n in columns if (unit := self.equations[n].unit)}
        return frame

    def _describe(self, name: str) -> Variable:
        values = self.values[name]
        levels = self.equations[name].levels or ((0, 1) if np.isin(values, (0, 1)).all() else ())
        kind = "cont" if not levels else "bin" if len(levels) == 2 else "cat"
        # The equations say what any value would do, even if the sample shows only one.
        seen = self.kept_values(name)
        possible = seen if np.ptp(seen) else np.append(seen, [seen[0] - 1, seen[0] + 1])
        return Variable.of(name, kind, levels, possible)

    def _override(self, name: str, setting: Setting) -> Override:
        draw = Draw(
            np.random.default_rng([self.seed, 2, list(self.variables).index(name)]), self.rows
        )
        match setting:
            case Shift(amount):
                return lambda natural, values: natural + amount
            case Rule() as rule:
                nobody = np.zeros(self.rows, dtype=bool)
                return lambda natural, values: rule.codes(self.frame(values, slice(None)), nobody)
            case Lottery(probabilities):
                fixed = draw.category(*probabilities)
            case Drawn(quantile):
                fixed = np.asarray(quantile(draw.uniform()), dtype=float)
            case Fixed(code):
                fixed = np.full(self.rows, code)
        return to(fixed)
