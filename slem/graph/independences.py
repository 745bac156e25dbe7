"""What a DAG claims about the data: the independences behind the arrows it leaves out."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from slem.graph.dag import causal_order, latents
from slem.graph.paths import selection
from slem.graph.separation import d_separated, first_met, moral_graph, reach, separates, without
from slem.progress import checkpoint
from slem.wording import in_words


class Independence(NamedTuple):
    """`first` is independent of `second` given `given`. `second` never causes `first`."""

    first: str
    second: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        condition = f" given {in_words(self.given)}" if self.given else ""
        return f"{self.first} is independent of {self.second}{condition}"


class Claims:
    """One DAG's independences, pair by pair. All its others follow from these."""

    def __init__(self, dag: nx.DiGraph) -> None:
        self._dag, self._held = dag, selection(dag)
        self.measured = set(dag) - latents(dag) - self._held
        self._order = [name for name in causal_order(dag) if name in self.measured]
        self._descendants = {name: reach([name], dag.successors) for name in self._order}

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Every pair of measured variables, the earlier one first."""
        return combinations(self._order, 2)

    def about(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Independence]:
        for first, second in pairs:
            for given in self._shields(first, second):
                yield Independence(first, second, given)

    def implies(self, claim: Independence) -> bool:
        """A DAG says nothing of a variable that it lacks, or does not measure."""
        first, second, given = claim
        if not {first, second, *given} <= self.measured:
            return False
        listed = given in self._shields(first, second)  # which is quick, and mostly settles it
        return listed or d_separated(self._dag, first, second, {*given, *self._held})

    def beyond(self, other: "Claims", pairs: Iterable[tuple[str, str]]) -> Iterator[Independence]:
        """The claims about `pairs` that `other` does not make."""
        for claim in self.about(pairs):
            checkpoint()
            if not other.implies(claim):
                yield claim

    def _shields(self, first: str, second: str) -> list[tuple[str, ...]]:
        if self._dag.has_edge(first, second) or self._dag.has_edge(second, first):
            return []
        ways = [(second, first), (first, second)]
        found = (self._shield(a, b) for a, b in ways if b not in self._descendants[a])
        return list(dict.fromkeys(tuple(sorted(given)) for given in found if given is not None))

    def _shield(self, name: str, other: str) -> set[str] | None:
        """The measured variables nearest to `name` that separate it from a non-descendant."""
        parents, held = set(self._dag.predecessors(name)), self._held
        if parents <= self.measured and not held & self._descendants[name]:
            return parents
        checkpoint()
        moral = without(moral_graph(self._dag, [name, other, *held]), held)
        rest = self.measured - {name, other}
        return first_met(moral, [name], rest) if separates(moral, name, other, rest) else None


def implied_independences(dag: nx.DiGraph) -> list[Independence]:
    """Independences for every pair of measured variables that measured ones can separate.

    Given its direct causes, a variable is independent of everything that it does not cause. So a
    pair of which neither causes the other can have two claims, each the sharper test of a missing
    arrow in one direction. Measured variables stand in for unmeasured causes where they can.
    """
    claims = Claims(dag)
    return list(claims.about(claims.pairs()))


def same_independences(first: nx.DiGraph, second: nx.DiGraph) -> bool:
    """Markov equivalence: whether no test of independence could tell the two DAGs apart."""
    one, other = Claims(first), Claims(second)
    return not any(one.beyond(other, one.pairs())) and not any(other.beyond(one, other.pairs()))
