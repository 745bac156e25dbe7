"""Routes to an effect when no adjustment set exists: instruments and the front door."""

import networkx as nx

from slem.errors import NotIdentifiedError
from slem.graph.dag import latents
from slem.graph.paths import (
    Path,
    back_door_graph,
    causal_nodes,
    forbidden,
    open_biasing_path,
    path_text,
    selection,
)
from slem.graph.separation import d_separated, minimal_separators, moral_graph, reach
from slem.wording import in_words


def instruments(dag: nx.DiGraph, treatment: str, outcome: str) -> list[tuple[str, set[str]]]:
    """Measured variables tied to the outcome only through the treatment.

    Each comes with the set that must be adjusted for to make that so. Simplest first.
    Neither these nor a front door are offered for a selected sample.
    """
    if selection(dag) or not causal_nodes(dag, treatment, outcome):
        return []
    back_door = back_door_graph(dag, treatment, outcome)
    allowed = set(dag) - latents(dag) - reach([treatment], dag.successors)
    found = []
    for name in allowed:
        moral = moral_graph(back_door, [name, outcome])
        # The separator nearest to the outcome cuts the fewest ties to the treatment.
        given = next(minimal_separators(moral, outcome, name, allowed), None)
        if given is not None and not d_separated(dag, name, treatment, given):
            found.append((name, given))
    return sorted(found, key=lambda instrument: (len(instrument[1]), instrument[0]))


def front_door(dag: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """A minimal set of measured variables that meets the front-door criterion, or None."""
    if selection(dag) or not causal_nodes(dag, treatment, outcome):
        return None
    upstream = reach([outcome], dag.predecessors) - {treatment, outcome} - latents(dag)
    behind_treatment = _without_arrows_from(dag, {treatment})
    door = {name for name in upstream if d_separated(behind_treatment, treatment, name, ())}
    # Dropping a member can only open more back doors, so this ends at the largest workable set.
    while leaking := _confounded_with_outcome(dag, treatment, outcome, door):
        door -= leaking
    if causal_nodes(dag, treatment, outcome, avoiding=door):
        return None
    for name in sorted(door):
        rest = door - {name}
        while leaking := _confounded_with_outcome(dag, treatment, outcome, rest):
            rest -= leaking
        if not causal_nodes(dag, treatment, outcome, avoiding=rest):
            door = rest
    return door


def unblockable_path(dag: nx.DiGraph, treatment: str, outcome: str) -> Path | None:
    """A biasing path that stays open after adjusting for every measured cause that may be used."""
    causes = reach([treatment, outcome, *selection(dag)], dag.predecessors)
    usable = causes - latents(dag) - forbidden(dag, treatment, outcome)
    return open_biasing_path(dag, treatment, outcome, usable)


def not_identified(dag: nx.DiGraph, treatment: str, outcome: str) -> NotIdentifiedError:
    """The error for an effect that no adjustment gives, naming the open path and other routes."""
    path = unblockable_path(dag, treatment, outcome) or ()
    hidden = [name for name in path if name in latents(dag)]
    opening = f"The effect of {treatment} on {outcome} is not identified by adjustment"
    if path:
        opening += f": the path {path_text(dag, path)} stays open"
    if hidden:
        opening += f", as {in_words(hidden)} {'is' if len(hidden) == 1 else 'are'} unmeasured"
    sentences = [f"{opening}."]
    if held := selection(dag):
        sentences.append(f"The sample is selected on {in_words(sorted(held))}.")
    if found := instruments(dag, treatment, outcome):
        named = [
            f"{name} (adjusting for {in_words(sorted(given))})" if given else name
            for name, given in found
        ]
        verb = "is an instrument" if len(found) == 1 else "are instruments"
        sentences.append(
            f"{in_words(named, most=3)} {verb}, so an instrumental-variable analysis may work."
        )
    if door := front_door(dag, treatment, outcome):
        sentences.append(f"There is a front-door route through {in_words(sorted(door))}.")
    if hidden:
        sentences.append(
            f"To get a number here, measure {in_words(hidden)} or randomise {treatment}."
        )
    return NotIdentifiedError(" ".join(sentences), path)


def _without_arrows_from(dag: nx.DiGraph, names: set[str]) -> nx.DiGraph:
    graph = dag.copy()
    graph.remove_edges_from(dag.out_edges(names))
    return graph


def _confounded_with_outcome(
    dag: nx.DiGraph, treatment: str, outcome: str, door: set[str]
) -> set[str]:
    behind_door = _without_arrows_from(dag, door)
    return {name for name in door if not d_separated(behind_door, name, outcome, [treatment])}
