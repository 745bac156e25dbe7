"""Which variables can be asked about as moderators, and the fewest adjustment sets that do it."""

from collections.abc import Collection, Iterable, Iterator

import networkx as nx

from slem.graph.adjustment import best_adjustment_set, is_adjustment_set
from slem.graph.dag import latents
from slem.graph.paths import selection
from slem.graph.separation import d_separated
from slem.graph.sequential import frugal_adjustment_set
from slem.graph.verdict import analyse_adjustment


def why_no_moderator(
    dag: nx.DiGraph, treatment: str, outcome: str, name: str, within: Collection[str]
) -> str:
    """Nothing if the effect is identified within levels of `name`, as well as of `within`."""
    if name in latents(dag):
        return "It is unmeasured."
    if nx.has_path(dag, treatment, name):
        return f"It is affected by {treatment}."
    if best_adjustment_set(dag, treatment, outcome, {name, *within}) is None:
        verdict = analyse_adjustment(dag, treatment, outcome, {name, *within})
        return f"The effect is not identified within its levels. {verdict.sentence}"
    return ""


def shared_adjustments(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    moderators: Iterable[str],
    within: Collection[str],
    costly: Collection[str],
) -> Iterator[tuple[set[str], list[str]]]:
    """Adjustment sets, each with the moderators that it serves. The first is the effect's own.

    Each moderator must be one that can be asked about. One that says no more about the outcome,
    such as an instrument, stays out of the set, where it would add noise for all.
    """

    def best(including: set[str]) -> set[str] | None:
        return frugal_adjustment_set(dag, treatment, outcome, including, costly)

    def serves(covariates: set[str], name: str) -> bool:
        given = {treatment, *covariates, *selection(dag)}
        return name in covariates or (
            d_separated(dag, name, outcome, given)
            and is_adjustment_set(dag, treatment, outcome, {name, *covariates})
        )

    def widened(names: list[str]) -> set[str]:
        required, covariates = set(within), usual
        for name in names:
            if not serves(covariates, name) and (wider := best({name, *required})) is not None:
                required, covariates = {name, *required}, wider
        return covariates

    waiting = sorted(moderators)
    covariates = usual = best(set(within)) or set()
    while waiting:
        if served := [name for name in waiting if serves(covariates, name)]:
            yield covariates, served
        waiting = [name for name in waiting if name not in served]
        covariates = widened(waiting)
