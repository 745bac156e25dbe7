"""What the response and moderation curves share: their points, other interventions, and table."""

import copy
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.determinism import derive_seed, spread_evenly
from slem.errors import NotIdentifiedError, SlemError
from slem.estimators.course import rule_rows
from slem.estimators.estimator import Answer, Plan
from slem.estimators.sample import Sample
from slem.graph.sequential import Step, joined_steps, regime_steps
from slem.inference.estimates import Estimates
from slem.inference.simultaneous import whole_band
from slem.model.model import Model
from slem.model.propagation import extrapolation_note, plan_for, readable_by_rules
from slem.questions.interventions import (
    AS_OBSERVED,
    Drawn,
    Fixed,
    Lottery,
    Rule,
    Setting,
    Shift,
    read_interventions,
)
from slem.questions.question import Question
from slem.questions.subgroup import require_unaffected
from slem.wording import in_words


def points(variable: Variable, values: Any) -> np.ndarray:
    if values is not None and (isinstance(values, str) or not np.ndim(values) or not len(values)):
        raise SlemError(f"values must list values of {variable.name!r}, not {values!r}.")
    return np.array([variable.code(v) for v in (variable.grid() if values is None else values)])


def read_given(model: Model, given: Any, varied: Collection[str]) -> dict[str, Setting]:
    held = read_interventions(model.variable, {} if given is None else given)
    if clash := held.keys() & set(varied):
        raise SlemError(f"{min(clash)!r} is part of the question, so given= cannot also set it.")
    return {name: setting for name, setting in held.items() if setting != AS_OBSERVED}


def plan_under(
    model: Model, question: Question, held: Mapping[str, Setting], including: Collection[str] = ()
) -> Plan:
    """The plan for setting the treatment together with `held`, within levels of `including`."""
    treatment, outcome = question.names
    settings = {**held, treatment: Fixed(0.0)}
    including = {*including, *question.among.names} - {treatment}
    if clash := including & held.keys():
        raise SlemError(f"{min(clash)!r} picks the subgroup, so it cannot also be set.")
    if refusal := plan_for(model, settings, [outcome], including).refused.get(outcome):
        raise copy.copy(refusal)  # the plan is cached, and would keep the traceback
    readable = readable_by_rules(model, held)
    follows: dict[str, set[str]] = {name: set() for name in settings}
    for name, setting in held.items():
        if isinstance(setting, Shift | Rule):
            follows[name] = {name, *(readable if isinstance(setting, Rule) else ())}
    each = regime_steps(model.dag, outcome, follows, including, model.gaps.costly, treatment)
    steps = joined_steps(model.dag, each, follows, treatment) or [Step((*sorted(including),), ())]
    # Who was treated says nothing of what an earlier intervention would have led to.
    of_an_arm = question.among.treatment_level is not None or treatment in question.among.names
    if of_an_arm and any(treatment in step.sets for step in steps[1:]):
        raise NotIdentifiedError(
            f"The effect on {outcome} of setting {in_words(sorted(settings))} together is not "
            "identified by adjustment. Set fewer variables."
        )
    for cause, name in product({name for step in steps for name in step.sets}, sorted(including)):
        require_unaffected(model.dag, cause, name)
    return Plan(question, tuple(steps))


def held_values(sample: Sample, plan: Plan, held: Mapping[str, Setting]) -> dict[str, Any]:
    """Each entry's value for each of the other interventions that bear on the outcome."""
    values: dict[str, Any] = {}
    if not held:
        return values
    columns = map(sample.column, sorted({*plan.inputs, plan.question.outcome.name}))
    rank = np.lexsort([sample.weights, *columns]).argsort()  # so that row order picks no draw
    for name in held.keys() & {name for step in plan.steps for name in step.sets}:
        seed = derive_seed(sample.model.options.seed, "draw", name)
        luck = spread_evenly(len(sample), seed)[rank]
        match held[name]:
            case Fixed(code):
                values[name] = code
            case Shift(amount):
                values[name] = sample.column(name) + amount
            case Drawn(quantile):
                values[name] = np.asarray(quantile(luck), dtype=float)
            case Lottery(probabilities):
                values[name] = np.cumsum(probabilities)[:-1].searchsorted(luck).astype(float)
            case Rule() as rule:
                filled = {other: sample.column(other) for other in sample.filled}
                rows = rule_rows(sample.model, held, sample.rows, filled)
                codes = rule.codes(rows, np.zeros(len(sample), dtype=bool))
                values[name] = np.where(np.isnan(codes), sample.column(name), codes)
    return values


def curve_table(
    answer: Answer, numbers: Estimates, variable: Variable, codes: np.ndarray, intervals: bool
) -> pd.DataFrame:
    numbers = numbers if intervals else numbers.without_intervals()
    table = numbers.to_frame()[["estimate", "ci_low", "ci_high", "se"]].reset_index(drop=True)
    table["band_low"], table["band_high"] = whole_band(numbers)
    table.insert(0, "value", [variable.levels[int(c)] for c in codes] if variable.levels else codes)
    outside = codes.min() < variable.low or codes.max() > variable.high
    notes = dict.fromkeys([*answer.notes, *[extrapolation_note(variable)] * bool(outside)])
    table.attrs = {"notes": tuple(notes), "poor_overlap": answer.overlap.poor}
    return table


def clipped(table: pd.DataFrame, low: float, high: float) -> pd.DataFrame:
    numbers = ["estimate", "ci_low", "ci_high", "band_low", "band_high"]
    return table.assign(**{name: table[name].clip(low, high) for name in numbers})
