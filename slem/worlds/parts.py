"""The true parts of an effect, each as the same individuals' outcomes before and after it."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.estimators.mediation.table import index_label
from slem.graph.channels import channels, mediators, reported_apart, serial_paths
from slem.graph.paths import Path, path_text
from slem.questions.question import Question
from slem.worlds.equations import Columns, Values
from slem.worlds.individuals import Individuals, to

NEIGHBOURS = 0.05  # the share of individuals who count as having a continuous moderator's value
_SMALL_STEP = 0.01  # in standard deviations
_LUCK = 2  # standard errors
_ROUNDING = 1e-14


class Change(NamedTuple):
    """Outcomes in two worlds. For a slope they are per unit of each individual's step."""

    before: Values
    after: Values
    scale: str

    def size(self) -> float:
        """No effect at all, if it is within the error of simulating these individuals."""
        changes = np.subtract(self.after, self.before, dtype=float)
        luck = _LUCK * changes.std() / np.sqrt(len(changes))
        if abs(changes.mean()) < luck + _ROUNDING * np.abs(self.before).mean():
            return 0.0 if self.scale == "difference" else 1.0
        return self._size_by(np.mean)

    def _size_by(self, mean: Callable[[Values], Any]) -> float:
        low, high = mean(self.before), mean(self.after)
        if self.scale == "odds ratio":
            low, high = low / (1 - low), high / (1 - high)
        return float(high - low if self.scale == "difference" else high / low)

    def near(self, moderator: Variable, column: Values, value: Any) -> float:
        """Its size among those whose `column` has this value of the moderator."""
        offset = column - moderator.code(value)
        reach = 0 if moderator.discrete else np.quantile(np.abs(offset), NEIGHBOURS)
        if not (near := np.abs(offset) <= reach).any():
            return np.nan
        # A local line, not a local mean, which would be biased at the ends of the range.
        return self._size_by(lambda values: _line(offset[near], values[near]))

    def gain(self, first: float, second: float, distance: float = 1) -> float:
        """From one size to another, per unit of `distance`."""
        if self.scale == "difference":
            return (second - first) / distance
        return (second / first) ** (1 / distance)

    def slope(self, column: Values) -> float:
        """Its gain per unit of a moderator, along a straight line and at that one's mean."""
        step = _SMALL_STEP * column.std()
        offset = column - column.mean()
        low, high = (self._size_by(partial(_line, offset - side)) for side in (-step, step))
        return self.gain(low, high, 2 * step)


def total_change(people: Individuals, question: Question, low: Columns, high: Columns) -> Change:
    name, step = question.treatment.name, np.ones(1)
    if not question.contrast.codes:
        step = (high[name] - low[name])[people.inside(question)]
    before, after = (people.outcomes(question, world) / step for world in (low, high))
    return Change(before, after, question.scale)


def natural_parts(
    people: Individuals, dag: nx.DiGraph, question: Question, low: Columns, high: Columns
) -> dict[str, Change]:
    """Each part but the direct one is what the total loses if its arrows carry the control."""
    treatment, outcome = question.names
    treating, total = {treatment: to(high[treatment])}, total_change(people, question, low, high)

    def lost_in(world: Columns) -> Change:
        return total_change(people, question, world | {treatment: low[treatment]}, high)

    held = {name: to(low[name]) for name in mediators(dag, treatment, outcome)}
    indirect = lost_in(people.rerun(treating | held))
    parts = {"total": total, "direct": total._replace(after=indirect.before), "indirect": indirect}
    for channel in reported_apart(channels(dag, treatment, outcome), outcome):
        untreated = {b: {a: low[a]} for a, b in channel.arrows if a == treatment}
        parts[channel.label] = lost_in(people.rerun(treating, seen_by=untreated))
    for channel, paths in serial_paths(dag, treatment, outcome).items():
        own = [lost_in(_untreated_along(people, path, low, high)) for path in paths]
        if len(paths) == 2:  # the longer is what the other leaves
            whole = parts.get(channel.label, indirect)
            own[1] = whole._replace(before=whole.before + own[0].after - own[0].before)
        parts |= {path_text(dag, path): part for path, part in zip(paths, own, strict=True)}
    return parts


def conditional_parts(
    parts: dict[str, Change], moderator: Variable, column: Values, values: Iterable[Any] | None
) -> pd.DataFrame:
    """Each part at each value: by default the levels, or the mean and one SD to each side."""
    usual = moderator.levels or (column.mean() + column.std() * np.array([-1, 0, 1]))
    grid, rows, indexes = list(usual if values is None else values), [], []
    for label, part in parts.items():
        sizes = [(value, part.near(moderator, column, value)) for value in grid]
        gains = [(np.nan, part.slope(column))]
        if moderator.discrete:
            gains = [(value, part.gain(sizes[0][1], size)) for value, size in sizes[1:]]
        rows += [(label, *size) for size in sizes]
        indexes += [(index_label(label), *gain) for gain in gains]
    table = pd.DataFrame(rows + indexes, columns=["label", "value", "estimate"])
    return table.set_index("label").rename_axis(None)


def _untreated_along(people: Individuals, path: Path, low: Columns, high: Columns) -> Columns:
    carried = low[path[0]]
    for cause, name in pairwise(path):
        carried = people.remake(name, high | {cause: carried})
    return {path[-1]: carried}


def _line(offset: Values, values: Values) -> float:
    """The least-squares fit where `offset` is nothing."""
    return float(np.polyfit(offset, values, 1)[1] if np.ptp(offset) else values.mean())
