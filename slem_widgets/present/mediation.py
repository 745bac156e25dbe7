"""How much of the effect runs through the variables between treatment and outcome."""

from collections.abc import Sequence
from math import isfinite

import networkx as nx
import pandas as pd

from slem.questions.question import Question
from slem_widgets.present import wording
from slem_widgets.present.charts.chart import Axis
from slem_widgets.present.markup import Row, Table, fragment
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document

_BAR_WIDTH = 180


def has_mediator(document: Document) -> bool:
    dag, treatment, outcome = document.posed
    return bool(nx.descendants(dag, treatment) & nx.ancestors(dag, outcome))


def no_mediator(question: Question) -> str:
    treatment, outcome = question.names
    return (
        f"No variable lies between {treatment} and {outcome}. To split the effect, "
        f"draw arrows from {treatment} to a mediator, and from there to {outcome}."
    )


def split_effect(analysis: Analysis) -> pd.DataFrame:
    """`learner.mediation`, with a column `truth` when that is known."""
    asked = analysis.question.keywords
    table = analysis.table("mediation", **asked)
    truth = analysis.ask_truth("mediation", **asked)
    return table if truth is None else table.assign(truth=truth["estimate"])


def describe_split(
    question: Question, split: pd.DataFrame, said: Sequence[str], lit: str | None = None
) -> str:
    numbers = split.reindex(columns=["estimate", "ci_low", "ci_high", "truth"]).astype(float)
    axis, with_truth = Axis.spanning("", numbers.to_numpy(), [0]), "truth" in split
    rows = []
    for (route, *values), note in zip(numbers.itertuples(), split["note"].fillna(""), strict=True):
        estimate, low, high, truth = values
        places = (_BAR_WIDTH * axis.share([0, *values])).round(1)
        cells = [
            route,
            wording.number(estimate) if isfinite(estimate) else "not identified",
            wording.interval(low, high),
            *[wording.number(truth) if isfinite(truth) else ""] * with_truth,
            fragment("models.interval_bar", _BAR_WIDTH, *places),
            note,
        ]
        rows.append(Row(cells, "slem-lit" if route == lit else ""))
    head = ["Effect", "Estimate", "95% interval", *["Truth ◆"] * with_truth, "", ""]
    remark = wording.unsaid(split.attrs["note"], said)
    return fragment("models.mediation", question, Table("", head, rows), remark)
