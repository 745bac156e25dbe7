"""The part that each variable plays in one question."""

from slem.graph.dag import DagLike
from slem.graph.paths import back_door_graph, causal_nodes, checked_question, open_arrows, selection
from slem.graph.routes import instruments
from slem.graph.separation import reach


def roles(dag: DagLike, treatment: str, outcome: str) -> dict[str, tuple[str, ...]]:
    """Name each variable's roles, the main one first. A bystander has none.

    Besides "treatment" and "outcome" they are:

    - "confounder": on a biasing path that is open to begin with, and not caused by the treatment
    - "mediator": on a causal path
    - "collider": two arrows meet at it on a path that adjusting for it would open
    - "instrument": tied to the outcome only through the treatment, and not a confounder
    - "precision": causes the outcome and is unrelated to the treatment
    - "consequence": caused by the treatment or the outcome, and none of the above
    """
    graph = checked_question(dag, treatment, outcome)
    held = selection(graph, treatment, outcome)
    biasing = open_arrows(back_door_graph(graph, treatment, outcome), treatment, outcome, held)
    confounders = {name for arrow in biasing for name in arrow} - reach(
        [treatment], graph.successors
    )
    related = reach(reach([treatment], graph.predecessors), graph.successors)
    members = {
        "confounder": confounders - held,
        "mediator": causal_nodes(graph, treatment, outcome),
        "collider": {
            name
            for name in set(graph) - {treatment, outcome}
            if graph.in_degree(name) > 1
            and any(effect == name for _, effect in open_arrows(graph, treatment, outcome, {name}))
        },
        "instrument": {name for name, _ in instruments(graph, treatment, outcome)} - confounders,
        "precision": reach([outcome], graph.predecessors) - related - confounders,
    }
    consequences = reach([treatment, outcome], graph.successors)
    found = {
        name: tuple(role for role, names in members.items() if name in names)
        or (("consequence",) if name in consequences else ())
        for name in graph
    }
    return found | {treatment: ("treatment",), outcome: ("outcome",)}
