"""Splitting an effect by the arrow on which it leaves the treatment."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd

from slem.errors import NotIdentifiedError
from slem.estimators.adjustment import Adjustment
from slem.estimators.comparison import compared
from slem.estimators.ensembles import Effort
from slem.estimators.estimator import Estimator, Plan
from slem.estimators.sample import Sample
from slem.estimators.scorer import Move, Scorer
from slem.estimators.scores import Scores
from slem.graph.channels import Channel, channels, mediators, reported_apart
from slem.graph.dag import latents
from slem.graph.identification import district, tying_path
from slem.graph.paths import path_text
from slem.graph.separation import reach
from slem.graph.sequential import Step
from slem.inference.estimates import Estimates
from slem.inference.simultaneous import skewed_as_product
from slem.model.model import Model
from slem.model.overlap import Overlap
from slem.model.propagation import plan_for, simulate
from slem.questions.contrast import Contrast
from slem.questions.interventions import Fixed
from slem.questions.question import Question

_MOST_PRODUCTS = 20


class Mediation(Estimator[Estimates]):
    """Natural effects. The plan's steps give the total, and `also` holds what the parts need."""

    def identify(self, model: Model, question: Question) -> Plan:
        dag, (treatment, outcome) = model.dag, question.names
        if refusal := plan_for(model, {treatment: Fixed(0.0)}, [outcome]).refused.get(outcome):
            raise NotIdentifiedError(str(refusal), refusal.path)
        if not nx.has_path(dag, treatment, outcome):
            return Plan(question, (Step((), ()),))
        plan, between = Adjustment().identify(model, question), mediators(dag, treatment, outcome)
        if not between:
            return plan
        alone = reach([outcome], dag.predecessors) - latents(dag)
        relevant = reach([outcome, *question.among.names], dag.predecessors) - latents(dag)
        tied: set[str] = set()
        for name in sorted({*between, outcome}):
            tied |= (own := district(dag, name, relevant))
            if joined := (own - district(dag, name, alone)) & {*between, treatment, outcome}:
                raise NotIdentifiedError(
                    f"Among {question.among.words}, hidden causes tie {name} to {min(joined)}, so "
                    "the effect cannot be split there. Ask about everyone."
                )
        causes = tied.union(*map(dag.predecessors, tied)) & relevant
        return replace(plan, also=frozenset((causes | question.among.names) - {treatment, outcome}))

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Estimates:
        question, dag = plan.question, sample.model.dag
        found, outcome = channels(dag, *question.names), question.outcome.name
        parts = _Parts(plan, sample, overlap, mediators(dag, *question.names))
        direct = next((channel for channel in found if outcome in channel.children), None)
        # On `effect`'s own sample the total is its number. Plain regressions add up only on one.
        rows_of_total = sample
        if not parts.effort.classical:
            inputs = replace(plan, also=frozenset()).inputs
            rows_of_total = Sample.of(sample.model, inputs, question, self.ROWS)
        arms = Scorer(rows_of_total, question, plan.steps, parts.effort, overlap).arms()
        total = compared(replace(question, scale="difference"), *arms)
        nothing, unknown = total.scaled(np.zeros(1), np.zeros(1)), Estimates.unknown(total.table)
        if direct is None:
            split = nothing, parts.skewed(total, parts.mediators)
        elif direct.children != {outcome}:
            split = unknown, unknown
        elif len(found) == 1:
            split = total, nothing
        else:
            indirect = parts.indirect()
            split = total - indirect, parts.skewed(indirect, parts.mediators)
        rows = {"total": total, "direct": split[0], "indirect": split[1]}
        for channel in reported_apart(found, outcome):
            rows[channel.label] = parts.skewed(parts.via(channel), set(channel.children))
        return Estimates.joined(
            _ratios(question, arms, rows) if question.scale == "ratio" else rows
        )


