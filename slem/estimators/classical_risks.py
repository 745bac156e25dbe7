"""The textbook estimates of a risk: Kaplan-Meier's, and standardised pooled logistic hazards."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.special import expit, logit

from slem.estimators.basis import shape_of
from slem.estimators.estimator import Plan
from slem.estimators.sample import Rows, Sample
from slem.estimators.scores import Scores
from slem.graph.censoring import nearest_causes
from slem.learners.linear import with_intercept
from slem.progress import checkpoint

_MOST_NATURAL_PERIODS, _EVEN_PERIODS = 400, 120
_MOST_ROW_PERIODS = 30_000_000


class Risks(NamedTuple):
    """A column for each time: each entry's risk, and what it adds to the error of their total."""

    prediction: np.ndarray
    noise: np.ndarray

    def in_place_of(self, scores: Scores, at: int = 0) -> Scores:
        prediction, noise = self.prediction[:, [at]], self.noise[:, [at]]
        return replace(scores, prediction=prediction, correction=0 * noise, noise=noise)


class ClassicalRisks:
    """A model of the sample's follow-up, which can be read up to the question's horizon."""

    APPROACH = METHOD = ""

    def __init__(self, plan: Plan, sample: Sample) -> None:
        question = plan.question
        censoring = sample.model.censoring(question.outcome.name)
        self._until = censoring.horizon
        self._times, self._events = censoring.times[sample.rows], censoring.events[sample.rows]
        self._treatment, self._given = question.treatment, sample.column(question.treatment.name)
        self._counts = sample.weights * ~np.isnan(self._times)
        self._shares = sample.weights * question.is_about(sample.column, len(sample))
        self._question = question

    def under(self, dose: np.ndarray, times: np.ndarray, width: np.ndarray | float = 1) -> Risks:
        """With each entry given its `dose`, and its risks divided by `width`."""
        raise NotImplementedError

    def arms(self, scores: Sequence[Scores]) -> list[Scores]:
        """Control and treated at the horizon, in place of the scorer's."""
        *doses, width = self._question.contrast.doses(self._given)
        risks = [self.under(dose, np.array([self._until]), width) for dose in doses]
        if self._question.code == 0:  # the chance of no event
            risks = [Risks(1 / width[:, None] - risk, -noise) for risk, noise in risks]
        return [risk.in_place_of(arm) for risk, arm in zip(risks, scores, strict=True)]


class KaplanMeier(ClassicalRisks):
    """Its influence values square to Greenwood's variance."""

    APPROACH = METHOD = "Kaplan-Meier"

    def under(self, dose: np.ndarray, times: np.ndarray, width: np.ndarray | float = 1) -> Risks:
        inside = (self._given == dose) & (self._counts > 0)
        moments, place = np.unique(self._times[inside], return_inverse=True)
        counts, struck = self._counts[inside], self._events[inside]
        at_risk = np.bincount(place, counts)[::-1].cumsum()[::-1]
        hazard = np.minimum(np.bincount(place, counts * struck) / at_risk, 1)
        passed = moments.searchsorted(times, "right")
        survival = np.append(1, np.cumprod(1 - hazard))[passed]
        step = 1 / np.maximum(at_risk * (1 - hazard), 1e-12)
        expected = np.append(0, (hazard * step).cumsum())[np.minimum(place[:, None] + 1, passed)]
        own = (struck * step[place])[:, None] * (place[:, None] < passed)
        noise = np.zeros((len(inside), len(times)))
        noise[inside] = self._shares.sum() * survival * (own - expected)
        return Risks(np.broadcast_to(1 - survival, noise.shape), noise)


