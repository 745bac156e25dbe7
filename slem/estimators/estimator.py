"""What an estimator is, and the one way in which each is run."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from slem.determinism import one_blas_thread
from slem.errors import SlemError
from slem.estimators.follow_up import require_followed
from slem.estimators.sample import Rows, Sample
from slem.graph.identification import inputs_of
from slem.graph.paths import selection
from slem.graph.sequential import Step
from slem.inference.estimate import Estimate
from slem.inference.estimates import Estimates
from slem.model.model import Model
from slem.model.overlap import Overlap, judge_overlap
from slem.model.propagation import extrapolation_note
from slem.questions.question import Question
from slem.wording import in_words

LEAST_PER_ARM = 3

Found = TypeVar("Found")  # `Estimates`, alone or with what else was found on the way


@dataclass(frozen=True)
class Plan:
    """The regressions that identify a question. `also` names other variables that are read."""

    question: Question
    steps: tuple[Step, ...]
    also: frozenset[str] = frozenset()

    @property
    def inputs(self) -> set[str]:
        named = {self.question.treatment.name, *self.also, *self.question.among.names}
        return named.union(*(step.inputs for step in self.steps))

    @property
    def confounders(self) -> tuple[str, ...]:
        treatment = self.question.treatment.name
        return next((step.confounders for step in self.steps if treatment in step.sets), ())


@dataclass(frozen=True)
class Answer(Generic[Found]):
    plan: Plan
    found: Found
    overlap: Overlap
    notes: tuple[str, ...]

    def as_estimate(
        self, model: Model, numbers: Estimates, approach: str, method: str, **more: Any
    ) -> Estimate:
        """One effect, with what `answer` found out on the way. `more` are other fields of it."""
        usual: dict[str, Any] = {
            "adjusted_for": self.plan.confounders,
            "notes": self.notes,
            "poor_overlap": self.overlap.poor,
            "selected_on": tuple(sorted(selection(model.dag))),
        }
        rows = len(numbers.rows)
        return Estimate(self.plan.question, numbers, approach, method, rows, **usual | more)


class Estimator(Generic[Found]):
    """One quantity. Running it allows for weights, groups, gaps, strays, subgroups and overlap.

    The answers of one that is `REMEMBERED` are kept across edits that leave its plan as it is.
    Each holds about so many `COLUMNS` of numbers for every row.
    """

    ROWS: ClassVar[Rows] = Rows.ALL
    REMEMBERED: ClassVar[bool] = False
    COLUMNS: ClassVar[int] = 6

    def identify(self, model: Model, question: Question) -> Plan:
        """Read the DAG. Raises `NotIdentifiedError` with the reason if there is no way."""
        raise NotImplementedError

    def estimate(self, plan: Plan, sample: Sample, overlap: Overlap) -> Found:
        raise NotImplementedError

    def answer(self, model: Model, question: Question) -> Answer[Found]:
        plan = self.identify(model, question)
        if not self.REMEMBERED:
            return self._carry_out(model, plan)
        causes = tuple(inputs_of(model.dag, n) for n in (question.names[0], *question.instrument))
        # What predicts a gap, or makes it hopeless, can lie anywhere in the DAG.
        whole = frozenset(model.dag.edges) if self._may_turn_on_gaps(model, plan) else None
        key = self, plan, causes, whole, frozenset(selection(model.dag))
        names = {*plan.inputs, question.outcome.name}
        remembered = model.cached(key, names, lambda: self._carry_out(model, plan), self.COLUMNS)
        return replace(remembered, plan=plan)  # an equal plan may have other units

    def _carry_out(self, model: Model, plan: Plan) -> Answer[Found]:
        question, sample = plan.question, Sample.of(model, plan.inputs, plan.question, self.ROWS)
        self.require_rows(question, sample)
        overlap = self.judge(model, plan).require()
        notes = [overlap.note, *sample.notes]
        if question.contrast.extrapolates:
            notes.insert(0, extrapolation_note(question.treatment))
        if held := sorted(selection(model.dag)):
            notes.append(f"The sample is selected on {in_words(held)}; other people may differ.")
        with one_blas_thread():
            found = self.estimate(plan, sample, overlap)
        return Answer(plan, found, overlap, tuple(filter(None, notes)))

    def judge(self, model: Model, plan: Plan) -> Overlap:
        return judge_overlap(model, plan.question.contrast, plan.confounders, plan.question.among)

    def require_rows(self, question: Question, sample: Sample) -> None:
        cause, among = question.treatment, question.among
        where = f", among {among.words}" if among.ranges else ""
        for code in (*(question.contrast.codes or ()), question.among.treatment_level):
            if (
                code is not None
                and cause.discrete
                and (count := rows_at(question, sample, code)) < LEAST_PER_ARM
            ):
                raise SlemError(
                    f"Only {count} rows with an outcome have {cause.name} = "
                    f"{cause.levels[int(code)]}{where}, and an interval needs {LEAST_PER_ARM}. "
                    f"Compare other levels, or {'ask about more rows' if where else 'merge some'}."
                )
        require_followed(
            question, sample, [*(question.contrast.codes or ()), among.treatment_level]
        )
        seen = sample.column(cause.name)[~np.isnan(sample.column(question.outcome.name))]
        if not len(seen) or not np.ptp(seen):
            raise SlemError(
                f"{cause.name!r} is constant in the rows with an outcome, so it shows no effect."
            )

    @staticmethod
    def _may_turn_on_gaps(model: Model, plan: Plan) -> bool:
        outcome = plan.question.outcome.name
        lost = outcome in model.gaps.names and bool(model.gaps.predictors(outcome, plan.inputs))
        return lost or bool(model.gaps.reasons) or bool(plan.inputs & model.gaps.names)


def rows_at(question: Question, sample: Sample, code: float | None) -> int:
    """How many rows were seen to have this value of the treatment, and an outcome."""
    rows = np.flatnonzero(np.bincount(sample.rows))
    treatment, outcome = (sample.model.table.column(name)[rows] for name in question.names)
    return int(((treatment == code) & ~np.isnan(outcome)).sum())
