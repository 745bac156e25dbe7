"""A DAG from any of the forms that `dag=` takes."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeAlias

import networkx as nx

from slem.errors import SlemError
from slem.formats.parse import parse_dag
from slem.graph.dag import checked_dag, checked_name, require_size

DagLike: TypeAlias = nx.DiGraph | Iterable[tuple[str, str]] | str


def as_dag(dag: DagLike, columns: Iterable[str] | None = None) -> nx.DiGraph:
    """Return a checked copy of a DiGraph, a list of (cause, effect) pairs, or DAG text.

    `columns`, the names in the data, settle text that has two readings. See `parse_dag`.
    """
    if isinstance(dag, str):
        return parse_dag(dag, columns)
    return checked_dag(dag if isinstance(dag, nx.Graph) else nx.DiGraph(_pairs(dag)))


def _pairs(edges: Any) -> list[tuple[str, str]]:
    if not isinstance(edges, Iterable) or isinstance(edges, dict) or hasattr(edges, "columns"):
        raise SlemError(
            f"A DAG cannot be made from a {type(edges).__name__}. Give a networkx DiGraph, "
            "a list of (cause, effect) pairs, or text such as 'X -> Y'."
        )
    pairs = []
    for edge in edges:
        if not isinstance(edge, tuple | list) or len(edge) != 2:
            raise SlemError(f"{edge!r} is not an arrow. Write each as a (cause, effect) pair.")
        pairs.append((checked_name(edge[0]), checked_name(edge[1])))
    require_size(len(set(chain.from_iterable(pairs))), len(set(pairs)))  # before a graph is built
    return pairs
