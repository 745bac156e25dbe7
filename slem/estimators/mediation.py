"""Splitting an effect by the arrow on which it leaves the treatment."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from slem.errors import NotIdentifiedError
from slem.graph.dag import latents
from slem.graph.identification import district, tying_path
from slem.graph.paths import causal_arrows, causal_nodes, path_text
from slem.graph.separation import reach
from slem.inference.resampling import Bootstrap, Crowd, interval_table
from slem.model.model import Model
from slem.model.propagation import extrapolation_note, plan_for, simulate
from slem.questions.interventions import Fixed
from slem.questions.question import Question
from slem.wording import in_words

_AVERAGING_ROWS = 20_000


@dataclass(frozen=True)
class _Channel:
    """Children of the treatment that hidden causes tie together, so that they switch as one."""

    children: frozenset[str]
    members: frozenset[str]


def mediation(model: Model, question: Question, replicates: int) -> pd.DataFrame:
    dag, (treatment, outcome) = model.dag, question.names
    if refusal := plan_for(model, {treatment: Fixed(0.0)}, [outcome]).refused.get(outcome):
        raise NotIdentifiedError(str(refusal), refusal.path)
    channels = _channels(dag, treatment, outcome)
    direct = frozenset(channel for channel in channels if outcome in channel.children)
    mediated = [channel for channel in channels if channel not in direct]
    everything, nothing = frozenset(channels), frozenset[_Channel]()

    # Each row is the difference between two sets of channels that receive the treated value.
    rows = {"total": (everything, nothing), "direct": (direct, nothing)}
    rows["indirect"] = (everything, direct)
    notes = dict.fromkeys(rows, "")
    if tangled := [name for channel in direct for name in channel.children - {outcome}]:
        path = path_text(dag, tying_path(dag, min(tangled), outcome))
        notes["direct"] = notes["indirect"] = f"not identified: the path {path} stays open."
        del rows["direct"], rows["indirect"]
    elif not direct:
        notes["direct"] = "zero by assumption: the DAG has no direct arrow."
    if not tangled and not mediated:
        notes["indirect"] = "zero by assumption: the DAG has no measured mediator."
    if len(mediated) + bool(tangled) > 1:
        for channel in mediated:
            label, note = _describe(dag, treatment, outcome, channel)
            notes[label] = note
            rows[label] = (everything, everything - {channel})

    def effects(crowd: Crowd) -> np.ndarray:
        needed = {treated for pair in rows.values() for treated in pair}
        means = {treated: _mean(crowd, question, channels, treated) for treated in needed}
        return np.array([means[first] - means[second] for first, second in rows.values()])

    bootstrap = Bootstrap(model, replicates, _AVERAGING_ROWS)
    table = interval_table(effects(bootstrap.crowd), bootstrap.half_widths(effects, len(rows)))
    table = table.set_axis(list(rows)).reindex(list(notes))
    table["note"] = list(notes.values())
    contrast = question.contrast
    outside = extrapolation_note(contrast.variable) * contrast.extrapolates
    table.attrs = {
        "arrows": {
            row: _arrows(dag, treatment, outcome, on - off) for row, (on, off) in rows.items()
        },
        "contrast": f"{contrast.words}, on {question.outcome.measure(question.code)}",
        "note": f"{bootstrap.note} {outside}".strip(),
    }
    return table


def _channels(dag: nx.DiGraph, treatment: str, outcome: str) -> list[_Channel]:
    hidden = latents(dag)
    first_steps = reach(dag[treatment], lambda name: dag[name] if name in hidden else ())
    children = first_steps & causal_nodes(dag, treatment, outcome) - hidden
    relevant = reach([outcome], dag.predecessors) - hidden
    districts = {frozenset(district(dag, child, relevant)) for child in children}
    found = [_Channel(members & children, members) for members in districts]
    return sorted(found, key=lambda channel: sorted(channel.children))


def _mean(
    crowd: Crowd, question: Question, channels: list[_Channel], treated: frozenset[_Channel]
) -> float:
    (treatment, outcome), contrast = question.names, question.contrast
    low, high, width = contrast.arms(crowd.population.column(treatment))
    seen_by = {name: {treatment: high} for c in channels if c in treated for name in c.members}
    settings = {treatment: Fixed(contrast.codes[0] if contrast.codes else low)}
    run = simulate(crowd.model, crowd.population, settings, [outcome], seen_by=seen_by)
    return crowd.mean(run.expected(outcome, question.level) / width)


def _describe(dag: nx.DiGraph, treatment: str, outcome: str, channel: _Channel) -> tuple[str, str]:
    names = in_words(sorted(channel.children))
    mediators = causal_nodes(dag, treatment, outcome) - latents(dag) - {treatment}
    earlier = reach(channel.children, dag.predecessors) & mediators - channel.children
    if earlier:
        others = in_words(sorted(earlier))
        return f"via {names}, bypassing {others}", (
            f"The natural indirect effect of {names} is not identified, as the treatment also "
            f"reaches it through {others}. This is the path-specific effect that avoids {others}."
        )
    tied = len(channel.children) > 1
    return f"via {names}", "Their separate effects are not identified: a cause is hidden." * tied


def _arrows(
    dag: nx.DiGraph, treatment: str, outcome: str, channels: frozenset[_Channel]
) -> list[tuple[str, str]]:
    hidden = latents(dag)
    children = {child for channel in channels for child in channel.children}
    entries = reach(children, lambda name: hidden.intersection(dag.predecessors(name)))
    onward = reach(children, dag.successors)
    return sorted(
        (a, b)
        for a, b in causal_arrows(dag, treatment, outcome)
        if a in onward or (b in entries and (a == treatment or a in entries))
    )
