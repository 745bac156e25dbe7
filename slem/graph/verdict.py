"""What one choice of adjustment does to the paths, and why, in a sentence."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx

from slem.graph.adjustment import adjustment_sets, is_adjustment_set
from slem.graph.alternatives import unblockable_path, with_other_routes
from slem.graph.dag import latents
from slem.graph.paths import (
    Arrow,
    Path,
    back_door_graph,
    causal_arrows,
    causal_nodes,
    colliders_on,
    forbidden,
    open_arrows,
    open_biasing_path,
    path_text,
    selection,
)
from slem.graph.separation import d_separated, reach
from slem.wording import in_words


@dataclass(frozen=True)
class Verdict:
    """Whether an adjustment is right, with the arrows to colour.

    `causal_arrows` lie on a causal path, and `blocked_causal_arrows` are those of them that no
    longer lie on an open one. `biasing_arrows` lie on an open non-causal path.
    """

    valid: bool
    sentence: str
    causal_arrows: set[Arrow]
    blocked_causal_arrows: set[Arrow]
    biasing_arrows: set[Arrow]


def analyse_adjustment(
    dag: nx.DiGraph, treatment: str, outcome: str, adjusted: Iterable[str] = ()
) -> Verdict:
    """Judge adjusting for `adjusted`, when the aim is the total effect."""
    given = set(adjusted)
    held = given | selection(dag, treatment, outcome)
    causal = causal_arrows(dag, treatment, outcome)
    carrying = causal_arrows(dag, treatment, outcome, avoiding=held)
    biasing = open_arrows(back_door_graph(dag, treatment, outcome), treatment, outcome, held)
    biasing |= open_arrows(dag, treatment, outcome, held) - carrying
    valid = is_adjustment_set(dag, treatment, outcome, given)
    explain = _why_right if valid else _why_wrong
    sentence = explain(dag, treatment, outcome, given)
    return Verdict(valid, sentence, causal, causal - carrying, biasing)


class Fault(NamedTuple):
    sentence: str
    path: Path = ()


def instrument_fault(
    dag: nx.DiGraph, treatment: str, outcome: str, name: str, adjusted: Iterable[str]
) -> Fault | None:
    """Why `name` is no instrument when adjusting for `adjusted`, or None if it is one."""
    held, affected = {*adjusted, *selection(dag)}, reach([treatment], dag.successors)
    if name in selection(dag):
        return Fault(f"{name} is no instrument: the sample is selected on it.")
    if name in affected:
        path = tuple(nx.shortest_path(dag, treatment, name))
        return Fault(
            f"{name} is no instrument: {treatment} causes it, by {path_text(dag, path)}.", path
        )
    if late := sorted(held & affected):
        act = "selecting the sample on" if late[0] in selection(dag) else "adjusting for"
        path = tuple(nx.shortest_path(dag, treatment, late[0]))
        return Fault(
            f"{treatment} causes {late[0]}, by {path_text(dag, path)}, so {act} it spoils the "
            f"instrument {name}.",
            path,
        )
    back_door = back_door_graph(dag, treatment, outcome)
    if not d_separated(back_door, name, outcome, held):
        unblocked = nx.restricted_view(back_door, held, [])
        path = open_biasing_path(back_door, name, outcome, held) or ()
        if nx.has_path(unblocked, name, outcome):
            path = tuple(nx.shortest_path(unblocked, name, outcome))
        return Fault(
            f"{name} is no instrument: the path {path_text(dag, path)} stays open, and ties it to "
            f"{outcome} other than through the effect of {treatment}.",
            path,
        )
    if d_separated(dag, name, treatment, held):
        given = f" once {in_words(sorted(held), most=3)} is held fixed" if held else ""
        where = "" if d_separated(dag, name, treatment, ()) else given
        return Fault(f"{name} is no instrument: the DAG gives it no tie to {treatment}{where}.")
    return None


def require_instruments(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    names: Collection[str],
    adjusted: Collection[str],
    including: Collection[str],
) -> None:
    """Refuse an invalid instrument, and offer those that would serve within `including`."""
    for name in names:
        if fault := instrument_fault(dag, treatment, outcome, name, adjusted):
            raise with_other_routes(dag, treatment, outcome, *fault, including)


def _why_right(dag: nx.DiGraph, treatment: str, outcome: str, given: set[str]) -> str:
    if not given:
        return "No biasing path is open, so there is nothing to adjust for."
    names = in_words(sorted(given), most=3)
    if path := open_biasing_path(dag, treatment, outcome):
        return f"Adjusting for {names} closes every biasing path, such as {path_text(dag, path)}."
    return f"No biasing path was open and adjusting for {names} opens none, so it adds no bias."


def _why_wrong(dag: nx.DiGraph, treatment: str, outcome: str, given: set[str]) -> str:
    if hidden := sorted(given & latents(dag)):
        return f"An unmeasured variable cannot be adjusted for: leave out {in_words(hidden)}."
    sets = adjustment_sets(dag, treatment, outcome, limit=20)
    remedy = f"adjust for {in_words(sorted(sets[0]), most=3)}" if sets else "no valid set exists"
    if sets and sets[0] and given - sets[0]:
        remedy += " only"
    held = given | selection(dag, treatment, outcome)
    on_causal_path = causal_nodes(dag, treatment, outcome)
    if mediators := sorted(held & on_causal_path):
        route = nx.shortest_path(dag, treatment, mediators[0])
        route += nx.shortest_path(dag, mediators[0], outcome)[1:]
        part = "part of " if causal_nodes(dag, treatment, outcome, avoiding=held) else ""
        return f"This blocks {part}the effect, which runs {path_text(dag, route)}; {remedy}."
    path = open_biasing_path(dag, treatment, outcome, given)
    if path and (colliders := colliders_on(dag, path)):
        collider = colliders[0]
        opener = min(held & reach([collider], dag.successors), key=lambda n: (n != collider, n))
        cause = "" if opener == collider else f"{opener}, an effect of "
        act = "Selecting the sample on" if opener in selection(dag) else "Adjusting for"
        return (
            f"{act} {cause}the collider {collider}{',' if cause else ''} "
            f"opens the biasing path {path_text(dag, path)}; {remedy}."
        )
    if below := sorted(held & forbidden(dag, treatment, outcome)):
        causes = on_causal_path & reach([below[0]], dag.predecessors) - {treatment}
        source = "the outcome" if outcome in causes else f"the mediator {min(causes)}"
        return (
            f"{below[0]} is caused by {source}, so holding it fixed distorts the effect; {remedy}."
        )
    if not sets:
        text = path_text(dag, unblockable_path(dag, treatment, outcome) or ())
        return f"No valid set exists: adjusting for measured variables leaves {text} open."
    # An invalid set with nothing on or below a causal path always leaves a path open.
    assert path is not None
    closers = [name for name in path[1:-1] if name not in latents(dag)]
    for name in closers:
        if is_adjustment_set(dag, treatment, outcome, given | {name}):
            remedy = f"adjust for {name} to close it"
            break
    return f"The biasing path {path_text(dag, path)} is open and mixes with the effect; {remedy}."
