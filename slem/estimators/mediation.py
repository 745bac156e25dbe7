"""Splitting an effect by the arrow on which it leaves the treatment."""

import numpy as np
import pandas as pd

from slem.errors import NotIdentifiedError
from slem.estimators.quick_bootstrap import Averaging, Bootstrap
from slem.graph.channels import Channel, reported_apart
from slem.graph.channels import channels as find_channels
from slem.graph.identification import tying_path
from slem.graph.paths import path_text
from slem.model.model import Model
from slem.model.propagation import extrapolation_note, plan_for, simulate
from slem.questions.interventions import Fixed
from slem.questions.question import Question

_AVERAGING_ROWS = 20_000


def mediation(model: Model, question: Question, replicates: int) -> pd.DataFrame:
    dag, (treatment, outcome) = model.dag, question.names
    if refusal := plan_for(model, {treatment: Fixed(0.0)}, [outcome]).refused.get(outcome):
        raise NotIdentifiedError(str(refusal), refusal.path)
    channels = find_channels(dag, treatment, outcome)
    direct = frozenset(channel for channel in channels if outcome in channel.children)
    mediated = [channel for channel in channels if channel not in direct]
    everything, nothing = frozenset(channels), frozenset[Channel]()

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
    for channel in reported_apart(channels, outcome):
        notes[channel.label] = channel.note
        rows[channel.label] = (everything, everything - {channel})

    def effects(averaging: Averaging) -> np.ndarray:
        needed = {treated for pair in rows.values() for treated in pair}
        means = {treated: _mean(averaging, question, channels, treated) for treated in needed}
        return np.array([means[first] - means[second] for first, second in rows.values()])

    bootstrap = Bootstrap(model, replicates, _AVERAGING_ROWS)
    table = bootstrap.tabulate(
        effects(bootstrap.averaging), bootstrap.replicated(effects, len(rows))
    )
    table = table.set_axis(list(rows)).reindex(list(notes))
    table["note"] = list(notes.values())
    contrast = question.contrast
    outside = extrapolation_note(contrast.variable) * contrast.extrapolates
    table.attrs = {
        "arrows": {
            row: sorted({a for c in on - off for a in c.arrows}) for row, (on, off) in rows.items()
        },
        "contrast": f"{contrast.words}, on {question.outcome.measure(question.code)}",
        "note": f"{bootstrap.note} {outside}".strip(),
    }
    return table


def _mean(
    averaging: Averaging, question: Question, channels: list[Channel], treated: frozenset[Channel]
) -> float:
    (treatment, outcome), contrast = question.names, question.contrast
    low, high, width = contrast.arms(averaging.table.column(treatment))
    seen_by = {name: {treatment: high} for c in channels if c in treated for name in c.members}
    settings = {treatment: Fixed(contrast.codes[0] if contrast.codes else low)}
    run = simulate(averaging.model, averaging.table, settings, [outcome], seen_by=seen_by)
    return averaging.mean(run.expected(outcome, question.level) / width)
