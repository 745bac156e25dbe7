"""The answer to the question, and the estimates that it should be compared with."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite, nan
from typing import Any

from slem.data.variables import Variable
from slem.errors import NotIdentifiedError, SlemError
from slem.inference.estimate import Estimate
from slem_widgets.present import wording
from slem_widgets.present.markup import Row, Table, Term, fragment, render
from slem_widgets.state.analysis import Analysis, true_effect
from slem_widgets.state.errors import explain

# How each analysis differs from the user's own.
_BY_THE_DAG = {"adjust": None}
_LINEAR = {"method": "linear"}
_UNADJUSTED = {"method": "unadjusted", "adjust": None}


@dataclass(frozen=True)
class Compared:
    """One of the numbers side by side. `kind` is answer, biased, comparison or truth."""

    label: Term | str
    kind: str
    found: Estimate | float | SlemError

    @property
    def numbers(self) -> tuple[float, float, float]:
        """The value and the ends of its interval. What is lacking is NaN."""
        if isinstance(self.found, Estimate):
            return self.found.estimate, self.found.ci_low, self.found.ci_high
        return nan if isinstance(self.found, SlemError) else self.found, nan, nan


def compared(analysis: Analysis, estimate: Estimate | None) -> list[Compared]:
    """The user's estimate, then those that put it in context, then the truth if it is known."""
    rows = []
    if estimate is not None:
        if estimate.biased:
            rows.append(Compared("Your adjustment", "biased", estimate))
        options = _BY_THE_DAG if estimate.biased else {}
        rows.append(_attempt(analysis, Term("Answer"), options, "answer"))
        if analysis.connected:
            rows.append(_attempt(analysis, Term("Linear"), _LINEAR))
        rows.append(_attempt(analysis, Term("Unadjusted"), _UNADJUSTED))
    if (truth := true_effect(analysis.truth, analysis.document, analysis.variables)) is not None:
        rows.append(Compared("Truth", "truth", truth))
    return rows


def headline(analysis: Analysis, refusal: Exception | None, others: Mapping[str, Estimate]) -> str:
    """For an analysis whose answer, or else `refusal`, is known."""
    estimate = None if refusal else analysis.effect()
    outcome = analysis.variables[str(analysis.document.outcome)]
    rows = compared(analysis, estimate)
    if isinstance(refusal, NotIdentifiedError):
        top = fragment("answer.message", Term("Not identified"), refusal)
    elif estimate is None:
        top = fragment("answer.message", "No estimate", refusal and explain(refusal))
    elif not estimate.biased and not analysis.connected:
        top, estimate = fragment("answer.assumed", analysis.question), None
        rows = [row for row in rows if row.kind != "answer"]
    else:
        top = fragment("answer.estimated", estimate, analysis.question)
    rows += [Compared(Term(name), "comparison", other) for name, other in others.items()]
    arms = estimate and arms_table(estimate, outcome)
    return render("answer.headline", top, estimate, rows, forest(rows, outcome), arms, outcome)


def remarks(estimate: Estimate | None, refusal: Exception | None) -> tuple[str, ...]:
    """What the headline says beside, or in place of, its number."""
    return (str(refusal),) if estimate is None else estimate.notes


def arms_table(estimate: Estimate, outcome: Variable | None = None) -> Table | None:
    """Each arm and outcome level, if there are three or more. It may fit models.

    With `outcome`, the numbers are in its `unit`.
    """
    if estimate.every_arm is None:
        return None
    frame = estimate.to_frame()
    varying = [part for part in ("contrast", "measure") if frame[part].nunique() > 1]
    rows = []
    for row in frame.to_dict("records"):
        label = ", on ".join(row[part] for part in varying), fragment("parts.small", row["note"])
        value = wording.number(row["estimate"], outcome) if isfinite(row["estimate"]) else "–"
        rows.append(Row([label, value, wording.interval(row["ci_low"], row["ci_high"], outcome)]))
    effect = "Difference" if estimate.biased else "Effect"
    return Table("slem-table slem-arms", ["Every comparison", effect, "95% interval"], rows)


def adjustments_compared(analysis: Analysis) -> str:
    """The ticked adjustment, beside the DAG's and none."""
    estimate = analysis.effect()
    label, kind = ("As ticked (biased)", "biased") if estimate.biased else ("As ticked", "answer")
    rows = [Compared(label, kind, estimate), _attempt(analysis, Term("Unadjusted"), _UNADJUSTED)]
    if analysis.document.adjusted is not None:
        rows.insert(1, _attempt(analysis, "The DAG's choice", _BY_THE_DAG))
    outcome = analysis.question.outcome
    return render("answer.adjustments", forest(rows, outcome), outcome)


def forest(rows: list[Compared], outcome: Variable) -> Table:
    """The rows that have a number, on one scale that always includes zero."""
    rows = [row for row in rows if isfinite(row.numbers[0])]
    ends = [0.0, *(value for row in rows for value in row.numbers if isfinite(value))]
    start, span = min(ends), (max(ends) - min(ends)) or 1.0
    drawn = []
    for row in rows:
        value, low, high = row.numbers
        places = [round(4 + 92 * (at - start) / span, 1) for at in (0, value, low, high)]
        numbers = wording.number(value, outcome), wording.interval(low, high, outcome)
        cells = [row.label, fragment("answer.track", *places), *numbers]
        drawn.append(Row(cells, f"slem-row-{row.kind}"))
    return Table("slem-forest", (), drawn, "Estimates compared")


def comparison_table(analysis: Analysis) -> Table:
    """The rows of the forest in full, with the reason for each that is refused."""
    rows = []
    for row in compared(analysis, analysis.estimate):
        found, (value, low, high) = row.found, row.numbers
        numbers = wording.number(value), wording.interval(low, high)
        if isinstance(found, Estimate):
            cells = [found.method, *numbers, wording.number(found.se), wording.count(found.n)]
        else:
            how = str(found) if isinstance(found, SlemError) else "from the simulated world"
            cells = [how, *numbers, "", ""]
        rows.append(Row([row.label, *cells]))
    head = ["", "Method", "Estimate", "95% interval", "Standard error", "Rows"]
    return Table("slem-table", head, rows)


def _attempt(
    analysis: Analysis, label: Term | str, options: Mapping[str, Any], kind: str = "comparison"
) -> Compared:
    try:
        return Compared(label, kind, analysis.effect(**options))
    except SlemError as refusal:
        return Compared(label, kind, refusal)
