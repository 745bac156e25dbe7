"""Causal and biasing paths. Their number can be exponential, so nothing here lists them."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import networkx as nx

from slem.errors import SlemError
from slem.graph.dag import require_node
from slem.graph.separation import reach

Arrow = tuple[str, str]
Path = tuple[str, ...]


def checked_set(dag: nx.DiGraph, treatment: str, outcome: str, names: Iterable[str]) -> set[str]:
    """The variables to adjust for, given as one name or several."""
    if not isinstance(names, Iterable):
        raise SlemError(f"Cannot adjust for {names!r}. Give a list of names, or [] for nothing.")
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        require_node(dag, name)
        if name in (treatment, outcome):
            raise SlemError(
                f"{name!r} is the {'treatment' if name == treatment else 'outcome'}, "
                "so it cannot be adjusted for. Leave it out of the set."
            )
    return set(listed)


def selection(dag: nx.DiGraph, *besides: str) -> set[str]:
    """Variables marked `selected`. The sample shares one value of each, so they are held fixed."""
    return {node for node, selected in dag.nodes(data="selected") if selected} - set(besides)


def causal_nodes(
    dag: nx.DiGraph, treatment: str, outcome: str, avoiding: Collection[str] = ()
) -> set[str]:
    """Variables on directed paths from treatment to outcome, ends included; empty if none."""
    downstream = reach([treatment], dag.successors, avoiding)
    return downstream & reach([outcome], dag.predecessors, avoiding)


def causal_arrows(
    dag: nx.DiGraph, treatment: str, outcome: str, avoiding: Collection[str] = ()
) -> set[Arrow]:
    nodes = causal_nodes(dag, treatment, outcome, avoiding)
    return {(cause, effect) for cause, effect in dag.out_edges(nodes) if effect in nodes}


def forbidden(dag: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """What no valid set holds: the causal paths, and whatever a mediator or the outcome causes."""
    carriers = causal_nodes(dag, treatment, outcome) - {treatment}
    return reach(carriers, dag.successors) | {treatment, outcome}


def back_door_graph(dag: nx.DiGraph, treatment: str, outcome: str) -> nx.DiGraph:
    """The DAG without the first arrow of each causal path."""
    graph = dag.copy()
    graph.remove_edges_from((treatment, node) for node in causal_nodes(dag, treatment, outcome))
    return graph


def open_biasing_path(
    dag: nx.DiGraph, treatment: str, outcome: str, adjusted: Iterable[str] = ()
) -> Path | None:
    """A short non-causal path from treatment to outcome that `adjusted` leaves open, or None.

    None does not make the set valid, as it may block the effect: ask `is_adjustment_set`.
    """
    given = set(adjusted) | selection(dag, treatment, outcome)
    # Only adjusting on or below a causal path opens a path that starts along it.
    return _non_causal_path(
        back_door_graph(dag, treatment, outcome), treatment, outcome, given
    ) or _non_causal_path(dag, treatment, outcome, given)


def path_text(dag: nx.DiGraph, path: Sequence[str]) -> str:
    """Write a path with its arrows, as in "X ← U → Y"."""
    steps = (f" {'→' if dag.has_edge(a, b) else '←'} {b}" for a, b in pairwise(path))
    return "".join([*path[:1], *steps])


def colliders_on(dag: nx.DiGraph, path: Sequence[str]) -> list[str]:
    return [
        node
        for before, node, after in zip(path, path[1:], path[2:], strict=False)
        if dag.has_edge(before, node) and dag.has_edge(after, node)
    ]


def open_arrows(dag: nx.DiGraph, first: str, second: str, given: set[str]) -> set[Arrow]:
    """Arrows on open paths between two variables. Directed paths from `first` may be left out.

    Among the ancestors of `given` a path may turn any way; elsewhere it can only run downhill to
    its ends. So an open path is two disjoint routes, one to each end, and two variables have such
    routes exactly when their last bottlenecks on the way to the ends differ.
    """
    free = reach(given, dag.predecessors)
    arrows = [(cause, effect) for cause, effect in dag.edges if cause not in given]
    moves = arrows + [(effect, cause) for cause, effect in arrows if effect in free]
    ends = object()
    backwards = nx.DiGraph([(ends, first), (ends, second)])
    backwards.add_edges_from((to, start) for start, to in moves if start != first)
    next_bottleneck = nx.immediate_dominators(backwards, ends)

    def last_bottleneck(node: str) -> str:
        while next_bottleneck[node] is not ends:
            node = next_bottleneck[node]
        return node

    last = {node: last_bottleneck(node) for node in next_bottleneck if node is not ends}
    splits = {(a, b) for a, b in arrows if a in last and b in last and last[a] != last[b]}
    forks = {a for a, _ in splits if a != first} | {b for _, b in splits if b in free}
    below_fork = reach(forks, backwards.predecessors) - {first}
    return {
        (cause, effect)
        for cause, effect in arrows
        if ((cause, effect) in splits if effect in free else cause in below_fork and effect in last)
    }


def _non_causal_path(dag: nx.DiGraph, start: str, end: str, given: set[str]) -> Path | None:
    opened = reach(given, dag.predecessors)
    queue: deque[tuple[Path, bool, bool]] = deque([((start,), False, False)])
    seen = set()
    while queue:
        path, came_down, went_up = queue.popleft()
        node = path[-1]
        if node == end:
            if went_up:
                return path
            continue
        steps = [] if node in given else [(child, True) for child in dag.successors(node)]
        if node in opened if came_down else node not in given:
            steps += [(parent, False) for parent in dag.predecessors(node)]
        for following, down in steps:
            state = (following, down, went_up or not down)
            if state not in seen and following not in path:
                seen.add(state)
                queue.append(((*path, following), down, state[2]))
    return None
