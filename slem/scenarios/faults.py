"""Why an analysis misleads, judged by the arrows that really act. None if it does not."""

from collections.abc import Collection, Mapping

import networkx as nx

from slem.graph.adjustment import is_adjustment_set
from slem.graph.alternatives import Door
from slem.graph.paths import Path, open_biasing_path, path_text
from slem.graph.verdict import Fault
from slem.scenarios.answer_key import AnswerKey

_OPEN = "The answer is biased, because this path is then open:"


def adjustment_fault(
    true: nx.DiGraph, treatment: str, outcome: str, plan: set[str]
) -> Fault | None:
    if is_adjustment_set(true, treatment, outcome, plan):
        return None
    between = nx.descendants(true, treatment) & nx.ancestors(true, outcome)
    if blockers := sorted(plan & between):
        stage, why = blockers[0], "That blocks part of the effect itself:"
    elif path := open_biasing_path(true, treatment, outcome, plan):
        return _along(true, _OPEN, path)
    else:  # what is left is a consequence of a mediator or of the outcome
        stage, echo = min(
            (stage, name)
            for stage in between | {outcome}
            for name in plan & nx.descendants(true, stage)
        )
        why = f"{echo} is a consequence of {stage}, so holding it fixed distorts"
    first, rest = nx.shortest_path(true, treatment, stage), nx.shortest_path(true, stage, outcome)
    return _along(true, why, (*first, *rest[1:]))


def sequence_fault(key: AnswerKey, histories: Mapping[str, set[str]]) -> Fault | None:
    """Each treatment's history must do for it, in the world where the later ones are set."""
    names = list(histories)
    all_set = nx.restricted_view(key.acting, [], key.acting.in_edges(key.treatments))
    for name in key.treatments:
        if name not in names and (path := causal_path(all_set, name, key.outcome)):
            return _along(all_set, f"That leaves out {name}, which acts along", path)
    for at, name in enumerate(names):
        true = key.acting.copy()
        true.remove_edges_from(key.acting.in_edges(names[at + 1 :]))
        if fault := adjustment_fault(true, name, key.outcome, histories[name] | key.selection):
            return fault
    return None


def door_fault(key: AnswerKey, door: Door) -> Fault | None:
    """Pearl's three conditions, within levels of covariates that the treatment leaves alone."""
    true, treatment, outcome = key.acting, key.treatment, key.outcome
    if path := causal_path(true, treatment, outcome, avoiding=door.mediators):
        return _along(true, "That misses the part of the effect that runs", path)
    for name in sorted(door.covariates):
        if path := causal_path(true, treatment, name):
            return _along(true, f"{name} must not be held fixed, because", path)
    behind = true.copy()
    behind.remove_edges_from(true.out_edges(door.mediators))
    for name in sorted(door.mediators):
        into = open_biasing_path(true, treatment, name, door.covariates)
        if leak := into or open_biasing_path(behind, name, outcome, {treatment, *door.covariates}):
            return _along(true, _OPEN, leak)
    return None


def loss_fault(key: AnswerKey, name: str, known: set[str]) -> Fault | None:
    """Whether being lost says something of `name` that the `known` variables do not."""
    true, reason = key.acting, key.losses[name]
    if reason in known:
        return Fault(f"But {reason} only records who lacks it, so it misleads about their values.")
    path = causal_path(true, name, reason, known) or open_biasing_path(true, name, reason, known)
    if not path:
        return None
    fault = _along(true, "But those who are lost differ from the rest, by the path", path)
    return fault._replace(path=tuple(step for step in path if step in key.dag))


def causal_path(dag: nx.DiGraph, start: str, end: str, avoiding: Collection[str] = ()) -> Path:
    """Empty if there is none."""
    return tuple(nx.shortest_path(nx.restricted_view(dag, avoiding, []), start).get(end, ()))


def _along(true: nx.DiGraph, why: str, path: Path) -> Fault:
    return Fault(f"{why} {path_text(true, path)}.", path)
