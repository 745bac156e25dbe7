"""The answer to the question: in a line for the headline, and in full for the Details tab."""

from collections.abc import Mapping
from math import nan

from slem.errors import NotIdentifiedError, SlemError
from slem.estimators.instrument import WEAK_F
from slem.inference.estimate import Estimate
from slem.questions.question import Question
from slem_widgets.present import wording
from slem_widgets.present.comparisons import (
    Compared,
    alongside,
    attempt,
    compared,
    forest,
)
from slem_widgets.present.design import design_in_brief, design_in_full
from slem_widgets.present.markup import Row, Table, Term, as_html, fragment, render
from slem_widgets.present.rows_used import rows_used
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.errors import explain, unless_refused
from slem_widgets.state.preview import Preview

_MOST_OFFERED = 2  # more buttons would push the controls off the screen; the bar lists them all


def sentence(analysis: Analysis) -> str:
    """The answer, or why there is none, as plain text."""
    try:
        return analysis.effect().sentence()
    except SlemError as refusal:
        return f"{_verdict(refusal)}. {refusal}"


def headline(
    analysis: Analysis,
    refusal: Exception | None,
    others: Mapping[str, Estimate],
    with_forest: bool = False,
) -> str:
    """For an analysis whose answer, or else `refusal`, is known."""
    if refusal is None:
        estimate = analysis.effect()
        sound = attempt(analysis, "", adjust=None).numbers[0] if estimate.biased else nan
        design = design_in_brief(analysis)
        weak = estimate.first_stage_f is not None and estimate.first_stage_f < WEAK_F
        top = fragment("answer.estimated", estimate, rows_used(estimate), sound, design, weak)
    else:
        estimate, top = None, fragment("answer.message", _verdict(refusal), explain(refusal))
    question = unless_refused(lambda: analysis.question)
    if question is None:
        return str(top)
    if with_forest:
        below = as_html(forest(compared(analysis, estimate, others), question.display))
    else:
        below = render("answer.alongside", alongside(analysis, others), question.display)
    return str(top) + below


def previewed(preview: Preview) -> str | None:
    """In place of the headline, until that is known. None if the sample has nothing to say."""
    if preview.refusal:
        return render("answer.message", _verdict(preview.refusal), explain(preview.refusal))
    if preview.estimate is None:
        return None
    return render("answer.previewed", preview.estimate, preview.snapshot)


def details(analysis: Analysis, refusal: Exception | None, others: Mapping[str, Estimate]) -> str:
    estimate = None if refusal else analysis.effect()
    question = unless_refused(lambda: analysis.question)
    if question is None or not isinstance(refusal, SlemError | None):
        return render("parts.note", "There is no estimate to describe.")
    rows = forest(compared(analysis, estimate, others), question.display)
    used = estimate and rows_used(estimate)
    return render(
        "answer.details",
        question,
        estimate,
        rows,
        arms_table(analysis),
        used,
        design_in_full(analysis),
    )


def remarks(estimate: Estimate | None, refusal: Exception | None) -> tuple[str, ...]:
    """What the headline says beside, or in place of, its number."""
    if estimate is not None:
        return estimate.notes
    return () if refusal is None else (str(refusal), explain(refusal))


def ways_out(document: Document, refusal: Exception | None) -> dict[str, str | None]:
    """By the words of its button, each value of `instrument` that could lift the refusal."""
    names = refusal.instruments if isinstance(refusal, NotIdentifiedError) else ()
    ways: dict[str, str | None] = {
        f"Use {name} as an instrument": name for name in names[:_MOST_OFFERED]
    }
    return ways | ({"Drop the instrument": None} if refusal and document.instrument else {})


def arms_table(analysis: Analysis) -> Table | None:
    """Each arm against the control, for each level of the outcome. None if there is one row.

    It may fit models.
    """
    asked = analysis.question
    questions = [asked, *asked.siblings(arms=True, levels=True)]
    if len(questions) == 1 or not analysis.connected:
        return None
    several_levels = len({question.code for question in questions}) > 1
    rows = []
    for question in sorted(questions, key=lambda each: (each.contrast.codes or (), each.code)):
        control, treated = question.contrast.values or (None, None)
        row = attempt(analysis, "", control=control, treated=treated, level=question.level)
        label = wording.versus(question.contrast) or "average slope"
        if several_levels:
            label += f", on {question.subject}"
        look = "slem-lit" if question == asked else ""
        rows.append(Row(_arm_cells(label, row, question), look))
    return Table("slem-table slem-arms", ["Comparison", "Estimate", "95% interval"], rows)


def _arm_cells(label: str, row: Compared, question: Question) -> list[object]:
    value, low, high = row.numbers
    if not isinstance(row.found, Estimate):
        return [label, Term("", "no estimate", str(row.found)), ""]
    doubts = ["wrong adjustment"] * row.found.biased + ["poor overlap"] * row.found.poor_overlap
    remark = fragment("parts.small", ", ".join(doubts), "slem-warning")
    return [(label, remark), question.display.amount(value), question.display.interval(low, high)]


def _verdict(refusal: Exception) -> Term:
    return Term("Not identified" if isinstance(refusal, NotIdentifiedError) else "No estimate")
