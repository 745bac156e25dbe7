"""Gaps can be filled only from like rows that have none."""

from dataclasses import replace

from slem.errors import SlemError
from slem.estimators.estimator import LEAST_PER_ARM, rows_at
from slem.estimators.sample import Sample
from slem.questions.question import Question


def require_recorded(question: Question, sample: Sample, name: str) -> None:
    """Refuse if what passes the effect on was recorded in one arm alone."""
    cause, asked = question.treatment, replace(question, outcome=sample.model.variable(name))
    if not cause.discrete or name not in sample.filled:
        return
    for code, label in zip(question.contrast.codes or (), question.contrast.labels, strict=True):
        if rows_at(asked, sample, code) < LEAST_PER_ARM:
            raise SlemError(
                f"{name!r} is missing in all or nearly all rows with {cause.name} = {label}, so "
                f"nothing shows how {cause.name} changes it. If a blank there means none, fill "
                "that in."
            )
