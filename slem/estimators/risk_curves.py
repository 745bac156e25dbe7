"""The risk of an event by each time, if everybody were given each value of the treatment."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from slem.data.censored_time import CensoredTime, round_step
from slem.errors import SlemError
from slem.estimators import curves
from slem.estimators.adjustment import Adjustment, read_adjust
from slem.estimators.classical_risks import classical_risks
from slem.estimators.comparison import arm_mean
from slem.estimators.earlier_risks import EarlierRisks
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import LEAST_PER_ARM, Estimator, Plan
from slem.estimators.response_curve import ResponseCurve
from slem.estimators.sample import Sample
from slem.estimators.scorer import Scorer
from slem.graph.verdict import analyse_adjustment
from slem.inference.estimates import Estimates
from slem.model.censoring import in_arm
from slem.model.model import Model
from slem.model.overlap import Overlap
from slem.progress import checkpoint
from slem.questions.contrast import Contrast
from slem.questions.question import Question
from slem.wording import in_words

_MOST_TIMES, _FEWEST_TIMES = 60, 10
_ROWS_AT_ALL_TIMES = 3_000_000  # each time costs an estimate
_LEAST_FOLLOWED = 10
_FEW_DOSES = 6
_RISKS = ["estimate", "ci_low", "ci_high", "band_low", "band_high"]


@dataclass(frozen=True)
class RiskCurves(ResponseCurve):
    """A response curve at each of `times`, the last of which is the question's horizon."""

    times: np.ndarray
    adjust: frozenset[str] | None

    def identify(self, model: Model, question: Question) -> Plan:
        if self.adjust is None and not nx.has_path(model.dag, *question.names):
            return super().identify(model, question)
        return Adjustment(self.adjust).identify(model, question)

    def require_rows(self, question: Question, sample: Sample) -> None:
        for code in self.codes.tolist():
            alone = replace(question, contrast=Contrast(question.treatment, (code, code)))
            Estimator.require_rows(self, alone, sample)

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        question, codes = plan.question, self.codes.tolist()
        for code in codes:
            overlap.hopeless.get(code, overlap).require()
        classical = classical_risks(plan, sample, chosen=self.adjust is not None)
        risks = [classical.under(np.full(len(sample), c), self.times) for c in codes if classical]
        effort = Effort.LINEAR if classical else Effort.FULL
        censoring = sample.model.censoring(question.outcome.name)
        responses = partial(censoring.responses, sample.column, sample.rows, sample.weights)
        final = next(responses(self.times[-1:]))
        ensembles, means = EarlierRisks(sample, effort, final.values), {}
        for at, response in enumerate(chain(responses(self.times[:-1]), [final])):
            checkpoint(at / len(self.times), "Following the risk over time")
            ensembles.response = response.values
            scorer = Scorer(
                sample,
                question,
                plan.steps,
                effort,
                overlap,
                response=response,
                ensembles=ensembles,
            )
            for arm, code in enumerate(codes):
                scores = scorer.scores(scorer.moves({question.treatment.name: code}))
                scores = risks[arm].in_place_of(scores, at) if classical else scores
                means[arm, at] = arm_mean(question, scores)
        return Estimates.joined(dict(sorted(means.items())))


