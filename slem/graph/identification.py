"""Which regressions carry an intervention through a DAG that may hold unmeasured variables.

With everything measured, each variable is regressed on its parents. Otherwise it is regressed on
its district, the earlier variables that hidden causes tie it to, and on their parents (Tian and
Pearl's factorisation). That is unbiased unless the district holds an intervened variable.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import networkx as nx

from slem.errors import NotIdentifiedError
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import not_identified
from slem.graph.dag import latents
from slem.graph.paths import open_biasing_path, path_text, selection
from slem.graph.separation import d_separated, reach

# The variables to update, in order, each with its inputs; None if it is only set.
Updates = dict[str, tuple[str, ...] | None]


@dataclass(frozen=True)
class SimulationPlan:
    passes: list[tuple[Updates, list[str]]]  # each with the variables that it answers for
    refused: dict[str, NotIdentifiedError]


def inputs_of(dag: nx.DiGraph, child: str) -> tuple[str, ...]:
    """The measured variables that `child` is regressed on when no query asks for others."""
    return _inputs(dag, child, _ties(dag, reach([child], dag.predecessors) - latents(dag)))


def district(dag: nx.DiGraph, name: str, among: Collection[str]) -> set[str]:
    return nx.node_connected_component(_ties(dag, set(among)), name) - latents(dag)


def tying_path(dag: nx.DiGraph, ancestor: str, child: str) -> list[str]:
    """The path through hidden causes that puts two variables in one district."""
    ties = _ties(dag, reach([child], dag.predecessors) - latents(dag))
    return nx.shortest_path(ties, ancestor, child)


@lru_cache(maxsize=64)
def plan(
    dag: nx.DiGraph,
    fixed: frozenset[str],
    altered: frozenset[str],
    outcomes: frozenset[str] | None = None,
    consulted: frozenset[str] = frozenset(),
) -> SimulationPlan:
    """Plan do(): `fixed` variables lose their causes, and `altered` ones change after them.

    `consulted` variables are read beside the outcomes, to form subgroups or to choose a setting.
    The DAG is cached by identity, so it must be frozen.
    """
    intervened, hidden = fixed | altered, latents(dag)
    touched = reach(intervened, dag.successors)
    updated = reach({c for name in intervened for c in dag[name]}, dag.successors) - fixed - hidden
    ranked = nx.lexicographical_topological_sort(dag, lambda n: (n in touched, n in altered, n))
    order = [name for name in ranked if name not in hidden]

    def updates_for(targets: set[str]) -> Updates:
        relevant = reach(targets | consulted, dag.predecessors)
        steps: Updates = {}
        needed = targets | (consulted & touched)
        for at, name in reversed(list(enumerate(order))):
            if name not in needed or name not in touched:
                continue
            steps[name] = None
            if name in updated and hidden:
                ties = _ties(dag, set(order[: at + 1]) & relevant)
                if tied := nx.node_connected_component(ties, name) & intervened - {name}:
                    raise _biased(dag, min(tied), name, min(targets), ties)
                steps[name] = _inputs(dag, name, ties)
            elif name in updated:
                steps[name] = tuple(dag.predecessors(name))
            if name in updated:
                _require_unselected(dag, name, steps[name] or ())
            needed |= set(steps[name] or ())
        return dict(reversed(steps.items()))

    wanted = [n for n in order if n in intervened or n in updated & (outcomes or updated)]
    if not hidden and not selection(dag):
        return SimulationPlan([(updates_for(set(wanted)), wanted)], {})
    passes: list[tuple[Updates, list[str]]] = []
    refused = {}
    for target in reversed(wanted):
        try:
            updates = updates_for({target})
        except NotIdentifiedError as error:
            refused[target] = error.with_traceback(None)
            continue
        for longer, answers in passes:
            if updates.items() <= longer.items():
                answers.append(target)
                break
        else:
            passes.append((updates, [target]))
    return SimulationPlan(passes, refused)


def arrow_inputs(dag: nx.DiGraph, source: str, target: str) -> tuple[str, ...]:
    """Inputs for `target` under which the slope on `source` is that arrow's direct effect."""
    inputs = _unconfounded_inputs(dag, source, target)
    _require_unselected(dag, target, inputs)
    return inputs


def _unconfounded_inputs(dag: nx.DiGraph, source: str, target: str) -> tuple[str, ...]:
    hidden = latents(dag)
    if not hidden:
        return tuple(dag.predecessors(target))
    if unmeasured := hidden & {source, target}:
        raise NotIdentifiedError(f"{min(unmeasured)} is unmeasured.", (source, target))
    without = dag.copy()
    without.remove_edge(source, target)
    usual = inputs_of(dag, target)
    if d_separated(without, source, target, set(usual) - {source}):
        return usual
    others = set(without.predecessors(target)) - hidden
    allowed = set(dag) - hidden - reach([target], dag.successors) - {source}
    given = nx.find_minimal_d_separator(
        without, source, target, included=others, restricted=allowed
    )
    if given is not None:
        return tuple(sorted(given | {source}))
    unblocked = without.subgraph(set(dag) - others)
    path = open_biasing_path(without, source, target, set(usual) - {source})
    path = path or nx.shortest_path(unblocked.subgraph(hidden | {source, target}), source, target)
    raise NotIdentifiedError(f"the path {path_text(dag, path)} stays open.", path)


def _require_unselected(dag: nx.DiGraph, child: str, inputs: Collection[str]) -> None:
    """A regression survives selection only if, given its inputs, selection ignores its outcome."""
    held = selection(dag)
    for name in sorted(held - set(inputs)):
        if name == child or not d_separated(dag, child, name, {*inputs, *held} - {name, child}):
            raise NotIdentifiedError(
                f"The sample is selected on {name}, which distorts the model of {child}.",
                (child, name),
            )


def _ties(dag: nx.DiGraph, measured: set[str]) -> nx.Graph:
    """`measured`, joined through the unmeasured variables that act on them."""
    hidden = latents(dag)
    acting = reach(measured, lambda name: hidden.intersection(dag.predecessors(name)))
    ties = nx.Graph()
    ties.add_nodes_from(sorted(acting))
    ties.add_edges_from((u, c) for u in sorted(acting & hidden) for c in dag[u] if c in acting)
    return ties


def _inputs(dag: nx.DiGraph, child: str, ties: nx.Graph) -> tuple[str, ...]:
    members = nx.node_connected_component(ties, child)
    return tuple(sorted(members.union(*map(dag.predecessors, members)) - latents(dag) - {child}))


def _biased(
    dag: nx.DiGraph, cause: str, tied: str, outcome: str, ties: nx.Graph
) -> NotIdentifiedError:
    if cause != outcome and best_adjustment_set(dag, cause, outcome) is None:
        return not_identified(dag, cause, outcome)
    path = nx.shortest_path(ties, cause, tied)
    return NotIdentifiedError(
        f"The effect of {cause} on {outcome} is not identified in this query: the path "
        f"{path_text(dag, path)} stays open. Measure its unmeasured variables, or set fewer.",
        path,
    )