def _ratios(
    question: Question, arms: list[Scores], parts: dict[str, Estimates]
) -> dict[str, Estimates]:
    """The direct part raises the control arm's risk, and the others end at the treated arm's."""
    total, (low, high) = compared(question, *arms), (arm.mean() for arm in arms)

    def ratio(name: str, part: Estimates) -> Estimates:
        if np.array_equal(part.values, parts["total"].values):
            return total
        if not part.se[0]:
            return part.exp()
        part = replace(part, limits=None)
        return _summed([low, part]) / low if name == "direct" else high / (high - part)

    return {name: ratio(name, part) for name, part in parts.items()}


@dataclass
class _Parts:
    plan: Plan
    sample: Sample
    overlap: Overlap
    mediators: set[str]

    def __post_init__(self) -> None:
        self.question, self.model = self.plan.question, self.sample.model
        self.treatment = self.question.treatment.name
        self.covariates = set(self.plan.also) - self.mediators
        self.effort = Effort.REGRESSION if self.model.options.baseline else Effort.FULL

    def indirect(self) -> Estimates:
        steps = [
            Step.setting(self.treatment, names)
            for names in (self.covariates, self.covariates | self.mediators)
        ]
        fixed = self._typical(self.mediators)
        if self.question.contrast.codes:
            return self._switched(steps, Move({}, minus=fixed))
        # The slope of what the mediators add, less the part in which they stay where they are.
        both, inner = self._scorer(steps), self._scorer(steps[1:])
        *doses, width = self.question.contrast.doses(self.sample.column(self.treatment))
        low, high = (
            both.scores([Move({self.treatment: dose}, 1 / width), Move({}, minus=fixed)])
            - inner.scores([Move({self.treatment: dose}, 1 / width, fixed)])
            for dose in doses
        )
        return (high - low).mean()

    def via(self, channel: Channel) -> Estimates:
        """What the total loses when only this channel keeps the control value."""
        dag, own = self.model.dag, self.mediators & channel.members
        later = reach(own, dag.successors) - own
        earlier = self.mediators & reach(own, dag.predecessors) - own - later
        beside = self.mediators - own - later - earlier
        if (codes := self.question.contrast.codes) is None:
            return _summed(
                [part for name in sorted(channel.children) for part in self._chain_rule(name)]
            )
        groups = [self.covariates, *[self.covariates | earlier] * bool(earlier)]
        steps = [Step.setting(self.treatment, names) for names in groups]
        steps.append(Step.setting(self.treatment, groups[-1] | own | beside, ignored=beside))
        others = {}
        if beside:  # they take their treated values
            settings = {name: Fixed(self.sample.column(name)) for name in earlier}
            settings[self.treatment] = Fixed(codes[1])
            run = simulate(self.model, self.sample.as_table(), settings, beside)
            others = {name: run.codes(name) for name in beside}
        return self._switched(steps, Move(others, minus=self._typical(own)))

    def skewed(self, effect: Estimates, through: set[str]) -> Estimates:
        pairs = [
            pair
            for name in sorted(through)
            for pair in self._links(name, self.covariates, self.mediators - {name}, Effort.LINEAR)
        ]
        if effect.limits or not 0 < len(pairs) <= _MOST_PRODUCTS:
            return effect
        firsts, seconds = (
            Estimates.joined({at: pair[side].contrast().mean() for at, pair in enumerate(pairs)})
            for side in (0, 1)
        )
        return skewed_as_product(effect, firsts, seconds)

    def _typical(self, names: set[str]) -> dict[str, float]:
        """Mediators' usual values under control. An outcome measured from there keeps only their
        part, and what else moves it, which would only be noise, cancels.
        """
        treatment, codes = self.sample.column(self.treatment), self.question.contrast.codes
        distance = np.abs(treatment - (codes[0] if codes else np.median(treatment)))
        near = distance <= np.quantile(distance, 0.1)
        return {n: np.quantile(self.sample.column(n)[near], 0.5, method="lower") for n in names}

    def _switched(self, steps: list[Step], inner: Move) -> Estimates:
        """Treated against control in the last step but one, and treated in all the others."""
        assert self.question.contrast.codes
        scorer, (control, treated) = self._scorer(steps), self.question.contrast.codes
        before = [Move({self.treatment: treated})] * (len(steps) - 2)
        last = inner._replace(values={**inner.values, self.treatment: treated})
        low, high = (
            scorer.scores([*before, Move({self.treatment: code}), last])
            for code in (control, treated)
        )
        return (high - low).mean()

    def _chain_rule(self, name: str) -> list[Estimates]:
        """The mean product of a row's two slopes, each corrected with the other as its weight."""
        dag = self.model.dag
        earlier = self.covariates | self.mediators & nx.ancestors(dag, name)
        others = self.mediators - nx.descendants(dag, name) - {name}
        parts = []
        for into, out_of in self._links(name, earlier, others, self.effort):
            first, second = into.contrast().prediction, out_of.contrast().prediction
            one, other = into.contrast(target=second), out_of.contrast(target=first)
            sums = (
                getattr(one, n) + getattr(other, n)
                for n in ("correction", "noise", "weights", "leverage")
            )
            product = Scores(
                self.sample, other.outcome, np.ones(first.shape), first * second, *sums
            )
            parts.append(product.mean())
        return parts

    def _links(
        self, name: str, earlier: set[str], others: set[str], effort: Effort
    ) -> list[tuple[Scorer, Scorer]]:
        """The treatment's effect on a mediator and its own on the outcome, level by level."""
        mediator, question = self.model.variable(name), self.question
        into = [Step.setting(self.treatment, earlier)]
        out_of = [Step.setting(name, {self.treatment, *self.covariates, *others})]
        return [
            (
                Scorer(self.sample, Question(question.contrast, mediator, code), into, effort),
                Scorer(
                    self.sample, Question(contrast, question.outcome, question.code), out_of, effort
                ),
            )
            for contrast in Contrast.all_of(mediator)
            if not mediator.constant
            for code in [int(contrast.codes[1]) if contrast.codes else None]
        ]

    def _scorer(self, steps: list[Step]) -> Scorer:
        modifiers = frozenset(self.mediators if self.effort is Effort.FULL else ())
        return Scorer(self.sample, self.question, steps, self.effort, self.overlap, {}, modifiers)


