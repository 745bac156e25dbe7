"""Checking a DAG, and putting it in the one form that the rest of slem reads."""

import networkx as nx

from slem.errors import CycleError, SlemError, suggestion
from slem.graph.stated_moderators import set_moderators, stated_moderators
from slem.limits import MAX_ARROWS, MAX_PARENTS, MAX_VARIABLES


def checked_dag(given: nx.Graph) -> nx.DiGraph:
    """A copy with nodes and arrows sorted, so that no result depends on their order."""
    if not given.is_directed():
        raise SlemError("The graph's edges have no direction. Use networkx.DiGraph, not Graph.")
    require_size(len(given), given.number_of_edges())
    for node in given:
        checked_name(node)
    _check_parents(given)
    checked = nx.DiGraph()
    checked.graph.update(given.graph)
    checked.add_nodes_from((node, dict(given.nodes[node])) for node in sorted(given))
    checked.add_edges_from(sorted(given.edges()))
    set_moderators(checked, stated_moderators(given))
    if not nx.is_directed_acyclic_graph(checked):
        loop = [cause for cause, _ in nx.find_cycle(checked)]
        raise CycleError(
            f"These arrows form a loop: {' → '.join([*loop, loop[0]])}. "
            "A variable cannot cause itself, so remove or reverse one of them.",
            loop,
        )
    return checked


def latents(dag: nx.DiGraph) -> set[str]:
    """The variables declared unmeasured."""
    return {node for node, latent in dag.nodes(data="latent") if latent}


def causal_order(dag: nx.DiGraph) -> list[str]:
    """Causes before their effects, with ties broken by name."""
    return list(nx.lexicographical_topological_sort(dag))


def require_node(dag: nx.DiGraph, name: object) -> None:
    if not isinstance(name, str) or name not in dag:
        raise SlemError(f"{name!r} is not a variable of the DAG. {suggestion(name, dag)}")


def require_question(dag: nx.DiGraph, treatment: str, outcome: str) -> None:
    require_node(dag, treatment)
    require_node(dag, outcome)
    if treatment == outcome:
        raise SlemError(f"{treatment!r} is both treatment and outcome. Choose two variables.")


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise SlemError(
            f"{name!r} cannot name a variable. Use text in both the DAG and the data; "
            "data.rename(columns=str) converts the data's names."
        )
    return name


def require_size(variables: int, arrows: int) -> None:
    for count, limit, what in [
        (variables, MAX_VARIABLES, "variables"),
        (arrows, MAX_ARROWS, "arrows"),
    ]:
        if count > limit:
            raise SlemError(
                f"The DAG has {count} {what}, and the limit is {limit}. "
                "Keep the part that bears on your question."
            )


def _check_parents(dag: nx.DiGraph) -> None:
    for node, parents in dag.in_degree:
        if parents > MAX_PARENTS:
            raise SlemError(
                f"{node!r} has {parents} parents, and the limit is {MAX_PARENTS}. "
                "Combine related ones into a score."
            )
