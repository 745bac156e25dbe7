"""d-separation as plain separation in the moral graph of the variables' ancestors."""

from collections.abc import Callable, Collection, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

import networkx as nx

Neighbours = dict[str, set[str]]


def reach(
    starts: Iterable[str], step: Callable[[str], Iterable[str]], avoiding: Collection[str] = ()
) -> set[str]:
    """`starts`, and all that repeated steps lead to without entering `avoiding`."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for node in step(waiting.pop()):
            if node not in found and node not in avoiding:
                found.add(node)
                waiting.append(node)
    return found


def moral_graph(dag: nx.DiGraph, of: Iterable[str]) -> Neighbours:
    """The ancestors of `of`, with every variable joined to its parents and those to each other."""
    moral: Neighbours = {node: set() for node in reach(of, dag.predecessors)}
    for node in moral:
        family = {node, *dag.predecessors(node)}
        for member in family:
            moral[member] |= family
    return moral


def without(moral: Neighbours, held: set[str]) -> Neighbours:
    return {node: neighbours - held for node, neighbours in moral.items() if node not in held}


def first_met(moral: Neighbours, starts: Iterable[str], stops: set[str]) -> set[str]:
    """The members of `stops` that can be reached from `starts` without passing another."""
    side = reach(starts, moral.__getitem__, stops)
    return set().union(*(moral[node] for node in side)) - side


def separates(moral: Neighbours, first: str, second: str, given: Collection[str]) -> bool:
    return second not in reach([first], moral.__getitem__, given)


def d_separated(dag: nx.DiGraph, first: str, second: str, given: Collection[str]) -> bool:
    """The walk in the moral graph enters each family once, so that graph need not be built."""
    unentered = reach([first, second, *given], dag.predecessors)

    def relatives(node: str) -> Iterator[str]:
        for child in unentered.intersection([node, *dag.successors(node)]):
            unentered.remove(child)
            yield from (child, *dag.predecessors(child))

    return second not in reach([first], relatives, given)


def minimal_separators(
    moral: Neighbours, first: str, second: str, allowed: set[str]
) -> Iterator[set[str]]:
    """Every minimal separator within `allowed`, starting with the one nearest to `first`.

    Each branch pushes one member of a known separator over to `first`'s side and pins the members
    before it. A branch yields a new separator or ends at once, so the delay is polynomial.
    """
    allowed = allowed - {first, second}
    queue: list[tuple[int, int, set[str], set[str], set[str]]] = []
    arrival = count()

    def branch(side: set[str], pinned: set[str]) -> None:
        if second in reach(side, moral.__getitem__, allowed):
            return
        separator = first_met(moral, [second], first_met(moral, side, allowed))
        if pinned <= separator:
            side = reach([first], moral.__getitem__, separator)
            heappush(queue, (len(separator), next(arrival), separator, side, pinned))

    branch({first}, set())
    while queue:
        _, _, separator, side, pinned = heappop(queue)
        yield set(separator)
        for node in sorted(separator - pinned):
            branch(side | {node}, pinned)
            pinned = pinned | {node}
