"""Which values are missing, and what the DAG says can be done about them."""

from collections.abc import Collection
from functools import cached_property

import networkx as nx
import numpy as np

from slem.data.table import Table
from slem.errors import NotIdentifiedError
from slem.graph.dag import latents
from slem.graph.paths import open_biasing_path, path_text, selection
from slem.graph.separation import d_separated, first_met, moral_graph, reach, without
from slem.wording import in_words

_MOST_FORCED_COLUMNS = 30
_LEAST_LOST = 5

Order = tuple[tuple[str, tuple[str, ...]], ...]


class Gaps:
    """With `allowed_for` off, rows with gaps are dropped, and nothing counts as missing.

    `reasons` names, for a variable with gaps, the node that records whether it is missing. `dag` is
    the DAG as drawn, except that such a node never marks a selected sample: the rows are all here.
    """

    def __init__(self, dag: nx.DiGraph, table: Table, allowed_for: bool) -> None:
        self._table, self.dag = table, dag
        self._nearest_found: dict[tuple[str, frozenset[str]], set[str]] = {}
        self.counts = {n: count for n in table.variables if (count := int(table.gaps(n).sum()))}
        self.names = set(self.counts) if allowed_for else set()
        self.reasons = {name: node for name in sorted(self.names) if (node := self._reason(name))}
        if marked := selection(dag) & set(self.reasons.values()):
            self.dag = dag.copy()
            nx.set_node_attributes(self.dag, dict.fromkeys(marked, False), "selected")
            nx.freeze(self.dag)

    @cached_property
    def costly(self) -> list[str]:
        """The variables best left out of an adjustment, worst first. A few gaps add no bias."""
        many = [name for name in self.names if self.counts[name] > np.sqrt(self._table.size) / 2]
        timed = sorted(name for name, variable in self._table.variables.items() if variable.event)
        return timed + sorted(many, key=lambda name: (-self.counts[name], name))

    def order(self, filled: str) -> Order:
        """The variables that help to fill one, in order, each with the causes its model keeps.

        A variable with no arrows yet is no help to the others, so placing it changes no number.
        """
        return self._orders[not self.dag.degree(filled)]

    @cached_property
    def _orders(self) -> tuple[Order, Order]:
        return self._ordered(self.usable - set(nx.isolates(self.dag))), self._ordered(self.usable)

    def _ordered(self, usable: set[str]) -> Order:
        ranked = nx.lexicographical_topological_sort(self.dag, lambda n: (n in self.names, n))
        names = [name for name in ranked if name in usable]
        widths = np.cumsum([0, *(len(self._table.variables[name].columns) for name in names)])

        def forced(at: int, name: str) -> tuple[str, ...]:
            seen = self._table.size - self.counts.get(name, 0)
            roomy = widths[at] <= min(_MOST_FORCED_COLUMNS, seen / 10)
            return tuple(other for other in names[:at] if roomy or other in self.dag.pred[name])

        return tuple((name, forced(at, name)) for at, name in enumerate(names))

    def told_by_others(self, name: str, inputs: Collection[str]) -> np.ndarray:
        """The rows that lack `name` but hold news of it that a model on `inputs` ignores."""
        told = np.zeros(self._table.size, dtype=bool)
        if name in self.names:
            told |= self.told_by_groups(name)
            for other in self._nearest(name, inputs) - set(inputs):
                told |= ~np.isnan(self._table.column(other))
        return told & self._table.gaps(name)

    def told_by_groups(self, name: str) -> bool:
        """Whether a variable is known for some of a group's rows and not for others."""
        lost, groups = self._table.gaps(name), self._table.groups
        if groups is None:
            return False
        return bool(np.isin(groups[lost], groups[~np.isnan(self._table.column(name))]).any())

    def predictors(self, outcome: str, inputs: Collection[str]) -> set[str]:
        """The variables that, beside `inputs`, say all that is known of a lost outcome."""
        held, known = selection(self.dag), self._known_when_lost(outcome)
        nearest = self._nearest(outcome, inputs)
        reason = self.reasons.get(outcome)
        if reason and (
            reason in inputs or not d_separated(self.dag, outcome, reason, nearest | held)
        ):
            return self._separator(outcome, {*inputs, *held}, known) - held - set(inputs)
        return nearest - set(inputs)

    def require_recoverable(self, name: str) -> None:
        """Refuse to fill a variable's gaps if the DAG says that they depend on what they hide."""
        if name in self.reasons:
            self._separator(name, self.usable - {name}, set())

    def note(self, names: Collection[str], among: np.ndarray, dropped: bool) -> str:
        """How many of the rows `among` lack each of `names`, and what is assumed about them."""
        counts = {n: (self._table.gaps(n) & among).sum() for n in self.counts if n in names}
        lacking = [f"{name} in {count:,}" for name, count in counts.items() if count]
        if not lacking:
            return ""
        assumed = "Those rows are left out, which assumes that they are like the rest."
        if not dropped:
            assumed = "All rows count, assuming that being missing depends only on what is known."
        rows = (among & (self._table.weights > 0)).sum()
        return f"Missing: {in_words(lacking, most=12)} of {rows:,} rows. {assumed}"

    @cached_property
    def usable(self) -> set[str]:
        return set(self._table.variables) - set(self.reasons.values())

    def _known_when_lost(self, name: str) -> set[str]:
        lost, gaps = self._table.gaps(name), self._table.gaps
        return {n for n in self.usable - selection(self.dag) if (lost & ~gaps(n)).any()}

    def _nearest(self, name: str, inputs: Collection[str]) -> set[str]:
        if (key := (name, frozenset(inputs))) not in self._nearest_found:
            held, known = selection(self.dag), self._known_when_lost(name)
            moral = without(moral_graph(self.dag, [name, *known, *inputs, *held]), held)
            self._nearest_found[key] = first_met(moral, [name], known | set(inputs)) | set(inputs)
        return self._nearest_found[key]

    def _reason(self, name: str) -> str | None:
        """A yes/no node at one level of which `name` is always missing, and seldom otherwise."""
        lost, causes = self._table.gaps(name), reach([name], self.dag.predecessors)
        # A site or a sex that was never asked is a cause like any other, and has effects.
        ends = {n for n in self.dag if self.dag.pred[n] and not self.dag.succ[n]}
        possible = (ends | selection(self.dag)) - causes - self.counts.keys()
        for node, variable in self._table.variables.items():
            if len(variable.levels) == 2 and node in possible:
                for code in (0, 1):
                    rows = self._table.column(node) == code
                    if rows.sum() >= max(_LEAST_LOST, lost.sum() / 2) and lost[rows].all():
                        return node
        return None

    def _separator(self, name: str, required: set[str], optional: set[str]) -> set[str]:
        reason = self.reasons[name]
        required, allowed = required - {reason}, (required | optional) - {name, reason}
        found = nx.find_minimal_d_separator(
            self.dag, name, reason, included=required, restricted=allowed
        )
        if found is not None:
            return found
        path = open_biasing_path(self.dag, name, reason, required - latents(self.dag))
        path = path or nx.shortest_path(self.dag.to_undirected(), name, reason)
        raise NotIdentifiedError(
            f"The missing values of {name} cannot be recovered. {reason} records who lacks them, "
            f"and the path {path_text(self.dag, path)} stays open, so those rows differ in ways "
            "that nothing measured shows.",
            path,
            advice='DAGLearner(..., missing="drop") analyses the rest alone.',
        )
