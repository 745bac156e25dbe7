"""Moderators that a drawing states: that W changes the strength of the arrow X → Y.

The statement lies on the arrow W → Y, as `moderates=("X",)`, so it implies that arrow and goes
when either arrow does.
"""

from collections.abc import Iterable
from typing import NamedTuple

import networkx as nx

from slem.errors import SlemError


class Moderated(NamedTuple):
    source: str
    target: str
    by: str


def stated_moderators(dag: nx.DiGraph) -> list[Moderated]:
    """An arrow remembers what its source was called, so renaming a variable loses nothing."""
    found = set()
    for by, target, sources in dag.edges(data="moderates", default=()):
        if sources:
            arrows = dag.in_edges(target, data="called")
            now = {name: name for name, _, _ in arrows} | {was: name for name, _, was in arrows}
            names = {now[name] for name in _as_tuple(sources) if name in now} - {by}
            found |= {Moderated(name, target, by) for name in names}
    return sorted(found)


def moderators_by_arrow(dag: nx.DiGraph) -> dict[tuple[str, str], list[str]]:
    """Every arrow, with the names of its moderators."""
    found: dict[tuple[str, str], list[str]] = {arrow: [] for arrow in dag.edges}
    for source, target, by in stated_moderators(dag):
        found[source, target].append(by)
    return found


def set_moderators(dag: nx.DiGraph, statements: Iterable[Moderated]) -> None:
    """Replace what `dag` states, in place, and draw the arrows that the statements imply."""
    statements = sorted(set(statements))
    for _, _, marks in dag.edges(data=True):
        marks.pop("moderates", None)
        marks.pop("called", None)
    for source, target, by in statements:
        if by in (source, target):
            raise SlemError(
                f"{by!r} is an end of the arrow {source} → {target}, so it cannot moderate it. "
                "Choose a third variable."
            )
        dag.add_edge(source, target, called=source)
        dag.add_edge(by, target)
        marks = dag.edges[by, target]
        marks["moderates"] = (*marks.get("moderates", ()), source)


def _as_tuple(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
