"""What a DAG claims about the data: one independence for each arrow it leaves out."""

from itertools import combinations
from typing import NamedTuple

from slem.graph.dag import DagLike, as_dag, causal_order, latents
from slem.graph.paths import selection
from slem.graph.separation import first_met, moral_graph, reach, separates, without
from slem.graph.words import in_words


class Independence(NamedTuple):
    """`first` is independent of `second` given `given`. `second` never causes `first`."""

    first: str
    second: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        condition = f" given {in_words(self.given)}" if self.given else ""
        return f"{self.first} is independent of {self.second}{condition}"


def implied_independences(dag: DagLike) -> list[Independence]:
    """One independence for every pair of measured variables that measured ones can separate.

    The pair is separated by its direct causes (the later variable's alone, if the earlier is among
    its ancestors), or by what stands in for unmeasured ones. A smaller set often separates too,
    but the causes remove noise from a test and tie a failure to this pair.
    """
    graph = as_dag(dag)
    held = selection(graph)
    measured = set(graph) - latents(graph) - held
    order = [name for name in causal_order(graph) if name in measured]
    descendants = {name: reach([name], graph.successors) for name in order}
    found = []
    for first, second in combinations(order, 2):
        if graph.has_edge(first, second):
            continue
        moral = without(moral_graph(graph, [first, second, *held]), held)
        others = measured - {first, second}
        if separates(moral, first, second, others):
            sides = [second] if second in descendants[first] else [first, second]
            found.append(
                Independence(first, second, tuple(sorted(first_met(moral, sides, others))))
            )
    return found
