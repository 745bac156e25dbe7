"""An effect pieced together from the steps into and out of mediators that carry all of it.

Each row keeps its own treatment where that stands in for the hidden causes of the outcome, and
gets the mediators that the new treatment would bring.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import make_interp_spline

from slem.data.variables import Variable
from slem.errors import NotIdentifiedError
from slem.estimators.comparison import compared
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.sample import Sample
from slem.estimators.scorer import Move, Scorer
from slem.estimators.scores import Scores
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import Door, conditional_front_door
from slem.graph.sequential import Step
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.model.model import Model
from slem.model.overlap import Overlap, judge_overlap
from slem.questions.interventions import require_varying
from slem.questions.question import Question
from slem.wording import in_words

_OWN_VALUES = (0.05, 0.5, 0.95)  # the quantiles between which a row's own dose is interpolated
_NEGLIGIBLE = 0.05
_MISSED_BY_CHANCE = 5


@dataclass(frozen=True)
class FrontDoor(Estimator[Estimates]):
    REMEMBERED = True

    door: Door
    effort: Effort

    def identify(self, model: Model, question: Question) -> Plan:
        mediators, covariates = self.door
        for name in sorted(mediators):
            require_varying(model.variable(name))
        inputs = covariates, covariates | mediators
        return Plan(question, tuple(Step.setting(question.treatment.name, n) for n in inputs))

    def judge(self, model: Model, plan: Plan) -> Overlap:
        """The mediators, too, must vary among rows with the same treatment."""
        question, among = plan.question, plan.question.among
        name, through = question.treatment.name, in_words(sorted(self.door.mediators))
        into = super().judge(model, plan).require()
        if (codes := question.contrast.codes) and among.treatment_level in codes:
            # An arm's own rows must show the mediators that the other arm has.
            among = replace(among, treatment_level=sum(codes) - among.treatment_level)
        out_of = judge_overlap(model, question.contrast, plan.steps[1].confounders, among)
        if out_of.refusal:
            raise NotIdentifiedError(
                f"The only route is the front door through {through}, but no like rows with the "
                f"same {through} differ in {name}, so nothing tells their effects apart."
            )
        note = (
            f"Poor overlap: {name} all but fixes {through} for many rows, so for them the number "
            "rests on a model's shape alone."
        )
        return replace(into, note=note) if out_of.poor and not into.poor else into

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        question, name = plan.question, plan.question.treatment.name
        *doses, width = question.contrast.doses(sample.column(name))
        modifiers = frozenset(
            m for m in self.door.mediators if self._interacts(question, sample, m)
        )
        scorers: dict[Question, Scorer] = {}
        parts = []
        for asked, own, share in _own_treatments(question, sample):
            if asked not in scorers:
                scorers[asked] = Scorer(
                    sample, asked, plan.steps, self.effort, overlap, {}, modifiers
                )
            arms = (
                [Move({name: dose}, 1 / width), Move({name: own})]
                for dose in question.contrast.codes or doses
            )
            parts.append([scorers[asked].scores(arm, share) for arm in arms])
        control, treated = map(_summed, zip(*parts, strict=True))
        return compared(question, control, treated)

    def _interacts(self, question: Question, sample: Sample, name: str) -> bool:
        """Whether a mediator's effect may differ by treatment. Classically, only its levels' do."""
        treatment, mediator = question.treatment, sample.model.variable(name)
        if not (treatment.discrete and mediator.discrete):
            return not self.effort.classical
        counts = np.zeros((len(treatment.levels), len(mediator.levels)))
        cells = sample.column(treatment.name).astype(int), sample.column(name).astype(int)
        np.add.at(counts, cells, sample.weights * (sample.copy < 0))
        for _, own, _ in _own_treatments(question, sample):
            _require_levels(question, mediator, counts, int(own))
        return bool(counts[counts.any(axis=1)][:, counts.any(axis=0)].all())


def _require_levels(question: Question, mediator: Variable, counts: np.ndarray, own: int) -> None:
    """Refuse if rows with this treatment never show levels that much of the effect runs through."""
    arms = counts[[int(code) for code in question.contrast.codes or ()]]
    control, treated = arms / (arms.sum(axis=1, keepdims=True) + 1e-300)
    moved = np.abs(treated - control)
    unseen = moved * (counts[own] == 0) * counts[own].sum()  # in rows
    if unseen.sum() > max(_MISSED_BY_CHANCE, _NEGLIGIBLE * moved.sum() * counts.sum()):
        name, treatment = mediator.name, question.treatment
        raise NotIdentifiedError(
            f"The only route is the front door through {name}, but no row has {name} = "
            f"{mediator.levels[unseen.argmax()]} with {treatment.name} = {treatment.levels[own]}.",
            advice="Ask about the rows of another arm, as among='treated' does.",
        )


def _own_treatments(
    question: Question, sample: Sample
) -> Iterator[tuple[Question, float, np.ndarray | None]]:
    """Each value that rows keep as their own, with the subgroup, or the shares, that keep it."""
    given, among = sample.column(question.treatment.name), question.among
    if question.treatment.discrete:
        for level in np.unique(given).tolist():
            if among.treatment_level in (None, level):
                yield replace(question, among=replace(among, treatment_level=level)), level, None
        return
    values = np.unique(np.quantile(given, _OWN_VALUES))
    values = values if len(values) > 1 else np.array([given.min(), given.max()])
    shares = make_interp_spline(values, np.eye(len(values)), k=1)(given)
    for value, share in zip(values, shares.T, strict=True):
        yield question, value, share[:, None]


def _summed(parts: tuple[Scores, ...]) -> Scores:
    """The scores of parts whose shares of a row sum to one, or to nothing."""
    added = ("share", "correction", "noise", "weights", "leverage")
    totals = {name: np.sum([getattr(part, name) for part in parts], axis=0) for name in added}
    prediction = np.sum([part.share * part.prediction for part in parts], axis=0)
    return replace(parts[0], prediction=prediction, **totals)


def only_door(model: Model, question: Question) -> Door | None:
    """The DAG's front door, unless adjustment answers the question."""
    within = question.among.names - {question.treatment.name}
    if best_adjustment_set(model.dag, *question.names, within) is not None:
        return None
    return conditional_front_door(model.dag, *question.names, within, model.gaps.costly)


def front_door_effect(model: Model, question: Question, door: Door, linear: bool) -> Estimate:
    effort = Effort.REGRESSION if model.options.baseline else Effort.FULL
    effort = Effort.LINEAR if linear else effort
    answer = FrontDoor(door, effort).answer(model, question)
    (treatment, outcome), through = question.names, tuple(sorted(door.mediators))
    how = "by regressions" if effort.classical else "cross-fitted doubly robust"
    assumed = (
        f"No adjustment set exists, so this takes the front door. It assumes that all of the "
        f"effect runs through {in_words(through)}, which no hidden cause ties to {treatment} or "
        f"to {outcome}."
    )
    method = f"front door through {in_words(through)}, {how}"
    return answer.as_estimate(
        model, answer.found, "front door", method, assumptions=(assumed,), through=through
    )