def risk_curves(
    model: Model,
    cause: str,
    time: str,
    control: Any,
    treated: Any,
    values: Any,
    among: Any,
    adjust: Collection[str] | None,
    times: Any,
    horizon: Any,
) -> pd.DataFrame:
    if not isinstance(outcome := model.variable(time), CensoredTime):
        raise SlemError(
            f"{time!r} is not a time to an event, so it has no curve of risk. If it is one, name "
            f"its event column: fit(data, events={{{time!r}: 'column'}})."
        )
    variables = {**model.table.variables, time: outcome.at(outcome.last)}
    question = Question.of(model.dag, variables, cause, time, control, treated, among=among)
    treatment = question.treatment
    if control is not None or treated is not None:
        if values is not None:
            raise SlemError("values names the arms, so leave out control and treated.")
        values = question.contrast.values
    follow_up, notes = _follow_up_by_arm(model, question, outcome, values)
    times = _times(outcome, times, horizon, follow_up.values(), model.table.size)
    codes = np.array([*follow_up])
    model = model.at({outcome.name: max(times[-1], outcome.first)})
    contrast = Contrast(treatment, (codes.min(), codes.max()))
    question = replace(question, contrast=contrast, outcome=model.variable(outcome.name))
    names = read_adjust(model, question, adjust)
    answer = RiskCurves(codes, {}, times, names).answer(model, question)
    if names is not None:
        verdict = analyse_adjustment(model.dag, *question.names, names | question.among.names)
        notes += [] if verdict.valid else [f"Not a causal effect. {verdict.sentence}"]

    tables = []
    for arm, code in enumerate(codes):
        curve = answer.found.take(arm * len(times) + np.arange(len(times)))
        table = curves.curve_table(answer, curve, treatment, np.full(len(times), code), True)
        table.insert(1, "time", times)
        # Each column's nearest rising curve: that keeps their order, and only nears the truth.
        table[_RISKS] = table[_RISKS].apply(lambda risks: isotonic_regression(risks).x).clip(0, 1)
        table.loc[(times == 0) & (outcome.first > 0), [*_RISKS, "se"]] = 0.0
        tables.append(table.rename(columns={"value": "arm"}))
    found, whom = pd.concat(tables, ignore_index=True), question.among.words or "everyone"
    found.attrs = {
        "notes": (*notes, *answer.notes),
        "poor_overlap": answer.overlap.poor,
        "label": f"Risk of the event ({outcome.event}) if {treatment.name} were set to each value "
        f"for {whom}",
    }
    return found


def _follow_up_by_arm(
    model: Model, question: Question, outcome: CensoredTime, values: Any
) -> tuple[dict[float, np.ndarray], list[str]]:
    """The times of each arm's rows, and a note on any level that is too rare for a curve."""
    table, treatment = model.table, question.treatment
    times, given = outcome.follow_up(table.data)[0], table.column(treatment.name)
    rows = question.among.in_ranges(table.column, table.size) & (table.weights > 0)
    rows &= ~np.isnan(times)
    if values is None and not treatment.discrete:
        values = _usual_doses(given, table.weights)
    codes = dict.fromkeys(curves.points(treatment, values).tolist())
    arms = {code: times[rows][in_arm(treatment, given[rows], code)] for code in codes}
    enough = {code: own for code, own in arms.items() if len(own) >= LEAST_PER_ARM}
    if values is not None or not enough or len(enough) == len(arms):
        return arms, []
    rare = in_words(str(treatment.levels[int(code)]) for code in arms if code not in enough)
    return enough, [f"Too few rows for a curve have {treatment.name} = {rare}."]


def _usual_doses(given: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Those of a few values that are not rare, or the quartiles, or values nearer the ends."""
    known = ~np.isnan(given) & (weights > 0)
    at = partial(np.quantile, given[known], method="inverted_cdf", weights=weights[known])
    distinct, counts = np.unique(given[known], return_counts=True)
    if len(distinct) <= _FEW_DOSES and (common := counts >= LEAST_PER_ARM).any():
        return distinct[common]
    return quartiles if np.ptp(quartiles := at([0.25, 0.5, 0.75])) else at([0.02, 0.5, 0.98])


def _times(
    outcome: CensoredTime, times: Any, horizon: Any, arms: Collection[np.ndarray], rows: int
) -> np.ndarray:
    """Those given, or else round ones up to the horizon, or to where some arm runs thin."""
    if times is not None:
        if horizon is not None:
            raise SlemError("The last of times is the horizon, so give only one of the two.")
        given = np.ravel(times)
        if given.dtype.kind not in "iuf" or not len(given) or not (given >= 0).all():
            raise SlemError(f"times must list values of {outcome.time!r}, not {times!r}.")
        return np.unique(given).astype(float)
    thin = min((_runs_thin(own) for own in arms if len(own)), default=0)
    if not (end := outcome.at(max(thin, outcome.first) if horizon is None else horizon).horizon):
        return np.zeros(1)
    most = np.clip(_ROWS_AT_ALL_TIMES // rows, _FEWEST_TIMES, _MOST_TIMES)
    step = max(round_step(end, most), float(outcome.whole))
    steps = np.arange(np.ceil(end / step - 1e-9)) * step
    return np.append([float(f"{each:.12g}") for each in steps], end)


def _runs_thin(times: np.ndarray) -> float:
    """The last time that ten rows reach, or one in fifty; of a small arm, a third."""
    return np.sort(times)[-min(max(_LEAST_FOLLOWED, len(times) // 50), len(times) // 3 + 1)]
