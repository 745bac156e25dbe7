"""The chain of regressions that gives an outcome's mean when several variables are set."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import networkx as nx

from slem.graph.adjustment import best_adjustment_set
from slem.graph.dag import latents
from slem.graph.separation import d_separated, reach


class Step(NamedTuple):
    """A regression on `inputs`, read with the variables in `sets` at their new values.

    The last step regresses the outcome, and each earlier one what the next gives. `confounders`
    are the inputs that the treatment's chances are judged from, if this step sets it.
    """

    inputs: tuple[str, ...]
    sets: tuple[str, ...]
    confounders: tuple[str, ...] = ()

    @classmethod
    def setting(cls, name: str, covariates: Iterable[str], ignored: Collection[str] = ()) -> "Step":
        others = set(covariates)
        return cls(tuple(sorted(others | {name})), (name,), tuple(sorted(others - set(ignored))))


def frugal_adjustment_set(
    dag: nx.DiGraph, treatment: str, outcome: str, including: Collection[str], costly: Iterable[str]
) -> set[str] | None:
    """The best adjustment set, but with as few of the `costly` variables as will do."""
    best = best_adjustment_set(dag, treatment, outcome, including)
    for name in costly:
        without = _hiding(dag, [name])
        if (other := best_adjustment_set(without, treatment, outcome, including)) is not None:
            dag, best = without, other
    return best


def sequential_steps(
    dag: nx.DiGraph,
    treatment: str,
    outcome: str,
    fixed: Collection[str],
    altered: Collection[str],
    including: Collection[str] = (),
    consulted: Collection[str] = (),
    costly: Collection[str] = (),
) -> list[Step] | None:
    """Steps that meet the sequential back-door criterion, or None.

    `fixed` variables lose their causes, and `altered` ones change after them. `including` joins
    the first step, and `consulted` variables the first step that they precede.
    """
    matter = reach([outcome], _cutting(dag, fixed).predecessors) & {*fixed, *altered}
    ranked = nx.lexicographical_topological_sort(dag, lambda name: (name == treatment, name))
    order = [name for name in ranked if name in matter]
    steps: list[Step] = []
    history = set(including)
    for at, name in enumerate(order):
        later = reach(order[at:], dag.successors)
        graph = _hiding(_cutting(dag, set(order[at + 1 :]) & set(fixed)), later - {name, outcome})
        history |= set(consulted) - later - latents(dag)
        if (found := frugal_adjustment_set(graph, name, outcome, history, costly)) is None:
            return None
        step = Step.setting(name, found)
        if steps and _can_join(dag, steps[-1], name, found - set(steps[-1].inputs), name in fixed):
            earlier = steps.pop()
            confounders = earlier.confounders if treatment in earlier.sets else step.confounders
            step = Step(step.inputs, (*earlier.sets, name), confounders)
        steps.append(step)
        history = found | {name}
    return steps or [Step(tuple(sorted(history)), ())]


def _can_join(dag: nx.DiGraph, step: Step, name: str, added: set[str], fixed: bool) -> bool:
    """Whether one regression serves both: nothing that it adds is related to what `step` sets."""
    given = set(step.inputs) - set(step.sets)
    free = added if fixed else added | {name}
    return all(d_separated(dag, set_one, other, given) for set_one in step.sets for other in free)


def _cutting(dag: nx.DiGraph, names: Iterable[str]) -> nx.DiGraph:
    graph = nx.DiGraph(dag)
    graph.remove_edges_from(dag.in_edges(list(names)))
    return graph


def _hiding(dag: nx.DiGraph, names: Iterable[str]) -> nx.DiGraph:
    graph = nx.DiGraph(dag)
    nx.set_node_attributes(graph, dict.fromkeys(names, True), "latent")
    return graph
