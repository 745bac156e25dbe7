"""How much of the effect runs through the variables between treatment and outcome."""

from collections.abc import Sequence
from math import isclose, isfinite

import pandas as pd

from slem.questions.question import Question
from slem_widgets.present.comparisons import tracks_for
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.present.wording import listed
from slem_widgets.state.analysis import Analysis

_NUMBERS = ["estimate", "ci_low", "ci_high", "se"]
_OWN_MODELS = "from the models of the split, so not quite the total"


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


def describe_split(
    question: Question, split: pd.DataFrame, said: Sequence[str], lit: str | None = None
) -> str:
    numbers = split.reindex(columns=["estimate", "ci_low", "ci_high", "truth"]).astype(float)
    display, with_truth = question.display, "truth" in split
    tracks = tracks_for(numbers.to_numpy().tolist(), display.null)
    rows = []
    for (route, *values), track in zip(numbers.itertuples(), tracks, strict=True):
        estimate, low, high, truth = values
        name, meaning = _named(route, question, listed(split.attrs["mediators"]))
        cells = [
            (name, fragment("parts.small", split["note"].fillna("")[route] or meaning)),
            display.number(estimate) if isfinite(estimate) else "not identified",
            display.interval(low, high),
            *[display.number(truth) if isfinite(truth) else ""] * with_truth,
            track,
        ]
        rows.append(Row(cells, "slem-lit" if route == lit else ""))
    head = ["Effect", "Estimate", "95% interval", *["Truth ◆"] * with_truth, ""]
    notes = [note for note in split.attrs["notes"] if note not in said]
    return fragment("models.mediation", question, Table("slem-table", head, rows), notes)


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