def _summed(parts: list[Estimates]) -> Estimates:
    return Estimates.joined(dict(enumerate(parts))).combined(np.ones((1, len(parts))))


def mediation(model: Model, question: Question, intervals: bool) -> pd.DataFrame:
    dag, (treatment, outcome) = model.dag, question.names
    answer, parts = Mediation().answer(model, question), channels(dag, treatment, outcome)
    numbers = answer.found if intervals else answer.found.without_intervals()
    direct = [channel for channel in parts if outcome in channel.children]
    apart = reported_apart(parts, outcome)
    carriers = {"total": parts, "direct": direct, "indirect": [c for c in parts if c not in direct]}
    notes = {channel.label: channel.note for channel in apart}
    if tangled := [name for channel in direct for name in channel.children - {outcome}]:
        path = path_text(dag, tying_path(dag, min(tangled), outcome))
        notes["direct"] = notes["indirect"] = f"not identified: the path {path} stays open."
        carriers = {"total": parts}
    elif not direct:
        notes["direct"] = "zero by assumption: the DAG has no direct arrow."
    if not tangled and not carriers["indirect"]:
        notes["indirect"] = "zero by assumption: the DAG has no measured mediator."
    carriers |= {channel.label: [channel] for channel in apart}
    table = numbers.to_frame()[["estimate", "ci_low", "ci_high", "se"]]
    table["note"] = [notes.get(row, "") for row in table.index]
    table.attrs = {
        "arrows": {
            row: sorted({a for c in own for a in c.arrows}) for row, own in carriers.items()
        },
        "contrast": f"{question.contrast.words}, on {question.measure}",
        "mediators": sorted(mediators(dag, treatment, outcome)),
        "notes": answer.notes,
        "poor_overlap": answer.overlap.poor,
    }
    return table
