"""One effect with its interval, and how it reads."""

from dataclasses import dataclass, field
from html import escape

import pandas as pd

from slem.questions.question import Question
from slem.wording import format_number


@dataclass(frozen=True)
class Estimate:
    """A total effect with its 95% interval.

    `measure` is what changes: the outcome, or the probability of one of its levels. `biased` marks
    an adjustment that the DAG says is wrong. For a discrete treatment, `overlap` holds each row's
    propensity, and `predictions` the cross-fitted values that the estimate was computed from.
    """

    treatment: str
    outcome: str
    estimate: float
    se: float
    ci_low: float
    ci_high: float
    n: int
    contrast: str
    measure: str
    method: str
    scale: str = "difference"
    adjusted_for: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    biased: bool = False
    poor_overlap: bool = False
    overlap: pd.DataFrame | None = field(default=None, compare=False)
    predictions: pd.DataFrame | None = field(default=None, compare=False)
    question: Question | None = None

    @property
    def approach(self) -> str:
        return "doubly robust" if "doubly robust" in self.method else self.method

    @property
    def assumed(self) -> bool:
        return self.method == "zero by assumption"

    def sentence(self) -> str:
        size = format_number(abs(self.estimate))
        if self.scale == "ratio":
            finding = f"multiplies {self.measure} by {size}"
        elif self.estimate == 0:
            finding = f"does not change {self.measure}"
        else:
            finding = f"{'raises' if self.estimate > 0 else 'lowers'} {self.measure} by {size}"
        if self.biased:
            finding = f"appears, with a biased adjustment, as if it {finding}"
        interval = f"95% interval {format_number(self.ci_low)} to {format_number(self.ci_high)}"
        return f"{self._subject()} {finding} ({interval})."

    def __float__(self) -> float:
        return self.estimate

    def __repr__(self) -> str:
        return "\n".join([self.sentence(), self._details(), *self.notes])

    def _repr_html_(self) -> str:
        lines = "".join(f"<div>{escape(line)}</div>" for line in [self._details(), *self.notes])
        # The class keeps a dollar sign in a name from being read as mathematics.
        return f'<div class="tex2jax_ignore"><b>{escape(self.sentence())}</b>{lines}</div>'

    def _subject(self) -> str:
        return self.contrast.replace("average slope per unit of", "On average, one more unit of", 1)

    def _details(self) -> str:
        adjusted = ", ".join(self.adjusted_for) or "nothing"
        return (
            f"Method: {self.method}. Adjusted for: {adjusted}. "
            f"Rows: {self.n:,}. Standard error: {format_number(self.se)}."
        )
