"""Following a DAG to its analysis, by the routes that `effect` takes and in the same order."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import networkx as nx

from slem.estimators.adjustment import chosen_covariates
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import (
    Door,
    conditional_front_door,
    instrument_covariates,
    instruments,
    not_identified,
)
from slem.graph.censoring import hazard_inputs
from slem.graph.sequential import regime_steps
from slem.graph.verdict import Fault, instrument_fault, require_instruments
from slem.model.gaps import Gaps
from slem.scenarios.answer_key import AnswerKey
from slem.scenarios.faults import adjustment_fault, door_fault, loss_fault, sequence_fault
from slem.wording import in_words


class Choices(NamedTuple):
    """What a student settled by hand, where the DAG would otherwise choose."""

    adjusted: frozenset[str] | None = None
    instruments: tuple[str, ...] = ()


class Route(NamedTuple):
    """`words` complete "You can ...". `fault` says why it misleads in the true world."""

    words: str
    inputs: set[str]
    fault: Fault | None


def follow(key: AnswerKey, believed: nx.DiGraph, choices: Choices) -> Route:
    """Raises NotIdentifiedError where the DAG leads to a refusal."""
    gaps = Gaps(believed, key.table, allowed_for=True) if key.table else None
    route = _past_confounding(key, believed, gaps, choices)
    if gaps:
        for name in sorted(key.losses.keys() & {*route.inputs, key.outcome}):
            route = _past_loss(key, gaps, route, name)
    return route


def _past_confounding(
    key: AnswerKey, believed: nx.DiGraph, gaps: Gaps | None, choices: Choices
) -> Route:
    question, costly = (believed, key.treatment, key.outcome), gaps.costly if gaps else []
    if len(key.treatments) > 1:
        return _in_steps(key, believed, costly)
    if choices.instruments:
        return _by_instruments(key, believed, costly, choices)
    if choices.adjusted is not None:
        return _by_adjustment(key, choices.adjusted)
    if best_adjustment_set(*question) is not None:
        return _by_adjustment(key, chosen_covariates(believed, gaps, *question[1:]) or ())
    if door := conditional_front_door(*question, costly=costly):
        return _by_door(key, door)
    offered = [
        _by_instruments(key, believed, costly, Choices(None, (name,)))
        for name, _ in instruments(*question)
    ]
    if not offered:
        raise not_identified(*question)
    return max(offered, key=lambda route: route.fault is not None)  # it vouches for them all


def _by_adjustment(key: AnswerKey, covariates: Collection[str]) -> Route:
    fault = adjustment_fault(key.acting, key.treatment, key.outcome, {*covariates, *key.selection})
    return Route(f"adjust for {_names(key, covariates)}", {*covariates, key.treatment}, fault)


def _by_door(key: AnswerKey, door: Door) -> Route:
    words = f"take the front door through {in_words(sorted(door.mediators))}"
    inputs = {*door.mediators, *door.covariates, key.treatment}
    return Route(words + _adjusting(key, door.covariates), inputs, door_fault(key, door))


def _by_instruments(
    key: AnswerKey, believed: nx.DiGraph, costly: list[str], choices: Choices
) -> Route:
    question, names = (key.treatment, key.outcome), choices.instruments
    covariates = instrument_covariates(believed, *question, names, costly=costly)
    require_instruments(believed, *question, names, covariates, ())
    if choices.adjusted is not None:
        covariates = set(choices.adjusted) - set(names)
    faults = (instrument_fault(key.acting, *question, name, covariates) for name in names)
    words = f"use {in_words(names)} as an instrument{_adjusting(key, covariates)}"
    return Route(words, {*covariates, *names, key.treatment}, next(filter(None, faults), None))


def _in_steps(key: AnswerKey, believed: nx.DiGraph, costly: list[str]) -> Route:
    steps = regime_steps(believed, key.outcome, dict.fromkeys(key.treatments, ()), costly=costly)
    histories = {step.sets[0]: set(step.inputs) - set(step.sets) for step in steps}
    each = [f"{name} for {_names(key, history)}" for name, history in histories.items()]
    inputs = {name for step in steps for name in step.inputs}
    return Route(f"adjust {', and '.join(each)}", inputs, sequence_fault(key, histories))


def _past_loss(key: AnswerKey, gaps: Gaps, route: Route, name: str) -> Route:
    """The same route, with the variables that stand in for what is missing or censored."""
    if name not in gaps.names:
        known = set(hazard_inputs(gaps.dag, name, dict.fromkeys(gaps.usable - {name}, 1)))
    elif name == key.outcome:
        known = (route.inputs | gaps.predictors(name, route.inputs)) - {key.losses[name]}
    else:
        gaps.require_recoverable(name)
        known = {other for other, _ in gaps.order(name)}
    known -= {name}
    words = f"{route.words}, and to infer what is lost of {name} from {_names(key, known)}"
    return Route(words, route.inputs, route.fault or loss_fault(key, name, known))


def _adjusting(key: AnswerKey, covariates: Collection[str]) -> str:
    return f", adjusting for {_names(key, covariates)}" if covariates else ""


def _names(key: AnswerKey, plan: Iterable[str]) -> str:
    names = sorted(set(plan) - key.selection)
    chosen = in_words(names, most=len(names)) if names else "nothing"
    selected = " and ".join(sorted(key.selection))
    return f"{chosen} (in a sample selected on {selected})" if selected else chosen
