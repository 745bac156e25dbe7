"""The part that each variable plays in one question."""

import networkx as nx

from slem.graph.alternatives import instruments
from slem.graph.dag import latents
from slem.graph.paths import back_door_graph, causal_nodes, open_arrows, selection
from slem.graph.separation import reach


def roles(dag: nx.DiGraph, treatment: str, outcome: str) -> dict[str, tuple[str, ...]]:
    """Name each variable's roles, the main one first. A bystander has none.

    Besides "treatment" and "outcome" they are:

    - "confounder": on a biasing path that is open to begin with, and not caused by the treatment
    - "mediator": on a causal path
    - "collider": two arrows meet at it on a path that adjusting for it would open
    - "instrument": tied to the outcome only through the treatment, and not a confounder
    - "precision": is measured, causes the outcome and is unrelated to the treatment
    - "consequence": caused by the treatment or the outcome, and none of the above
    """
    held = selection(dag, treatment, outcome)
    biasing = open_arrows(back_door_graph(dag, treatment, outcome), treatment, outcome, held)
    confounders = {name for arrow in biasing for name in arrow} - reach([treatment], dag.successors)
    related = reach(reach([treatment], dag.predecessors), dag.successors)
    members = {
        "confounder": confounders - held,
        "mediator": causal_nodes(dag, treatment, outcome),
        "collider": {
            name
            for name in set(dag) - {treatment, outcome}
            if dag.in_degree(name) > 1
            and any(effect == name for _, effect in open_arrows(dag, treatment, outcome, {name}))
        },
        "instrument": {name for name, _ in instruments(dag, treatment, outcome)} - confounders,
        "precision": reach([outcome], dag.predecessors) - related - confounders - latents(dag),
    }
    consequences = reach([treatment, outcome], dag.successors)
    found = {
        name: tuple(role for role, names in members.items() if name in names)
        or (("consequence",) if name in consequences else ())
        for name in dag
    }
    return found | {treatment: ("treatment",), outcome: ("outcome",)}
