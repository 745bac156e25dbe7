"""How alike the arms are in what is adjusted for, before and after weighting.

The weights are those of the treatment's model. `effect` goes on to correct them until the means
balance, so its final weights would show nothing.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from slem.errors import SlemError
from slem.estimators.adjustment import Adjustment, read_adjust
from slem.estimators.ensembles import Effort, Ensembles
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.sample import Sample
from slem.learners.linear import LinearFit, standardiser
from slem.model.mechanism import design_matrix
from slem.model.model import Model
from slem.model.overlap import Overlap
from slem.questions.question import Question

_COLUMNS = "contrast variable level before after variance_ratio_before variance_ratio_after".split()
_DENSITY_POINTS = 200


class Term(NamedTuple):
    """A covariate, or the indicator of one of its levels."""

    variable: str
    level: Any
    values: np.ndarray

    @property
    def label(self) -> str:
        return self.variable if self.level is None else f"{self.variable} = {self.level}"


class Balanced(NamedTuple):
    terms: list[dict[str, Any]]
    sizes: list[dict[str, Any]]


@dataclass(frozen=True)
class Balance(Estimator[Balanced]):
    REMEMBERED = True

    adjust: frozenset[str] | None = None

    def identify(self, model: Model, question: Question) -> Plan:
        return Adjustment(self.adjust).identify(model, question)

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Balanced:
        question, terms = plan.question, list(_terms(sample, plan.confounders))
        given = sample.column(question.treatment.name)
        if not question.treatment.discrete:
            weights = {"before": sample.weights, "after": sample.weights}
            if terms:
                weights["after"] = sample.weights * _dose_weights(plan, sample)
            rows = [_correlations(term, given, weights) for term in terms]
            return Balanced(rows, [_size("all", sample, weights)])
        chances = _treatment_model(plan, sample) if terms else None
        level, arms = question.among.treatment_level, []
        for code in question.contrast.codes or ():
            before = after = sample.weights * (given == code)
            if chances is not None:
                wanted = 1 if level is None else chances[:, int(level)]
                after = before * wanted / np.maximum(chances[:, int(code)], 1e-12)
            arms.append({"before": before, "after": after})
        about = None if level is None else sample.weights * (given == level)
        return Balanced(
            [_differences(term, sample, arms, about) for term in terms],
            [_size(n, sample, arm) for n, arm in zip(question.contrast.labels, arms, strict=True)],
        )


def _terms(sample: Sample, covariates: Collection[str]) -> Iterator[Term]:
    """Those that vary in the sample. Of two levels, the second says it all."""
    for variable in map(sample.model.variable, covariates):
        levels = variable.levels if len(variable.levels) > 2 else variable.levels[-1:]
        columns = variable.encode(sample.column(variable.name)).T
        for level, values in zip(levels or [None], columns, strict=True):
            if np.ptp(values):
                yield Term(variable.name, level, values)


def _treatment_model(plan: Plan, sample: Sample) -> np.ndarray:
    """Each entry's chance of each level, or its expected dose."""
    treatment, model = plan.question.treatment, sample.model
    if not model.options.baseline:
        fitted = Ensembles(sample, Effort.FULL).of_treatment(treatment, plan.confounders, True)
        assert fitted is not None
        return fitted(sample.column, np.arange(len(sample)))
    x = design_matrix([*map(model.variable, plan.confounders)], sample.column)
    x = standardiser(x)(x)
    y = treatment.encode(sample.column(treatment.name))
    found = LinearFit.of(x, y, treatment.discrete, counts=sample.weights).predict(x)
    if not treatment.discrete:
        return found[:, 0]
    return found if found.shape[1] > 1 else np.hstack([1 - found, found])


def _dose_weights(plan: Plan, sample: Sample) -> np.ndarray:
    """The dose's density over its density given the covariates: normal ones with `baseline`."""
    dose = sample.column(plan.question.treatment.name)

    def density(values: np.ndarray) -> np.ndarray:
        if sample.model.options.baseline:
            mean, variance = _moments(values, sample, sample.weights)
            return stats.norm.pdf(values, mean, np.sqrt(variance))
        places = np.quantile(values, np.linspace(0, 1, _DENSITY_POINTS))
        smooth = stats.gaussian_kde(values, weights=sample.weights)
        return np.interp(values, places, smooth(places))

    return density(dose) / density(dose - _treatment_model(plan, sample))


