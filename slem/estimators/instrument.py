"""An effect seen through an instrument: what it does to the outcome, over what it does to the
treatment.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from slem.errors import SlemError
from slem.estimators.adjustment import read_adjust
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.sample import Sample
from slem.estimators.stages import Stages, stages
from slem.graph.alternatives import instrument_covariates
from slem.graph.sequential import Step
from slem.graph.verdict import instrument_fault, require_instruments
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.inference.fieller import effective_f, ratio
from slem.model.model import Model
from slem.model.overlap import Overlap, judge_levels
from slem.questions.question import Question
from slem.wording import format_number, in_words

WEAK_F = 10


class Instrumented(NamedTuple):
    numbers: Estimates
    stages: Stages
    method: str


@dataclass(frozen=True)
class Instrument(Estimator[Instrumented]):
    """The plan's one step sets the instruments. `adjust` overrides the DAG's covariates."""

    REMEMBERED = True

    adjust: frozenset[str] | None = None
    linear: bool = False

    def identify(self, model: Model, question: Question) -> Plan:
        dag, names, within = model.dag, question.instrument, question.among.names
        covariates = instrument_covariates(dag, *question.names, names, within, model.gaps.costly)
        require_instruments(dag, *question.names, names, covariates, within)
        if self.adjust is not None:
            covariates = {*self.adjust, *within}
        step = Step(tuple(sorted({*covariates, *names})), names, tuple(sorted(covariates)))
        return Plan(question, (step,))

    def judge(self, model: Model, plan: Plan) -> Overlap:
        """It is the instrument's values that like rows must differ in."""
        among = replace(plan.question.among, treatment_level=None)
        for name in plan.question.instrument:
            found = judge_levels(model, model.variable(name), (), plan.steps[0].confounders, among)
            if found.refusal:
                return found
            if found.poor:
                note = f"Poor overlap: for many rows, the adjusted variables all but fix {name}."
                return replace(found, note=note)
        return Overlap()

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Instrumented:
        question, classical = plan.question, self.linear or sample.model.options.baseline
        found = stages(plan, sample, Effort.LINEAR if classical else Effort.FULL, overlap)
        moved = found.first.values @ found.spread @ found.first.values
        if not moved > 1e-20 * question.treatment.sd**2:
            raise SlemError(
                f"{in_words(question.instrument)} makes no difference at all to "
                f"{question.treatment.name} in these rows, so it shows no effect."
            )
        codes = None if question.treatment.discrete else question.contrast.codes
        units = np.diff(codes or (0, 1))
        reduced = found.reduced.scaled(found.reduced.values * units, units)
        numbers = ratio(reduced, found.first, found.spread)
        plain = classical or not (plan.steps[0].confounders or sample.informants)
        method = "two-stage least squares" if plain else "cross-fitted doubly robust instrument"
        return Instrumented(numbers, found, f"{method}, with Anderson and Rubin's interval")


def instrument_effect(
    model: Model, question: Question, adjust: Collection[str] | None, method: str
) -> Estimate:
    adjust = () if method == "unadjusted" else adjust
    given = read_adjust(model, question, adjust)
    if both := (given or frozenset()) & set(question.instrument):
        raise SlemError(f"{min(both)!r} is the instrument, so it cannot be adjusted for.")
    answer = Instrument(given, linear=method != "doubly robust").answer(model, question)
    found, covariates = answer.found, answer.plan.steps[0].confounders
    strength = effective_f(found.stages.first, found.stages.spread)
    faults = (
        instrument_fault(model.dag, *question.names, z, covariates) for z in question.instrument
    )
    fault = next(filter(None, faults), None)
    warnings = [f"Not a causal effect with this adjustment. {fault.sentence}"] if fault else []
    if strength < WEAK_F:
        warnings.append(
            f"Weak instrument: {in_words(question.instrument)} barely moves "
            f"{question.treatment.name} (F = {format_number(strength)}). The interval allows for "
            "that; the estimate and its standard error say little."
        )
    return answer.as_estimate(
        model,
        found.numbers,
        "instrument",
        found.method,
        adjusted_for=covariates,
        notes=(*warnings, *answer.notes),
        biased=bool(fault),
        assumptions=_assumptions(question),
        first_stage=_first_stage(model, found.stages, covariates),
        first_stage_f=strength,
    )


def _first_stage(model: Model, found: Stages, covariates: tuple[str, ...]) -> Estimate:
    """The clearest of the instruments' effects on the treatment, which also displays the rest."""
    numbers, name = found.first, "first stage"
    each = []
    for at, asked in enumerate(found.questions):
        cause, treatment = map(model.variable, asked.names)  # remembered ones may have old units
        asked = replace(asked, contrast=replace(asked.contrast, variable=cause), outcome=treatment)
        own = numbers.take(np.array([at]))
        each.append(Estimate(asked, own, name, name, len(own.rows), covariates))
    each.sort(key=lambda stage: stage.se / (abs(stage.estimate) or 1e-300))
    table = pd.concat([stage.to_frame() for stage in each], ignore_index=True).assign(note="")
    return replace(each[0], every_arm=table.copy) if len(each) > 1 else each[0]


def _assumptions(question: Question) -> tuple[str, ...]:
    (treatment, outcome), names = question.names, in_words(question.instrument)
    verb = "is" if len(question.instrument) == 1 else "are"
    said = [
        f"It assumes that {names} {verb} tied to {outcome} only through {treatment}, and that "
        f"nobody's {treatment} is moved the opposite way. The effect on others may differ."
    ]
    if not question.treatment.discrete:
        said.append(f"Each person counts by how far their {treatment} is moved.")
        if question.contrast.codes:
            said.append("The slope is carried between the two values as a straight line.")
    return tuple(said)