class PooledLogistic(ClassicalRisks):
    """Each period's log odds are a quadratic in time for each arm, plus a line in each covariate.

    They are `parts[j] @ coefficients` times the `j`th power of time, summed over `j`, so that no
    design is built with a line for each row and period.
    """

    APPROACH, METHOD = "pooled logistic", "standardised pooled logistic hazards"

    def __init__(self, plan: Plan, sample: Sample) -> None:
        super().__init__(plan, sample)
        self._shape = shape_of(self._treatment, self._given)
        self._covariates = [
            shape_of(sample.model.variable(name), sample.column(name))(sample.column(name))
            for name in plan.confounders
        ]
        at_risk, struck = self._lay_out_periods()
        self._powers = np.vander(np.linspace(-1, 1, at_risk.shape[1]), 3, increasing=True)
        parts, counts = self._parts(self._given), self._counts[:, None] * at_risk
        self._coefficients = np.zeros(parts.shape[2])
        self._coefficients[0] = logit(np.average(struck, weights=counts).clip(1e-6, 1 - 1e-6))
        for _ in range(30):
            checkpoint()
            hazards = self._hazards(parts)
            slopes = np.einsum("nj,jnp->np", (at_risk * (struck - hazards)) @ self._powers, parts)
            inverse = self._inverse_curvature(parts, counts * hazards * (1 - hazards))
            step = inverse @ (self._counts @ slopes)
            if (change := np.abs(parts @ step).max()) < 1e-8:
                break
            self._coefficients += step / max(change / 3, 1)
        self._influence = slopes @ inverse

    def under(self, dose: np.ndarray, times: np.ndarray, width: np.ndarray | float = 1) -> Risks:
        parts, periods = self._parts(dose), np.arange(len(self._powers))[:, None]
        elapsed = (self._in_periods(times) - periods).clip(0, 1)
        hazards, width = self._hazards(parts), np.reshape(width, (-1, 1))
        survival = np.exp(np.log1p(-np.minimum(hazards, 1 - 1e-12)) @ elapsed)
        counted = self._shares[:, None] * survival / width
        gradient = sum(
            part.T @ (counted * ((hazards * power) @ elapsed))
            for part, power in zip(parts, self._powers.T, strict=True)
        )
        return Risks((1 - survival) / width, self._influence @ gradient)

    def _lay_out_periods(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether each entry was at risk in each period, and whether it had the event there.

        Times in whole months, say, are their own periods. Others are cut into even ones.
        """
        seen = self._times[self._counts > 0]
        most = max(_MOST_ROW_PERIODS // len(seen), 10)
        self._step = np.diff(np.unique(np.append(seen.round(9), 0))).min()
        steps = seen / self._step
        self._natural = np.allclose(steps, steps.round(), rtol=0, atol=0.01)
        self._natural &= steps.max() <= min(_MOST_NATURAL_PERIODS, most)
        self._start = int(self._natural and (self._events[self._times == 0] == 1).any())
        end = seen.max() if self._natural else max(np.quantile(seen, 0.95), self._until)
        if not self._natural:
            self._step = end / min(_EVEN_PERIODS, most)
        lasted = np.nan_to_num(self._times) / self._step + self._start
        ended = self._events == 1
        spans = np.where(ended & ~self._natural, np.ceil(lasted).clip(1), lasted.round())[:, None]
        periods = np.arange(round(end / self._step) + self._start)
        at_risk = (periods < spans) & (self._counts > 0)[:, None]
        return at_risk, ended[:, None] & (periods == spans - 1)

    def _in_periods(self, times: np.ndarray) -> np.ndarray:
        lasted = times / self._step + self._start
        return np.floor(lasted + 0.01) if self._natural else lasted

    def _parts(self, doses: np.ndarray) -> np.ndarray:
        arms = with_intercept(self._shape(doses))
        return np.array(
            [
                np.hstack([np.kron(own, arms), *(own[0] * each for each in self._covariates)])
                for own in np.eye(3)
            ]
        )

    def _hazards(self, parts: np.ndarray) -> np.ndarray:
        return expit((parts @ self._coefficients).T @ self._powers.T)

    def _inverse_curvature(self, parts: np.ndarray, variances: np.ndarray) -> np.ndarray:
        pairs = list(zip(parts, self._powers.T, strict=True))
        curvature = np.sum(
            [(a.T * (variances @ (p * q))) @ b for a, p in pairs for b, q in pairs], axis=0
        )
        return np.linalg.pinv(curvature, 1e-12, hermitian=True)


def classical_risks(
    plan: Plan, sample: Sample, chosen: bool, linear: bool = False, taken: Rows = Rows.ALL
) -> ClassicalRisks | None:
    """The textbook method, where it is asked for or has nothing to lose.

    Neither allows for censoring by a cause that is not adjusted for, such as a mediator. That rules
    them out, unless the user has `chosen` to leave the cause out.
    """
    model, (treatment, outcome) = sample.model, plan.question.names
    if not plan.question.outcome.event or not plan.steps[0].sets:
        return None
    censoring, unadjusted = model.censoring(outcome), taken is Rows.COMPLETE
    causes = {each.name for each in censoring.inputs}
    ignored = causes - plan.inputs
    if chosen:
        ignored &= nearest_causes(model.dag, outcome, causes) & nx.descendants(model.dag, treatment)
    if ignored and not unadjusted and (censoring.ever_cut_short or sample.informants):
        return None
    asked = unadjusted or model.options.baseline and not linear
    others = (plan.inputs if asked else plan.inputs | causes) - {treatment}
    alone = all(np.ptp(sample.column(name)) == 0 for name in others)
    if alone and plan.question.treatment.discrete:
        return KaplanMeier(plan, sample)
    return PooledLogistic(plan, sample) if asked else None
