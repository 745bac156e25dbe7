"""An effect pieced together from the steps into and out of mediators that carry all of it.

Each row keeps its own treatment where that stands in for the hidden causes of the outcome, and
gets the mediators that the new treatment would bring.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from slem.data.variables import Variable
from slem.errors import NotIdentifiedError
from slem.estimators.comparison import compared
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.recorded import require_recorded
from slem.estimators.sample import Sample
from slem.estimators.scorer import Move, Scorer
from slem.estimators.scores import WEIGHTED_PARTS, Scores
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import Door, conditional_front_door
from slem.graph.sequential import Step, with_stated_products
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.model.model import Model
from slem.model.overlap import Overlap, judge_overlap
from slem.model.propagation import SHARE_OUTSIDE, extrapolation_note
from slem.questions.contrast import Contrast
from slem.questions.interventions import AS_OBSERVED, Fixed, Shift, require_varying
from slem.questions.question import Question
from slem.questions.regimes import Regimes
from slem.wording import in_words

_SLICES = 6  # of the doses. A row's own is taken as the mean of its slice.
_NEGLIGIBLE = 0.05
_MISSED_BY_CHANCE = 5


@dataclass(frozen=True)
class FrontDoor(Estimator[Estimates]):
    """`settings`, if given, are the two arms in place of the question's values."""

    REMEMBERED = True

    door: Door
    effort: Effort
    settings: tuple[Fixed | Shift, ...] = ()

    def identify(self, model: Model, question: Question) -> Plan:
        mediators, covariates = self.door
        for name in sorted(mediators):
            require_varying(model.variable(name))
        inputs = covariates, covariates | mediators
        steps = tuple(Step.setting(question.treatment.name, names) for names in inputs)
        linear = self.effort is Effort.LINEAR
        return Plan(question, steps if linear else with_stated_products(model.dag, steps))

    def require_rows(self, question: Question, sample: Sample) -> None:
        super().require_rows(question, sample)
        for name in sorted(self.door.mediators):
            require_recorded(question, sample, name)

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
            arms = ([move, Move({name: own})] for move in self._moves(question, sample, own))
            parts.append([scorers[asked].scores(arm, share) for arm in arms])
        control, treated = map(_summed, zip(*parts, strict=True))
        return compared(question, control, treated)

    def _moves(self, question: Question, sample: Sample, own: float) -> list[Move]:
        """Control and treated, for the rows that keep the treatment `own`."""
        name, contrast = question.treatment.name, question.contrast
        if not self.settings:
            *doses, width = contrast.doses(sample.column(name))
            return [Move({name: dose}, 1 / width) for dose in contrast.codes or doses]
        given = own if question.treatment.discrete else sample.column(name)
        return [
            Move({name: how.code if isinstance(how, Fixed) else given + how.amount})
            for how in self.settings
        ]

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
    slices = np.quantile(given, np.arange(1, _SLICES) / _SLICES).searchsorted(given)
    for inside in slices == np.unique(slices)[:, None]:
        yield question, np.average(given, weights=sample.weights * inside), 1.0 * inside[:, None]


def _summed(parts: tuple[Scores, ...]) -> Scores:
    """The scores of parts whose shares of a row sum to one, or to nothing."""
    added = ("share", *WEIGHTED_PARTS)
    totals = {name: np.sum([getattr(part, name) for part in parts], axis=0) for name in added}
    prediction = np.sum([part.share * part.prediction for part in parts], axis=0)
    return replace(parts[0], prediction=prediction, **totals)


def only_door(model: Model, question: Question) -> Door | None:
    """The DAG's front door, unless adjustment answers the question or no door could."""
    if isinstance(question.contrast, Regimes) and not _settings(question.contrast):
        return None
    within = question.among.names - {question.treatment.name}
    if best_adjustment_set(model.dag, *question.names, within) is not None:
        return None
    return conditional_front_door(model.dag, *question.names, within, model.gaps.costly)


def _settings(contrast: Contrast) -> tuple[Fixed | Shift, ...]:
    """Those of two regimes, if all that they do is to fix or shift the same one treatment."""
    name = contrast.variable.name
    if not isinstance(contrast, Regimes) or any(arm.keys() - {name} for arm in contrast.arms):
        return ()
    both = (arm.get(name, AS_OBSERVED) for arm in contrast.arms)
    plain = tuple(how for how in both if isinstance(how, Fixed | Shift))
    return plain if len(plain) == 2 else ()


def _nearest_plain(variable: Variable, settings: tuple[Fixed | Shift, ...]) -> Contrast:
    """The contrast whose rows, overlap and curves these settings need."""
    codes = [float(how.code) for how in settings if isinstance(how, Fixed)]
    if variable.discrete and len(codes) == 1:
        codes.insert(0, float(codes[0] == 0))
    return Contrast(variable, (codes[0], codes[-1]) if codes else None)


def front_door_effect(model: Model, question: Question, door: Door, linear: bool) -> Estimate:
    effort = Effort.REGRESSION if model.options.baseline else Effort.FULL
    effort = Effort.LINEAR if linear else effort
    plain, variable = question, question.treatment
    if settings := _settings(question.contrast):
        plain = replace(question, contrast=_nearest_plain(variable, settings))
    answer = FrontDoor(door, effort, settings).answer(model, plain)
    given = model.table.column(variable.name)[answer.found.rows]
    answer = replace(answer, plan=replace(answer.plan, question=question))
    for amount in {how.amount for how in settings if isinstance(how, Shift)} - {0}:
        share = np.mean((given + amount < variable.low) | (given + amount > variable.high))
        if share > SHARE_OUTSIDE:
            note = extrapolation_note(variable, f" in {share:.0%} of rows")
            answer = replace(answer, notes=(note, *answer.notes))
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
