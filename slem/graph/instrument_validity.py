"""What to adjust for with the instruments that a user names, or why they are none."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import networkx as nx

from slem.errors import NotIdentifiedError
from slem.graph.alternatives import instruments, offer, unaffected
from slem.graph.paths import Path, back_door_graph, open_biasing_path, path_text, selection
from slem.graph.separation import d_separated, first_met, moral_graph, reach, separates, without
from slem.wording import in_words


class Fault(NamedTuple):
    sentence: str
    path: Path = ()


def instrument_covariates(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    names: Collection[str],
    including: Collection[str] = (),
    costly: Iterable[str] = (),
) -> set[str]:
    """A valid set that holds `including`, or else a refusal with the open path.

    It keeps the outcome's nearest causes, which narrow the interval, unless they are `costly`.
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
    given = {*including, *(first_met(moral, [outcome], allowed) if enough(allowed) else allowed)}
    if fault := instrument_fault(dag, treatment, outcome, names, given):
        usable = [name for name, _ in instruments(dag, treatment, outcome, including)]
        instead = f" {offer(treatment, outcome, usable)}" if usable else ""
        raise NotIdentifiedError(fault.sentence + instead, fault.path, usable)
    return given


def instrument_fault(
    dag: nx.DiGraph, treatment: str, outcome: str, names: Collection[str], adjusted: Iterable[str]
) -> Fault | None:
    """Why one of `names` is no instrument when adjusting for `adjusted`, or None if all are."""
    held = {*adjusted, *selection(dag)}
    if late := sorted({*names, *held} & reach([treatment], dag.successors)):
        name = min(late, key=lambda name: name not in names)
        path = tuple(nx.shortest_path(dag, treatment, name))
        harm = "it is no instrument" if name in names else "holding it fixed spoils an instrument"
        return Fault(
            f"{name} follows from {treatment}, by {path_text(dag, path)}, so {harm}.", path
        )
    back_door = back_door_graph(dag, treatment, outcome)
    for name in names:
        if name in held:
            return Fault(f"{name} is no instrument: the sample is selected on it.")
        if not d_separated(back_door, name, outcome, held):
            path = _open_path(back_door, name, outcome, held)
            return Fault(
                f"{name} is no instrument: the path {path_text(dag, path)} stays open, and ties "
                f"it to {outcome} other than through the effect of {treatment}.",
                path,
            )
        if d_separated(dag, name, treatment, held):
            anyway = d_separated(dag, name, treatment, ())
            given = "" if anyway else f", given {in_words(sorted(held), most=3)}"
            return Fault(f"{name} is no instrument: the DAG gives it no tie to {treatment}{given}.")
    return None


def _open_path(dag: nx.DiGraph, start: str, end: str, held: set[str]) -> Path:
    unblocked = nx.restricted_view(dag, held, [])
    if nx.has_path(unblocked, start, end):
        return tuple(nx.shortest_path(unblocked, start, end))
    return open_biasing_path(dag, start, end, held) or ()
