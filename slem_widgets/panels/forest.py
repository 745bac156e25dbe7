"""A few estimates and their intervals on one scale, as HTML."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

from slem_widgets.panels.wording import amount


@dataclass(frozen=True)
class Row:
    label: str  # HTML
    kind: str  # answer, comparison, biased or truth
    value: float
    low: float = float("nan")
    high: float = float("nan")

    @classmethod
    def of(cls, label: str, kind: str, estimate: Any) -> "Row":
        return cls(label, kind, estimate.estimate, estimate.ci_low, estimate.ci_high)


def forest(rows: list[Row], outcome: Any) -> str:
    """Draw the rows. The scale always includes zero, which is marked by a line."""
    rows = [row for row in rows if isfinite(row.value)]
    ends = [0.0, *(x for row in rows for x in (row.value, row.low, row.high) if isfinite(x))]
    start, span = min(ends), (max(ends) - min(ends)) or 1.0

    def place(value: float) -> float:
        return 4 + 92 * (value - start) / span

    cells = []
    for row in rows:
        marks = f'<i class="slem-zero" style="left:{place(0):.1f}%"></i>'
        interval = ""
        if isfinite(row.low) and isfinite(row.high):
            left, right = place(row.low), 100 - place(row.high)
            marks += f'<i class="slem-range" style="left:{left:.1f}%;right:{right:.1f}%"></i>'
            interval = f"{amount(row.low, outcome)} to {amount(row.high, outcome)}"
        marks += f'<i class="slem-point" style="left:{place(row.value):.1f}%"></i>'
        cells.append(
            f'<tr class="slem-row-{row.kind}"><th scope="row">{row.label}</th>'
            f'<td class="slem-track" aria-hidden="true">{marks}</td>'
            f"<td>{amount(row.value, outcome)}</td><td>{interval}</td></tr>"
        )
    return f'<table class="slem-forest" aria-label="Estimates compared">{"".join(cells)}</table>'
