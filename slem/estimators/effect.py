"""The total effect, by whichever route the question and the DAG call for."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

from slem.errors import SlemError, require_choice
from slem.estimators.adjustment import METHODS, adjusted_effect
from slem.estimators.front_door import front_door_effect, only_door
from slem.estimators.instrument import instrument_effect
from slem.estimators.regimes import Sequential
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.model.model import Model
from slem.questions.question import Question
from slem.questions.regimes import Regimes


def total_effect(
    model: Model, question: Question, adjust: Collection[str] | None, method: str = METHODS[0]
) -> Estimate:
    dag, (treatment, outcome) = model.dag, question.names
    if isinstance(question.contrast, Regimes):
        found_under = Sequential.of(model, adjust, method).effect(model, question)
        return found_under or _zero_by_assumption(model, question, "what differs between the two")
    by_the_dag = adjust is None and method != "unadjusted"
    if by_the_dag and not nx.has_path(dag, treatment, outcome):
        return _zero_by_assumption(model, question)
    if question.instrument:
        return instrument_effect(model, question, adjust, method)
    if by_the_dag and (door := only_door(model, question)):
        return front_door_effect(model, question, door, linear=method == "linear")
    return adjusted_effect(model, question, adjust, method)


def effect(
    model: Model,
    question: Question,
    others: list[Question],
    adjust: Collection[str] | None,
    method: str,
) -> Estimate:
    """The effect, which also displays `others`. They are worked out only if it is displayed."""
    require_choice("method", method, METHODS)
    arms = [other for other in (question, *others) if other.code == question.code]
    estimate = _first_answered(model, arms, adjust, method)
    if not others or estimate.assumed:
        return estimate
    shown = list(dict.fromkeys([estimate.question, question, *others]))
    return replace(estimate, every_arm=partial(_table, model, shown, adjust, method))


def _first_answered(
    model: Model, arms: list[Question], adjust: Collection[str] | None, method: str
) -> Estimate:
    """An arm that is too rare to compare must not hide the others."""
    refusals = []
    for question in arms:
        try:
            return total_effect(model, question, adjust, method)
        except SlemError as refusal:
            refusals.append(refusal)
        if not question.treatment.discrete:
            break
    raise refusals[0]


def _table(
    model: Model, questions: list[Question], adjust: Collection[str] | None, method: str
) -> pd.DataFrame:
    rows = []
    for question in questions:
        try:
            found = total_effect(model, question, adjust, method)
            rows.append(found.to_frame().assign(note="poor overlap" if found.poor_overlap else ""))
        except SlemError as refusal:
            asked = {"contrast": question.contrast.words, "measure": question.measure}
            rows.append(pd.DataFrame([asked | {"note": str(refusal)}]))
    return pd.concat(rows, ignore_index=True)


def _zero_by_assumption(model: Model, question: Question, cause: str = "") -> Estimate:
    treatment, outcome = cause or question.treatment.name, question.outcome.name
    note = (
        f"The DAG has no causal path from {treatment} to {outcome}, so the effect is zero by "
        "assumption. The data were not consulted."
    )
    numbers = Estimates.exact(np.array([question.null]), model.table)
    method, rows = "zero by assumption", int((model.table.weights > 0).sum())
    return Estimate(question, numbers, method, method, rows, notes=(note,), assumed=True)
