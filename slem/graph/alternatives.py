"""Routes to an effect when no adjustment set exists: instruments and the front door."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import networkx as nx

from slem.errors import NotIdentifiedError
from slem.graph.adjustment import best_adjustment_set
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
from slem.graph.separation import (
    d_separated,
    first_met,
    minimal_separators,
    moral_graph,
    reach,
    separates,
    without,
)
from slem.wording import in_words


class Door(NamedTuple):
    """Mediators that meet the front-door criterion within levels of `covariates`."""

    mediators: frozenset[str]
    covariates: frozenset[str]


def instruments(
    dag: nx.DiGraph, treatment: str, outcome: str, including: Iterable[str] = ()
) -> list[tuple[str, set[str]]]:
    """Measured variables tied to the outcome only through the treatment. Simplest first.

    Each comes with the set that must be adjusted for to make that so, which holds `including`.
    """
    required, allowed = set(including), unaffected(dag, treatment)
    held = required | selection(dag)
    if not held <= allowed or not causal_nodes(dag, treatment, outcome):
        return []
    back_door, found = back_door_graph(dag, treatment, outcome), []
    for name in allowed - held:
        moral = without(moral_graph(back_door, [name, outcome, *held]), held)
        # The separator nearest to the outcome cuts the fewest ties to the treatment.
        given = next(minimal_separators(moral, outcome, name, allowed), None)
        if given is not None and not d_separated(dag, name, treatment, given | held):
            found.append((name, given | required))
    return sorted(found, key=lambda instrument: (len(instrument[1]), instrument[0]))


def instrument_covariates(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    names: Collection[str],
    including: Collection[str] = (),
    costly: Iterable[str] = (),
) -> set[str]:
    """What to adjust for with these instruments: the outcome's nearest causes, which narrow the
    interval, less the `costly` ones that can be spared. If no set is valid, all that may be tried.
    """
    held = {*including, *selection(dag)} - {*names, outcome}
    back_door = back_door_graph(dag, treatment, outcome)
    moral = without(moral_graph(back_door, [outcome, *names, *held]), held)
    allowed = unaffected(dag, treatment) & moral.keys() - {*names, outcome}

    def enough(given: set[str]) -> bool:
        return all(separates(moral, name, outcome, given) for name in names)

    for name in costly:
        if enough(allowed - {name}):
            allowed.discard(name)
    return {*including, *(first_met(moral, [outcome], allowed) if enough(allowed) else allowed)}


def front_door(dag: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """A minimal set of measured variables that meets the front-door criterion, or None."""
    candidates = reach([outcome], dag.predecessors) - {treatment, outcome} - latents(dag)
    return None if selection(dag) else _door(dag, treatment, outcome, candidates, set())


def conditional_front_door(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    including: Collection[str] = (),
    costly: Collection[str] = (),
) -> Door | None:
    """A front door that may need covariates, or None. They hold `including`, and what else acts
    on the mediators or the outcome, unless that is `costly` and can be spared.
    """
    held, allowed = {*including, *selection(dag)}, unaffected(dag, treatment)
    between = causal_nodes(dag, treatment, outcome) - {treatment}
    given = allowed & reach([outcome, *held], dag.predecessors)
    door = _door(dag, treatment, outcome, between - latents(dag) - {outcome}, given)
    if door is None or not held <= allowed:
        return None
    unseen = reach(between, dag.predecessors, {treatment, *given})
    useful = {cause for name in unseen for cause in dag.predecessors(name)}
    for name in [*costly, *sorted(given - useful)]:
        if name in given - held and _door(dag, treatment, outcome, door, given - {name}) == door:
            given.remove(name)
    return Door(frozenset(door), frozenset(given - selection(dag) | set(including)))


def unaffected(dag: nx.DiGraph, treatment: str) -> set[str]:
    """The measured variables that the treatment does not cause."""
    return set(dag) - latents(dag) - reach([treatment], dag.successors)


def unblockable_path(dag: nx.DiGraph, treatment: str, outcome: str) -> Path | None:
    """A biasing path that stays open after adjusting for every measured cause that may be used."""
    causes = reach([treatment, outcome, *selection(dag)], dag.predecessors)
    usable = causes - latents(dag) - forbidden(dag, treatment, outcome)
    return open_biasing_path(dag, treatment, outcome, usable)


def not_identified(
    dag: nx.DiGraph, treatment: str, outcome: str, including: Collection[str] = ()
) -> NotIdentifiedError:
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
    remedy = f"To get a number here, measure {in_words(hidden)} or randomise {treatment}."
    asked = dag, treatment, outcome
    return with_other_routes(*asked, " ".join(sentences), path, including, remedy * bool(hidden))


def with_other_routes(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    reason: str,
    path: Path,
    including: Collection[str],
    otherwise: str = "",
) -> NotIdentifiedError:
    """A refusal that goes on to name the routes that are open, or else says `otherwise`."""
    asked, routes, keywords = (dag, treatment, outcome, including), [], []
    if best_adjustment_set(*asked) is None and (door := conditional_front_door(*asked)):
        through = in_words(sorted(door.mediators))
        routes.append(f"The front-door route through {through} gives the total effect alone.")
        keywords.append("")
    if names := [name for name, _ in instruments(*asked)]:
        verb = "is an instrument" if len(names) == 1 else "are instruments"
        routes.append(f"{in_words(names, most=3)} {verb}.")
        keywords.append(f", instrument={names[0]!r}")
    calls = " or ".join(f"effect({treatment!r}, {outcome!r}{each})" for each in keywords)
    message = " ".join([reason, *(routes or [otherwise])]).strip()
    return NotIdentifiedError(message, path, names, calls and f"Ask for {calls}.")


def _door(
    dag: nx.DiGraph, treatment: str, outcome: str, candidates: set[str], given: set[str]
) -> set[str] | None:
    """A minimal front door among `candidates`, within levels of `given`."""

    def workable(door: set[str]) -> set[str] | None:
        # Dropping a member can only open more back doors, so this ends at the largest such set.
        behind = _without_arrows_from(dag, door)
        kept = {name for name in door if d_separated(behind, name, outcome, {treatment, *given})}
        if causal_nodes(dag, treatment, outcome, avoiding=kept):
            return None
        return door if kept == door else workable(kept)

    behind = _without_arrows_from(dag, {treatment})
    door = workable({name for name in candidates if d_separated(behind, treatment, name, given)})
    if not door or not causal_nodes(dag, treatment, outcome):
        return None
    for name in sorted(door):
        door = workable(door - {name}) or door
    return door


def _without_arrows_from(dag: nx.DiGraph, names: set[str]) -> nx.DiGraph:
    graph = dag.copy()
    graph.remove_edges_from(dag.out_edges(names))
    return graph