def _effective_rows(sample: Sample, weights: np.ndarray) -> float:
    """How many equally weighted rows would be as precise (Kish)."""
    by_row = np.bincount(sample.rows, weights)
    return float(by_row.sum() ** 2 / (by_row @ by_row))


def _moments(values: np.ndarray, sample: Sample, weights: np.ndarray) -> tuple[float, float]:
    mean = np.average(values, weights=weights)
    kept = max(1 - 1 / _effective_rows(sample, weights), 1e-9)
    return mean, np.average((values - mean) ** 2, weights=weights) / kept


def _differences(
    term: Term, sample: Sample, arms: list[dict[str, np.ndarray]], about: np.ndarray | None
) -> dict[str, Any]:
    """Both differences are in the spread before weighting: of the arm asked about, or pooled."""

    def moments(weights: np.ndarray) -> tuple[float, float]:
        mean, variance = _moments(term.values, sample, weights)
        if not np.ptp(term.values[weights > 0]):
            return mean, 0.0
        return mean, variance if term.level is None else mean * (1 - mean)

    unit = 0.0 if about is None else moments(about)[1]
    unit = unit or sum(moments(arm["before"])[1] for arm in arms) / 2
    row = {"term": term.label, "variable": term.variable, "level": term.level}
    for when in ("before", "after"):
        (low, low_variance), (high, high_variance) = (moments(arm[when]) for arm in arms)
        row[when] = (high - low) / np.sqrt(unit) if unit else np.nan
        if term.level is None and low_variance:
            row[f"variance_ratio_{when}"] = high_variance / low_variance
    return row


def _correlations(term: Term, dose: np.ndarray, weights: dict[str, np.ndarray]) -> dict[str, Any]:
    row = {"term": term.label, "variable": term.variable, "level": term.level}
    for when, each in weights.items():
        covariance = np.cov(term.values, dose, aweights=each, ddof=0)
        row[when] = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    return row


def _size(arm: str, sample: Sample, weights: dict[str, np.ndarray]) -> dict[str, Any]:
    rows = round(sample.portions @ (weights["before"] > 0))
    effective = {when: _effective_rows(sample, each) for when, each in weights.items()}
    return {"arm": arm, "rows": rows, **effective}


def balance(
    model: Model, questions: list[Question], adjust: Collection[str] | None
) -> pd.DataFrame:
    """A block of rows for each of `questions`. An arm too rare to compare hides no other."""
    first, baseline = questions[0], model.options.baseline
    discrete = first.treatment.discrete
    names = read_adjust(model, first, adjust)
    terms, sizes, refusals = [], [], []
    notes: list[str] = []
    for question in questions if discrete else [first]:
        try:
            answer = Balance(names).answer(model, question)
        except SlemError as refusal:
            refusals.append(refusal)
            continue
        contrast = {"contrast": question.contrast.words}
        terms += [contrast | row for row in answer.found.terms]
        sizes += [contrast | row for row in answer.found.sizes]
        notes += answer.notes
    if not sizes:
        raise refusals[0]
    if not terms:
        notes.insert(0, "Nothing that varies is adjusted for, so there is nothing to balance.")
    table = pd.DataFrame(terms, columns=["term", *_COLUMNS]).set_index("term")
    table["level"] = pd.Series([row["level"] for row in terms], table.index, dtype=object)
    fitted_by = "the cross-fitted Super Learner"
    if baseline:
        fitted_by = "a logistic regression" if discrete else "a linear regression"
    table.attrs = {
        "measure": "standardised difference" if discrete else "correlation",
        "weights": f"inverse {'probability' if discrete else 'density'} weights from {fitted_by} "
        f"of {first.treatment.name}",
        "effective_size": sizes,
        "notes": tuple(dict.fromkeys([*notes, *map(str, refusals)])),
    }
    return table
