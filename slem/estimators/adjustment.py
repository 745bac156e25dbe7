"""The total effect of one variable on another, adjusted as the DAG requires."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

from slem.errors import NotIdentifiedError, SlemError, listing, require_choice
from slem.estimators.comparison import compared
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.sample import Sample
from slem.estimators.scorer import Scorer, compares_means
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import not_identified
from slem.graph.paths import checked_set, selection
from slem.graph.sequential import Step, frugal_adjustment_set
from slem.graph.verdict import analyse_adjustment
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.model.model import Model
from slem.model.overlap import Overlap
from slem.questions.question import Question

METHODS = ("doubly robust", "linear", "unadjusted")


@dataclass(frozen=True)
class Adjustment(Estimator):
    """`adjust` overrides the DAG's choice of covariates."""

    adjust: frozenset[str] | None = None
    linear: bool = False

    def identify(self, model: Model, question: Question) -> Plan:
        dag, (treatment, outcome) = model.dag, question.names
        within = question.among.names - {treatment}
        if self.adjust is not None:
            adjusted = self.adjust if self.linear else self.adjust | within
        elif (
            best := frugal_adjustment_set(dag, treatment, outcome, within, model.gaps.costly)
        ) is not None:
            adjusted = frozenset(best)
        elif within and best_adjustment_set(dag, treatment, outcome) is not None:
            raise NotIdentifiedError(
                f"The effect is not identified within levels of {listing(sorted(within))}. "
                + analyse_adjustment(dag, treatment, outcome, within).sentence
            )
        else:
            raise not_identified(dag, treatment, outcome)
        return Plan(question, (Step.setting(treatment, adjusted),))

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        question, codes = plan.question, plan.question.contrast.codes
        effort, approach, method = self._choose(plan, sample)
        scorer = Scorer(sample, question, plan.steps, effort, overlap)
        control, treated = scorer.arms()
        gap = treated - control
        details = {"approach": approach, "method": method, "weights": gap.mean_square(gap.weights)}
        if (
            codes
            and question.treatment.discrete
            and (chances := scorer.chances(plan.steps[0])) is not None
        ):
            given = sample.column(question.treatment.name)
            columns = {"treated": given == codes[1], "control": given == codes[0]}
            details["predictions"] = sample.frame(
                columns
                | {
                    "propensity": chances[:, int(codes[1])],
                    "mean_control": control.prediction[:, 0],
                    "mean_treated": treated.prediction[:, 0],
                }
            )
        return replace(compared(question, control, treated), details=details)

    def _choose(self, plan: Plan, sample: Sample) -> tuple[Effort, str, str]:
        """The effort, and what to call it in short and in full."""
        discrete = plan.question.treatment.discrete
        if self.linear or compares_means(plan.question, plan.steps, sample):
            name = (
                "difference in means" if discrete and not plan.confounders else "linear regression"
            )
            return Effort.LINEAR, name, name
        weights = "AIPW" if discrete else "Riesz weights"
        return Effort.FULL, "doubly robust", f"cross-fitted doubly robust ({weights})"


class Unadjusted(Adjustment):
    """The plain association, as the complete rows show it."""

    GAPS = "drop"


def total_effect(
    model: Model, question: Question, adjust: Collection[str] | None, method: str
) -> Estimate:
    require_choice("method", method, METHODS)
    dag, (treatment, outcome) = model.dag, question.names
    if method == "unadjusted":
        estimator: Adjustment = Unadjusted(frozenset(), linear=True)
    elif adjust is not None:
        estimator = Adjustment(
            frozenset(checked_set(dag, treatment, outcome, adjust)), method == "linear"
        )
    elif nx.has_path(dag, treatment, outcome):
        estimator = Adjustment(linear=method == "linear")
    else:
        return _zero_by_assumption(model, question)
    found = estimator.remembered_answer(model, question)
    numbers, adjusted = found.numbers, found.plan.confounders
    verdict = analyse_adjustment(dag, treatment, outcome, found.plan.inputs - {treatment})
    warning = () if verdict.valid else (f"Not a causal effect. {verdict.sentence}",)
    return Estimate(
        question,
        numbers,
        numbers.details["approach"],
        numbers.details["method"],
        len(numbers.rows),
        adjusted_for=adjusted,
        notes=(*warning, *found.notes),
        biased=not verdict.valid,
        poor_overlap=found.overlap.poor,
        selected_on=tuple(sorted(selection(dag))),
        predictions=numbers.details.get("predictions"),
    )


def effect(
    model: Model,
    question: Question,
    others: list[Question],
    adjust: Collection[str] | None,
    method: str,
) -> Estimate:
    """The effect, which also displays `others`. They are worked out only if it is displayed."""
    estimate = total_effect(model, question, adjust, method)
    if not others or estimate.assumed:
        return estimate
    return replace(estimate, every_arm=partial(_table, model, [question, *others], adjust, method))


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


def _zero_by_assumption(model: Model, question: Question) -> Estimate:
    treatment, outcome = question.names
    note = (
        f"The DAG has no causal path from {treatment} to {outcome}, so the effect is zero by "
        "assumption. The data were not consulted."
    )
    numbers = Estimates(np.array([float(question.scale == "ratio")]), model.table)
    method, rows = "zero by assumption", int((~model.table.blank).sum())
    return Estimate(question, numbers, method, method, rows, notes=(note,), assumed=True)
