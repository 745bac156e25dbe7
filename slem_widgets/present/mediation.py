"""How much of the effect runs through the variables between treatment and outcome."""

from collections.abc import Sequence
from math import inf, isclose, isfinite
from typing import Any, NamedTuple

import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.questions.question import Question
from slem_widgets.present.comparisons import tracks_for
from slem_widgets.present.conditional_effects import describe_conditional, moderator_for
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.present.wording import listed, percent
from slem_widgets.state.analysis import Analysis

_NUMBERS = ["estimate", "ci_low", "ci_high", "se"]
_OWN_MODELS = "from the models of the split, so not quite the total"
_MAIN_ROWS = ("total", "direct", "indirect", "sum")  # the others' notes go under the table
_NO_SHARE = "The total may be zero, so no share of it can be told."
_SHARE = Term(
    "Share",
    explanation="That part over the direct and indirect parts together, with its 95% interval.",
)
_RHO = Term(
    "Zero at ρ",
    explanation="A hidden cause of the mediator and the outcome would make their residuals "
    "correlate. At this correlation, that cause would explain the whole of this part. The nearer "
    "to 0, the more easily it is explained away.",
)


class Splits(NamedTuple):
    """The split over everyone and, if there is a moderator, at its values or the reason why not."""

    question: Question
    average: pd.DataFrame
    by: Variable | None = None
    conditional: pd.DataFrame | SlemError | None = None


def no_mediator(question: Question) -> str:
    treatment, outcome = question.names
    return (
        f"No variable lies between {treatment} and {outcome}. To split the effect, "
        f"draw arrows from {treatment} to a mediator, and from there to {outcome}."
    )


def split_effect(analysis: Analysis) -> pd.DataFrame:
    """`learner.mediation` under the headline's total, with a column `truth` when that is known.

    The split has models of its own. If they give another total, it comes last, as "sum".
    """
    table, truth = analysis.table("mediation").copy(), analysis.ask_truth("mediation")
    if truth is not None:
        table["truth"] = truth["estimate"]
    answer = analysis.sound_effect
    if not isclose(own := table.loc["total", "estimate"], answer.estimate):
        if answer.display.number(own) != answer.display.number(answer.estimate):
            table.loc["sum"] = pd.Series({"estimate": own, "note": _OWN_MODELS})
        table.loc["total", _NUMBERS] = [getattr(answer, name) for name in _NUMBERS]
    table.attrs = analysis.table("mediation").attrs
    return table


def splits_of(analysis: Analysis) -> Splits:
    splits = Splits(analysis.question, split_effect(analysis))
    if (by := moderator_for(analysis.document)) is None:
        return splits
    try:
        conditional: pd.DataFrame | SlemError = analysis.table("mediation", by)
    except SlemError as refusal:
        conditional = refusal
    return splits._replace(by=analysis.variables[by], conditional=conditional)


def describe_mediation(analysis: Analysis, said: Sequence[str]) -> str:
    return describe_splits(splits_of(analysis), said)


def describe_splits(splits: Splits, said: Sequence[str], lit: str | None = None) -> str:
    question, average, by, conditional = splits
    notes = [*filter(None, average["note"].drop(list(_MAIN_ROWS), errors="ignore"))]
    notes += [note for note in average.attrs["notes"] if note not in said]
    if average.loc["indirect", "share_high"] == inf:
        notes.append(_NO_SHARE)
    below = ""
    if by and isinstance(conditional, SlemError):
        below = fragment("mediation.conditional", by.name, "", [str(conditional)])
    elif by:
        below = describe_conditional(question.display, by, conditional, [*said, *notes])
    return fragment("mediation.split", question, _table(question, average, lit), notes, below)


def _table(question: Question, split: pd.DataFrame, lit: str | None) -> Table:
    """A column that would be empty is left out."""
    numbers = split.reindex(columns=["estimate", "ci_low", "ci_high", "truth"]).astype(float)
    display, mediators = question.display, listed(split.attrs["mediators"])
    names, shares = [], split[["share", "share_low", "share_high"]]
    for route, note in split["note"].fillna("").items():
        name, meaning = _named(route, question, mediators)
        names.append((name, fragment("parts.small", (note or meaning) * (route in _MAIN_ROWS))))
    columns: dict[str | Term, Sequence[Any]] = {
        "Effect": names,
        "Estimate": [
            display.number(v) if isfinite(v) else "not identified" for v in split.estimate
        ],
        "95% interval": list(map(display.interval, numbers["ci_low"], numbers["ci_high"])),
        "Truth ◆": [display.number(value) * isfinite(value) for value in numbers["truth"]],
        _SHARE: [_share(*row) if name != "direct" else "" for name, *row in shares.itertuples()],
        _RHO: [f"{value:.2f}" * isfinite(value) for value in split["rho"]],
        "": tracks_for(numbers.to_numpy().tolist(), display.null),
    }
    shown = {head: cells for head, cells in columns.items() if any(cells)}
    rows = zip(split.index, *shown.values(), strict=True)
    return Table("slem-table", [*shown], [Row(row, "slem-lit" * (r == lit)) for r, *row in rows])


def _share(share: float, low: float, high: float) -> str:
    """Nothing for one that is all or none by assumption, or that could be anything."""
    if not isfinite(high - low) or low == high:
        return ""
    return fragment("mediation.with_interval", percent(share), f"{percent(low)} to {percent(high)}")


def _named(route: str, question: Question, mediators: str) -> tuple[Term | str, str]:
    """A row's name, and what it is measured from."""
    treatment, held = question.treatment.name, "as observed"
    moved = f"{treatment} as it is, and {mediators} moved as by a step in it"
    if labels := question.contrast.labels:
        control, treated = (f"{treatment} = {label}" for label in labels)
        held = f"as under {control}"
        moved = f"{treated} for all, and {mediators} following it rather than {control}"
    named: dict[str, tuple[Term | str, str]] = {
        "total": (Term("Total effect"), ""),
        "direct": (Term("Natural direct effect"), f"{mediators} held {held}"),
        "indirect": (Term("Natural indirect effect"), moved),
        "sum": ("The two parts together", ""),
    }
    return named.get(route, (route, ""))
