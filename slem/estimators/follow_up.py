"""Whether the rows behind an answer were followed as far as its horizon."""

from collections.abc import Iterable

from slem.estimators.sample import Sample
from slem.questions.question import Question


def require_followed(
    question: Question, sample: Sample, codes: Iterable[float | None] = (), whom: str = ""
) -> None:
    """Of the whole sample, which is `whom`, and of the arm with each of the treatment's `codes`."""
    if not question.outcome.event:
        return
    censoring, treatment = sample.model.censoring(question.outcome.name), question.treatment
    censoring.require_followed(sample.rows, whom or question.among.words or "these rows")
    given = sample.model.table.column(treatment.name)[sample.rows]
    among = f", among {question.among.words}" if question.among.ranges else ""
    for code in codes:
        if code is not None:
            censoring.require_arm_followed(sample.rows, treatment, given, code, among)
