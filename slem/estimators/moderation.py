"""An effect across the values of a third variable."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError, require_choice
from slem.estimators import curves
from slem.estimators.basis import Shape, knots_for, shape_of
from slem.estimators.comparison import compared
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.sample import Sample
from slem.estimators.scorer import Scorer, Values
from slem.inference.estimates import Estimates
from slem.inference.simultaneous import all_zero_p_value
from slem.learners.linear import with_intercept
from slem.model.model import Model
from slem.model.overlap import Overlap
from slem.questions.interventions import Fixed, Setting, require_varying
from slem.questions.question import Question
from slem.questions.subgroup import Subgroup, require_unaffected


@dataclass(frozen=True)
class Moderation(Estimator):
    """What the two kinds share. With `baseline`, each is the usual interaction model."""

    by: Variable
    codes: np.ndarray
    held: Mapping[str, Setting]

    def scorer(self, plan: Plan, sample: Sample, overlap: Overlap, effort: Effort) -> Scorer:
        effort = Effort.REGRESSION if sample.model.options.baseline else effort
        name = self.by.name
        shapes, modifiers = {name: self.shape(sample)}, frozenset([name])
        return Scorer(sample, plan.question, plan.steps, effort, overlap, shapes, modifiers)

    def knots(self, sample: Sample) -> int:
        return 2 if sample.model.options.baseline else knots_for(sample.weights.sum())

    def shape(self, sample: Sample) -> Shape:
        return shape_of(self.by, sample.column(self.by.name), self.knots(sample))

    def has_rows(self, question: Question, sample: Sample, code: float) -> bool:
        try:
            self.require_rows(question, sample.where(sample.column(self.by.name) == code))
        except SlemError:
            return False
        return True


class Among(Moderation):
    """The doubly robust scores, averaged within each level or smoothed by a spline."""

    def identify(self, model: Model, question: Question) -> Plan:
        require_unaffected(model.dag, question.treatment.name, self.by.name)
        plan = curves.plan_under(model, question, self.held, [self.by.name])
        for step in plan.steps:
            for name in step.sets:
                require_unaffected(model.dag, name, self.by.name)
        return plan

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        held, scorer = (
            curves.held_values(sample, plan, self.held),
            self.scorer(plan, sample, overlap, Effort.FULL),
        )
        if self.by.discrete:
            levels = range(len(self.by.levels))
            each = Estimates.joined({at: self._within(plan, scorer, held, at) for at in levels})
            curve, differences = each.take(self.codes.astype(int)), each.differences()
        else:
            shape = self.shape(sample)
            design = with_intercept(shape(sample.column(self.by.name)))
            coefficients = scorer.contrast(held, design).regressed_on_target()
            curve = coefficients.combined(with_intercept(shape(self.codes)))
            differences = coefficients.take(np.arange(1, design.shape[1]))
        return replace(curve, details={"p_value": all_zero_p_value(differences)})

    def _within(self, plan: Plan, whole: Scorer, held: Values, code: int) -> Estimates:
        sample, inside = whole.sample, whole.sample.column(self.by.name) == code
        among = Subgroup(((self.by, code, code),))
        overlap = self.judge(
            sample.model, replace(plan, question=replace(plan.question, among=among))
        )
        if overlap.refusal or not self.has_rows(plan.question, sample, code):
            return Estimates.unknown(sample.model.table)
        if whole.effort is Effort.REGRESSION:  # the levels share the covariates' coefficients
            return compared(plan.question, *whole.arms(held, inside[:, None] * 1.0))
        own = {name: np.broadcast_to(held[name], len(sample))[inside] for name in held}
        scorer = Scorer(sample.where(inside), plan.question, plan.steps, whole.effort, overlap)
        try:
            return compared(plan.question, *scorer.arms(own))
        except SlemError:
            return Estimates.unknown(sample.model.table)


class WhenSet(Moderation):
    """The effect with the moderator set for everyone: one more intervention."""

    def identify(self, model: Model, question: Question) -> Plan:
        plan = curves.plan_under(model, question, {**self.held, self.by.name: Fixed(0.0)})
        return replace(plan, also=frozenset([self.by.name]))

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        held, scorer = (
            curves.held_values(sample, plan, self.held),
            self.scorer(plan, sample, overlap, Effort.CURVE),
        )
        name = self.by.name

        def effect_at(code: float) -> Estimates:
            if self.by.discrete and not self.has_rows(plan.question, sample, code):
                return Estimates.unknown(sample.model.table)
            return compared(plan.question, *scorer.arms({**held, name: code}))

        grid = curves.points(self.by, None)
        codes = grid if self.by.discrete else np.linspace(grid[0], grid[-1], self.knots(sample))
        each = {code: effect_at(code) for code in dict.fromkeys([*self.codes.tolist(), *codes])}
        curve, compared_at = (
            Estimates.joined({at: each[code] for at, code in enumerate(chosen)})
            for chosen in (self.codes.tolist(), codes)
        )
        return replace(curve, details={"p_value": all_zero_p_value(compared_at.differences())})


def moderation(
    model: Model, question: Question, by: str, kind: str, values: Any, given: Any, intervals: bool
) -> pd.DataFrame:
    require_choice("kind", kind, ("among", "set"))
    moderator = model.variable(by)
    if by in question.names:
        raise SlemError(f"{by!r} is the treatment or the outcome. Choose another moderator.")
    require_varying(moderator)
    codes = curves.points(moderator, values)
    held = curves.read_given(model, given, (*question.names, by))
    found = (Among if kind == "among" else WhenSet)(moderator, codes, held).answer(model, question)
    table = curves.curve_table(found, moderator, codes, intervals).assign(kind=kind)
    if question.code is not None and question.contrast.codes:
        table = curves.clipped(table, -1, 1)
    whose = f"among people with each value of {by}"
    if kind == "set":
        whose = f"if {by} were set to each value for everyone"
    table.attrs |= {
        "average": float(Average(held).answer(model, question).numbers.values[0]),
        "p_value": found.numbers.details["p_value"],
        "contrast": question.contrast.words,
        "label": f"Effect on {question.measure} {whose}",
    }
    return table


@dataclass(frozen=True)
class Average(Estimator):
    """The effect that a curve varies around. With nothing held, it is `effect`'s."""

    held: Mapping[str, Setting]

    def identify(self, model: Model, question: Question) -> Plan:
        return curves.plan_under(model, question, self.held)

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        scorer = Scorer(sample, plan.question, plan.steps, Effort.FULL, overlap)
        return compared(plan.question, *scorer.arms(curves.held_values(sample, plan, self.held)))
