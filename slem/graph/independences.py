"""What a DAG claims about the data: the independences behind the arrows it leaves out."""

from itertools import combinations
from typing import NamedTuple

import networkx as nx

from slem.graph.dag import causal_order, latents
from slem.graph.paths import selection
from slem.graph.separation import first_met, moral_graph, reach, separates, without
from slem.wording import in_words


class Independence(NamedTuple):
    """`first` is independent of `second` given `given`. `second` never causes `first`."""

    first: str
    second: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        condition = f" given {in_words(self.given)}" if self.given else ""
        return f"{self.first} is independent of {self.second}{condition}"


def implied_independences(dag: nx.DiGraph) -> list[Independence]:
    """Independences for every pair of measured variables that measured ones can separate.

    Given its direct causes, a variable is independent of everything that it does not cause. So a
    pair of which neither causes the other can have two claims, each the sharper test of a missing
    arrow in one direction. Measured variables stand in for unmeasured causes where they can.
    """
    held = selection(dag)
    measured = set(dag) - latents(dag) - held
    order = [name for name in causal_order(dag) if name in measured]
    descendants = {name: reach([name], dag.successors) for name in order}

    def shield(name: str, other: str) -> set[str] | None:
        """The measured variables nearest to `name` that separate it from a non-descendant."""
        parents = set(dag.predecessors(name))
        if parents <= measured and not held & descendants[name]:
            return parents
        moral = without(moral_graph(dag, [name, other, *held]), held)
        rest = measured - {name, other}
        return first_met(moral, [name], rest) if separates(moral, name, other, rest) else None

    found = []
    for first, second in combinations(order, 2):
        if not dag.has_edge(first, second):
            shields = [shield(second, first)]
            if second not in descendants[first]:
                shields.append(shield(first, second))
            found += [
                Independence(first, second, tuple(sorted(given)))
                for given in shields
                if given is not None
            ]
    return list(dict.fromkeys(found))
