"""Covariate balance, as a table and as a Love plot."""

from math import isfinite

import numpy as np
import pandas as pd

from slem.errors import SlemError
from slem_widgets.present import wording
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.markup import Row, Table, Term
from slem_widgets.state.analysis import Analysis

_TOLERATED = 0.1
_MOST_PLOTTED = 14
_MOST_LETTERS = 30


def balance_table(analysis: Analysis) -> Table:
    """The question's own contrast. A row that weighting leaves unbalanced is marked."""
    terms, discrete = _terms(analysis), analysis.question.treatment.discrete
    measure, rows = terms.attrs["measure"], []
    for term in terms.itertuples():
        left = abs(term.after) > _TOLERATED
        cells = [term.Index, _number(term.before), _number(term.after) + " ⚠" * left]
        ratios = term.variance_ratio_before, term.variance_ratio_after
        spread = " → ".join(map(_number, ratios)) if isfinite(sum(ratios)) else ""
        rows.append(Row([*cells, *[spread] * discrete], "slem-unbalanced" * left))
    usual = f"Within {_TOLERATED} of zero usually counts as balanced."
    head = [
        "Covariate",
        Term("Before", explanation=f"The {measure} as the data stand. {usual}"),
        Term("After", explanation=f"The {measure} once the rows are weighted. {usual}"),
    ]
    ratio = "The treated group's variance over the other's, before and after weighting. 1 is even."
    head += [Term("Variance ratio", explanation=ratio)] * discrete
    return Table("slem-table slem-balance", head, rows, f"Each covariate's {measure}")


def balance_notes(analysis: Analysis) -> tuple[str, ...]:
    """Which weights these are, and what they cost."""
    about, contrast = _terms(analysis).attrs, analysis.question.contrast
    sizes = [
        f"{size['after']:,.0f} of {size['rows']:,}"
        + f" ({size['arm']})" * contrast.variable.discrete
        for size in about["effective_size"]
        if size["contrast"] == contrast.words
    ]
    return (
        f"Each {about['measure']}, before and after {about['weights']}.",
        "The answer also adjusts for what they leave.",
        f"Effective sample size: {wording.listed(sizes)}.",
    )


def balance_chart(analysis: Analysis) -> Chart:
    """The least balanced terms, with the largest difference before weighting at the top."""
    terms = _terms(analysis)
    sizes = terms[["before", "after"]].abs().reset_index(drop=True)
    worst = sizes.max(axis=1).nlargest(_MOST_PLOTTED).index
    shown = terms.iloc[sizes["before"][worst].sort_values(kind="stable").index]
    names = tuple(map(_shortened, shown.index))
    up, places = Axis("", -0.5, len(shown) - 0.5, names), np.arange(len(shown))
    ends = [up.low, up.high]
    bounds = np.repeat([-_TOLERATED, _TOLERATED], 3)[:-1]
    layers = {
        "observed points": Layer(shown["before"], places, "before"),
        "estimate points": Layer(shown["after"], places, "after weighting"),
        "zero": Layer([0, 0], ends),
        "setting": Layer(bounds, [*ends, np.nan, *ends], f"± {_TOLERATED}"),
    }
    question = analysis.question
    label = f"Correlation with {question.treatment.name}"
    if question.treatment.discrete:
        label = f"Standardised difference, {wording.versus(question.contrast)}"
    across = Axis.spanning(label, *(layer.x for layer in layers.values()))
    cut = f"The {len(shown)} least balanced of {len(terms)}." * (len(shown) < len(terms))
    return Chart("Balance before and after weighting", across, up, layers, (cut,) * bool(cut))


def _terms(analysis: Analysis) -> pd.DataFrame:
    """Raises SlemError, with the reason, if there are none."""
    table = analysis.table("balance")
    terms = table[table["contrast"] == analysis.question.contrast.words].dropna(subset="before")
    if terms.empty:
        raise SlemError(next(iter(table.attrs["notes"]), "There is nothing to balance."))
    return terms


def _number(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}"


def _shortened(label: str) -> str:
    """Both ends stay, since levels differ at the last."""
    half = _MOST_LETTERS // 2
    return label if len(label) <= _MOST_LETTERS else f"{label[: half - 1]}…{label[-half:]}"
