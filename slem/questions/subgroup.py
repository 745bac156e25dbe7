"""The people that a question is about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import networkx as nx
import numpy as np

from slem.data.variables import Variable
from slem.errors import SlemError, require_choice
from slem.graph.dag import require_node
from slem.questions.contrast import Contrast


@dataclass(frozen=True)
class Subgroup:
    """Rows with each variable inside a range of codes, or with one level of the treatment."""

    ranges: tuple[tuple[Variable, float, float], ...] = ()
    treatment_level: float | None = None
    words: str = ""
    argument: Any = field(default=None, compare=False)  # `among=`, as it was given

    @classmethod
    def of(
        cls, dag: nx.DiGraph, variables: Mapping[str, Variable], contrast: Contrast, among: Any
    ) -> "Subgroup":
        treatment = contrast.variable
        if among is None:
            return cls()
        if isinstance(among, str):
            require_choice("among", among, ("treated", "untreated"))
            if not treatment.discrete or not contrast.codes:
                raise SlemError(f"{treatment.name!r} is continuous, so no rows are the {among}.")
            return cls((), contrast.codes[among == "treated"], f"the {among}", among)
        if not isinstance(among, Mapping):
            raise SlemError(
                "among must be 'treated', 'untreated', or a dict such as "
                "{'sex': 'female', 'age': (40, 60)}."
            )
        ranges, words, level = [], [], None
        for name, value in among.items():
            variable = measured(dag, variables, name)
            require_unaffected(dag, treatment.name, name)
            between = isinstance(value, tuple | list) and len(value) == 2 and not variable.discrete
            ends = value if between else (value, value)
            if not variable.discrete:
                _require_range(variable, *map(variable.code, ends))
            if variable == treatment and variable.discrete:
                level = variable.code(value)
            else:
                ranges.append((variable, variable.code(ends[0]), variable.code(ends[1])))
            words.append(f"{name} = " + " to ".join(dict.fromkeys(map(variable.label, ends))))
        described = f"rows with {' and '.join(words)}" if words else ""
        return cls(tuple(ranges), level, described, dict(among))

    @property
    def names(self) -> set[str]:
        return {variable.name for variable, _, _ in self.ranges}

    def under(self, contrast: Contrast) -> "Subgroup":
        """Who "the treated" are depends on the contrast."""
        if not isinstance(self.argument, str) or not contrast.codes:
            return self
        return replace(self, treatment_level=contrast.codes[self.argument == "treated"])

    def in_ranges(self, column: Callable[[str], np.ndarray], rows: int) -> np.ndarray:
        inside = np.ones(rows, dtype=bool)
        for variable, low, high in self.ranges:
            inside &= (column(variable.name) >= low) & (column(variable.name) <= high)
        return inside

    def outside(self, column: Callable[[str], np.ndarray], rows: int) -> np.ndarray:
        """The rows that are known not to belong, whatever their gaps hide."""
        outside = np.zeros(rows, dtype=bool)
        for variable, low, high in self.ranges:
            outside |= (column(variable.name) < low) | (column(variable.name) > high)
        return outside


def _require_range(variable: Variable, low: float, high: float) -> None:
    if low > high:
        raise SlemError(f"The range of {variable.name!r} runs backwards. Give its lower end first.")
    if high < variable.low or low > variable.high:
        raise SlemError(
            f"No rows lie in that range of {variable.name!r}, which runs from "
            f"{variable.label(variable.low)} to {variable.label(variable.high)}."
        )


def measured(dag: nx.DiGraph, variables: Mapping[str, Variable], name: str) -> Variable:
    require_node(dag, name)
    if name not in variables:
        raise SlemError(f"{name!r} is unmeasured, so it has no values. Choose a measured one.")
    return variables[name]


def require_unaffected(dag: nx.DiGraph, treatment: str, name: str) -> None:
    if name in nx.descendants(dag, treatment):
        raise SlemError(
            f"{name!r} is affected by {treatment!r}, so people who share a value of it are not "
            "comparable across treatments. Choose a variable that comes before the treatment."
        )
