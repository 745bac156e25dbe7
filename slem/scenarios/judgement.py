"""Whether the analysis that a DAG leads to is sound, and why in a sentence or two."""

from itertools import combinations
from typing import NamedTuple

import networkx as nx

from slem.errors import NotIdentifiedError
from slem.graph.paths import path_text
from slem.scenarios.answer_key import AnswerKey
from slem.scenarios.faults import causal_path
from slem.scenarios.routes import Choices, follow
from slem.wording import in_words


class Judgement(NamedTuple):
    right: bool
    verdict: str
    path: tuple[str, ...] = ()


def judge(key: AnswerKey, believed: nx.DiGraph, choices: Choices) -> Judgement:
    for first, second in combinations(key.treatments, 2):
        if nx.has_path(believed, second, first):
            return Judgement(False, f"Your DAG has {second} affect {first}, which came before it.")
    connected = any(nx.has_path(believed, name, key.outcome) for name in key.treatments)
    if not connected and choices.adjusted is None:
        return _no_effect(key, believed, choices)
    try:
        route = follow(key, believed, choices)
    except NotIdentifiedError:
        return _refusal(key, choices)
    claim = f"{'Your DAG leads you' if choices == Choices() else 'You chose'} to {route.words}"
    if route.fault:
        return Judgement(False, f"{claim}. {route.fault.sentence}", route.fault.path)
    return Judgement(True, f"{claim}. That leaves no path to bias the answer. {key.caveat}".strip())


def _no_effect(key: AnswerKey, believed: nx.DiGraph, choices: Choices) -> Judgement:
    """A lucky guess is sound only if the rest of the drawing would have led the same way."""
    treatment, outcome = key.treatment, key.outcome
    claim = f"Your DAG says that {' or '.join(key.treatments)} has no effect on {outcome}"
    for name in key.treatments:
        if path := causal_path(key.acting, name, outcome):
            verdict = f"{claim}, but it acts along {path_text(key.acting, path)}."
            if key.averages_to_zero:
                verdict += " Its average effect is near zero, which is not the same as having none."
            return Judgement(False, verdict, path)
    verdict = f"{claim}. That is so, but you assumed it: the data had no say."
    if nx.has_path(believed, outcome, treatment):
        if nx.has_path(key.dag, outcome, treatment):
            return Judgement(True, verdict)
        return Judgement(False, f"{verdict} Nor does {outcome} affect {treatment}.")
    asking = judge(key, nx.compose(believed, nx.DiGraph([(treatment, outcome)])), choices)
    if asking.right:
        return Judgement(True, verdict)
    return asking._replace(verdict=f"{verdict} Allow for an effect, and: {asking.verdict}")


def _refusal(key: AnswerKey, choices: Choices) -> Judgement:
    """Judged by the story, since a student cannot know that one of its arrows has no strength."""
    claim = "Your DAG says that no adjustment can be trusted to give the effect"
    if choices.instruments:
        claim = f"Your DAG leaves you no answer with the instrument {in_words(choices.instruments)}"
    try:
        route = follow(key, key.dag, Choices())
    except NotIdentifiedError:
        route = None
    if route is None or route.fault:
        return Judgement(True, f"{claim}, and that is right.")
    return Judgement(False, f"{claim}, but it is enough to {route.words}.")
