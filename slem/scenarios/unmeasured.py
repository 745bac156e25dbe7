"""Reading a student's unmeasured variables, which they name and multiply as they please."""

from itertools import product

import networkx as nx

from slem.graph.dag import latents
from slem.graph.separation import reach


def in_true_terms(drawn: nx.DiGraph, true: nx.DiGraph) -> nx.DiGraph:
    """The drawing under the true names, without unmeasured variables that only add detail."""
    names = paired(drawn, true)
    spare = latents(drawn) - set(names)
    graph = nx.relabel_nodes(drawn, names)
    for name in sorted(spare):
        effects = _effects(graph, name)
        # A step on the way, or one more name for a common cause that is already drawn.
        if len(effects) < 2 or any(effects <= _effects(graph, real) for real in names.values()):
            graph.add_edges_from(list(product(graph.pred[name], graph.succ[name])))
            graph.remove_node(name)
    return graph


def paired(drawn: nx.DiGraph, true: nx.DiGraph) -> dict[str, str]:
    """Pair unmeasured variables off by name, or else by the causes and effects that they share.

    One with a single effect claims no common cause, so it takes a name to pair it with one.
    """

    def shared(own: str, real: str) -> int:
        causes = set(drawn.pred[own]) & set(true.pred[real])
        return len(causes) + len(_effects(drawn, own) & _effects(true, real))

    likeness = sorted(
        (
            own.casefold() != real.casefold(),
            -shared(own, real),
            len(nx.ancestors(drawn, own)),
            own,
            real,
        )
        for own in latents(drawn)
        for real in latents(true)
    )
    names: dict[str, str] = {}
    for differs, in_common, _, own, real in likeness:
        enough = len(_effects(drawn, own)) >= min(2, len(_effects(true, real)))
        if (
            (in_common and enough or not differs)
            and own not in names
            and real not in names.values()
        ):
            names[own] = real
    return names


def _effects(dag: nx.DiGraph, name: str) -> set[str]:
    """The measured variables that `name` reaches through unmeasured ones alone."""
    hidden = latents(dag)
    return reach([name], lambda node: dag.succ[node] if node in hidden else ()) - hidden
