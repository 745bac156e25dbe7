"""The estimates that the answer should be compared with, side by side on one scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite, nan
from typing import Any

import numpy as np

from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem.questions.display import Display
from slem_widgets.present.markup import Row, Table, Term, fragment, render
from slem_widgets.state.analysis import Analysis

_LINEAR = {"instrument": "Two-stage linear", "front door": "Linear front door"}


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


def compared(
    analysis: Analysis, estimate: Estimate | None, others: Mapping[str, Estimate] | None = None
) -> list[Compared]:
    """The user's estimate, then those that put it in context, then the truth if it is known."""
    rows = []
    if estimate is not None:
        sound: dict[str, Any] = {"adjust": None} if estimate.biased else {}
        if estimate.biased:
            rows.append(Compared("Your adjustment", "biased", estimate))
        rows.append(attempt(analysis, Term("Answer"), "answer", **sound))
        if analysis.connected:
            rows.append(
                attempt(
                    analysis,
                    Term(_LINEAR.get(estimate.approach, "Linear")),
                    method="linear",
                    **sound,
                )
            )
        if estimate.question.instrument:  # it has a number only if the DAG needs no instrument
            rows.append(attempt(analysis, Term("Without instrument"), instrument=None, adjust=None))
        rows.append(unadjusted(analysis))
    return rows + alongside(analysis, others or {})


def alongside(analysis: Analysis, others: Mapping[str, Estimate]) -> list[Compared]:
    """Those of `others` that answer the same question, and the truth if it is known."""
    question, truth = replace(analysis.question, instrument=()), analysis.ask_truth("effect")
    rows = [
        Compared(Term(name), "comparison", other)
        for name, other in others.items()
        if (other.question.names, other.question.keywords) == (question.names, question.keywords)
    ]
    return rows if truth is None else [*rows, Compared("Truth", "truth", truth)]


def adjustments_compared(analysis: Analysis) -> str:
    """The ticked adjustment, beside the DAG's and none."""
    estimate = analysis.effect()
    label, kind = ("As ticked (biased)", "biased") if estimate.biased else ("As ticked", "answer")
    if analysis.document.detour and not estimate.biased:
        label = f"By {estimate.approach}"
    rows = [Compared(label, kind, estimate), unadjusted(analysis)]
    if analysis.document.adjusted is not None:
        rows.insert(1, attempt(analysis, "The DAG's choice", adjust=None))
    return render("answer.forest", forest(rows, estimate.display), estimate.display)


def unadjusted(analysis: Analysis) -> Compared:
    return attempt(analysis, Term("Unadjusted"), method="unadjusted", adjust=None, instrument=None)


def attempt(
    analysis: Analysis, label: Term | str, kind: str = "comparison", **otherwise: Any
) -> Compared:
    try:
        return Compared(label, kind, analysis.effect(**otherwise))
    except SlemError as refusal:
        return Compared(label, kind, refusal)


def forest(rows: list[Compared], display: Display) -> Table:
    """The rows that have a number."""
    rows = [row for row in rows if isfinite(row.numbers[0])]
    drawn = []
    for row, track in zip(rows, tracks_for([r.numbers for r in rows], display.null), strict=True):
        value, low, high = row.numbers
        cells = [row.label, track, display.number(value), display.interval(low, high)]
        drawn.append(Row(cells, f"slem-row-{row.kind}"))
    return Table("slem-forest", (), drawn, "Estimates compared")


def tracks_for(rows: Sequence[Sequence[float]], null: float) -> list[str]:
    """Each (value, low, high[, truth]) as a picture, on one scale that includes no effect."""
    ends = [null, *(value for row in rows for value in row if isfinite(value))]
    start, span = min(ends), (max(ends) - min(ends)) or 1.0
    places = ([_place((at - start) / span) for at in (null, *row)] for row in rows)
    return [fragment("answer.track", *row) for row in places]


def _place(share: float) -> float:
    """As a percentage of the width. An unbounded interval runs to the very edges."""
    return round(float(np.clip(4 + 92 * share, 0, 100)), 1)
