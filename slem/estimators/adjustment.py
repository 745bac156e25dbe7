"""The total effect of one variable on another, adjusted as the DAG requires."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np

from slem.data.variables import Variable
from slem.determinism import one_blas_thread
from slem.errors import NotIdentifiedError, SlemError, listing, require_choice
from slem.estimators.scores import Sample, Scores, doubly_robust_scores, linear_scores
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import not_identified
from slem.graph.paths import checked_set
from slem.graph.verdict import analyse_adjustment
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.model.mechanism import design_matrix, usable_rows
from slem.model.model import Model
from slem.model.propagation import extrapolation_note
from slem.questions.question import Question
from slem.questions.subgroup import Subgroup

METHODS = ("doubly robust", "linear", "unadjusted")
_LEAST_PER_ARM = 3


def total_effect(
    model: Model,
    question: Question,
    adjust: Collection[str] | None,
    method: str,
) -> Estimate:
    require_choice("method", method, METHODS)
    scale, subgroup = question.scale, question.among
    contrast, dag = question.contrast, model.dag
    treatment, outcome = question.names
    within = {variable.name for variable, _, _ in subgroup.ranges} - {treatment}
    if method == "unadjusted":
        adjust = ()
    if adjust is not None:
        adjusted = checked_set(dag, treatment, outcome, adjust)
    elif not nx.has_path(dag, treatment, outcome):
        return _zero_by_assumption(model, question, subgroup, scale)
    elif (best := best_adjustment_set(dag, treatment, outcome, within)) is not None:
        adjusted = best
    elif within and best_adjustment_set(dag, treatment, outcome) is not None:
        verdict = analyse_adjustment(dag, treatment, outcome, within)
        raise NotIdentifiedError(
            f"The effect is not identified within levels of {listing(sorted(within))}. "
            + verdict.sentence
        )
    else:
        raise not_identified(dag, treatment, outcome)

    covariates = tuple(model.variable(name) for name in sorted(adjusted))
    key = (question, subgroup, scale, covariates, method)
    compute = partial(_estimate, model, *key)
    estimate = model.cache.get(key, compute, 5 * model.table.size)
    verdict = analyse_adjustment(dag, treatment, outcome, adjusted | within)
    notes = [] if verdict.valid else [f"Not a causal effect. {verdict.sentence}"]
    if contrast.extrapolates:
        notes.append(extrapolation_note(contrast.variable))
    return replace(estimate, biased=not verdict.valid, notes=(*notes, *estimate.notes))


def _zero_by_assumption(
    model: Model, question: Question, subgroup: Subgroup, scale: str
) -> Estimate:
    treatment, outcome = question.names
    null = float(scale == "ratio")
    note = (
        f"The DAG has no causal path from {treatment} to {outcome}, so the effect is zero by "
        "assumption. The data were not consulted."
    )
    rows = int((~model.table.blank).sum())
    method, numbers = "zero by assumption", Estimates(np.array([null]), model.table)
    return Estimate(question, numbers, method, method, rows, notes=(note,), assumed=True)


def _estimate(
    model: Model,
    question: Question,
    subgroup: Subgroup,
    scale: str,
    covariates: tuple[Variable, ...],
    method: str,
) -> Estimate:
    contrast = question.contrast
    rows, sample = _sample(model, question, subgroup, covariates)
    with one_blas_thread():
        if not covariates and contrast.variable.discrete:
            scores = linear_scores(sample, "difference in means")
        elif method == "doubly robust":
            scores = doubly_robust_scores(sample, model.options)
        else:
            scores = linear_scores(sample, "linear regression")
    notes = [scores.overlap_note] if scores.overlap_note else []
    if (predictions := scores.predictions) is not None:
        predictions = predictions.set_axis(rows).sort_index()
        predictions.index = model.table.data.index[predictions.index]
    return Estimate(
        question,
        _summarise(model, rows, sample, scores, scale),
        scores.approach,
        scores.method or scores.approach,
        len(rows),
        adjusted_for=tuple(variable.name for variable in covariates),
        notes=tuple(notes),
        poor_overlap=bool(scores.overlap_note),
        predictions=predictions,
    )


def _sample(
    model: Model, question: Question, subgroup: Subgroup, covariates: tuple[Variable, ...]
) -> tuple[np.ndarray, Sample]:
    contrast, column = question.contrast, model.table.column
    cause = contrast.variable
    inside = np.ones(model.table.size, dtype=bool)
    for variable, low, high in subgroup.ranges:
        inside &= (column(variable.name) >= low) & (column(variable.name) <= high)
    rows = usable_rows(
        question.outcome, (cause, *covariates), lambda name: np.where(inside, column(name), np.nan)
    )
    treatment, outcome = column(cause.name)[rows], column(question.outcome.name)[rows]
    if not np.ptp(treatment):
        raise SlemError(f"{cause.name!r} is constant in the complete rows, so it shows no effect.")
    if cause.discrete:
        for code in (*(contrast.codes or ()), subgroup.treatment_level):
            if code is not None and (count := int((treatment == code).sum())) < _LEAST_PER_ARM:
                raise SlemError(
                    f"Only {count} complete rows have {cause.name} = {cause.levels[int(code)]}, "
                    f"and an interval needs {_LEAST_PER_ARM}. Compare other levels, or merge some."
                )
    encoded = np.empty((len(rows), 0))
    if covariates:
        encoded = design_matrix(covariates, lambda name: column(name)[rows])
        spread = np.ptp(encoded, axis=0)
        encoded = (encoded - encoded.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
    binary = question.code is not None
    outcome = (outcome == question.code).astype(float) if binary else outcome
    groups = None if model.table.groups is None else model.table.groups[rows]
    level = subgroup.treatment_level
    return rows, Sample(contrast, treatment, outcome, binary, encoded, groups, level)


def _summarise(
    model: Model, rows: np.ndarray, sample: Sample, scores: Scores, scale: str
) -> Estimates:
    share = sample.target.mean()
    means = np.array([scores.control.mean(), scores.treated.mean()]) / share
    if scale == "ratio" and means.min() <= 1e-9:
        raise SlemError("The outcome never occurs in one group, so there is no risk ratio.")
    control, treated = (
        Estimates(
            mean[None],
            model.table,
            rows,
            (score - mean * sample.target)[:, None] / sample.target.sum(),
        )
        for mean, score in zip(means, (scores.control, scores.treated), strict=True)
    )
    found = treated.log() - control.log() if scale == "ratio" else treated - control
    least = (means**-2 if scale == "ratio" else np.ones(2)) @ scores.least_variances / share**2
    found = found.scaled(found.values, np.maximum(np.sqrt(least) / (found.se + 1e-300), 1))
    if sample.contrast.variable.discrete:  # a small arm estimates its own spread poorly
        arms = [int((sample.treatment == code).sum()) for code in sample.contrast.codes or ()]
        found = replace(found, freedom=2 * min(arms) - 2)
    return found.exp() if scale == "ratio" else found
