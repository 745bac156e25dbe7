"""Following a DAG to its analysis, and judging that by the arrows that really act."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import networkx as nx

from slem.graph.adjustment import best_adjustment_set, is_adjustment_set
from slem.graph.paths import open_biasing_path, path_text
from slem.scenarios.answer_key import AnswerKey


class Judgement(NamedTuple):
    right: bool
    verdict: str
    path: tuple[str, ...] = ()


def judge(
    key: AnswerKey, believed: nx.DiGraph, adjusted: Collection[str] | None = None
) -> Judgement:
    if not nx.has_path(believed, key.treatment, key.outcome):
        return _no_effect(key)
    if adjusted is not None:
        return _adjustment(key, {*adjusted, *key.selection}, "You chose to adjust for")
    plan = best_adjustment_set(believed, key.treatment, key.outcome, including=key.selection)
    if plan is None:
        return _refusal(key)
    return _adjustment(key, plan, "Your DAG leads you to adjust for")


def _no_effect(key: AnswerKey) -> Judgement:
    claim = f"Your DAG says that {key.treatment} has no effect on {key.outcome}"
    if not nx.has_path(key.acting, key.treatment, key.outcome):
        return Judgement(True, f"{claim}. That is so, but you assumed it: the data had no say.")
    path = tuple(nx.shortest_path(key.acting, key.treatment, key.outcome))
    verdict = f"{claim}, but it acts along {path_text(key.acting, path)}."
    if key.averages_to_zero:
        verdict += " Its average effect is near zero, which is not the same as having none."
    return Judgement(False, verdict, path)


def _refusal(key: AnswerKey) -> Judgement:
    """Judged by the story, since a student cannot know that one of its arrows has no strength."""
    plan = best_adjustment_set(key.dag, key.treatment, key.outcome, including=key.selection)
    if plan is None:
        verdict = "Your DAG says that no adjustment can be trusted to give the effect"
        return Judgement(True, f"{verdict}, and that is right.")
    claim = "Your DAG says that no adjustment can give the effect"
    return Judgement(False, f"{claim}, but adjusting for {_names(key, plan)} does.")


def _adjustment(key: AnswerKey, plan: set[str], opening: str) -> Judgement:
    true, question = key.acting, (key.treatment, key.outcome)
    claim = f"{opening} {_names(key, plan)}"
    if is_adjustment_set(true, *question, plan):
        return Judgement(True, f"{claim}, which leaves no path to bias the answer.")
    between = nx.descendants(true, key.treatment) & nx.ancestors(true, key.outcome)
    if blockers := sorted(plan & between):
        path = _causal_path(key, blockers[0])
        why = "That blocks part of the effect itself:"
    elif open_path := open_biasing_path(true, *question, plan):
        path = tuple(open_path)
        why = "The answer is biased, because this path is then open:"
    else:  # what is left is a consequence of a mediator or of the outcome
        stage, echo = min(
            (stage, name)
            for stage in between | {key.outcome}
            for name in plan & nx.descendants(true, stage)
        )
        path = _causal_path(key, stage)
        why = f"{echo} is a consequence of {stage}, so holding it fixed distorts"
    return Judgement(False, f"{claim}. {why} {path_text(true, path)}.", path)


def _causal_path(key: AnswerKey, through: str) -> tuple[str, ...]:
    first = nx.shortest_path(key.acting, key.treatment, through)
    return (*first, *nx.shortest_path(key.acting, through, key.outcome)[1:])


def _names(key: AnswerKey, plan: Iterable[str]) -> str:
    chosen = " and ".join(sorted(set(plan) - key.selection)) or "nothing"
    selected = " and ".join(sorted(key.selection))
    return f"{chosen} (in a sample selected on {selected})" if selected else chosen
