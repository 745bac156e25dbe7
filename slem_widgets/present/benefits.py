"""Who benefits: the possible moderators, in the order of the evidence for them."""

from dataclasses import replace
from math import isfinite
from typing import Any

import pandas as pd

from slem.data.variables import Variable
from slem.questions.question import Question
from slem_widgets.present import wording
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.state.analysis import Analysis

_CLEAR = 0.05
_EXTREMES = (
    "Picking the extremes makes them look further apart than they are, so go by the test. A plot "
    "has models of its own for its one variable, and can differ a little."
)


def benefits_table(analysis: Analysis) -> Table:
    return _table(analysis, analysis.table("heterogeneity"))


def choosable_table(analysis: Analysis, ranking: pd.DataFrame, chosen: str | None) -> Table:
    """With each variable's name as a button."""
    table, rows = _table(analysis, ranking), []
    for row in table.rows:
        name, *numbers = row.cells
        rows.append(Row([fragment("benefits.choice", name, name == chosen), *numbers], row.look))
    return replace(table, rows=rows)


def _table(analysis: Analysis, ranking: pd.DataFrame) -> Table:
    question, rows = analysis.question, []
    for row in ranking.itertuples():
        variable = analysis.variables[row.Index]
        cells = [
            row.Index,
            _effect_at(question, variable, row.lowest, row.lowest_at),
            _effect_at(question, variable, row.highest, row.highest_at),
            wording.p_value(row.p_value),
            wording.p_value(row.p_adjusted),
        ]
        rows.append(Row(cells, "slem-clear" * (row.p_adjusted < _CLEAR)))
    head = [
        "Variable",
        Term("Lowest effect", explanation=f"Where the fitted effect is lowest. {_EXTREMES}"),
        Term("Highest effect", explanation=f"Where the fitted effect is highest. {_EXTREMES}"),
        Term("p", explanation="Against an effect that is the same at every value of the variable."),
        Term(
            "Adjusted p",
            explanation="Allows for having tried every variable (Holm). If the effect varies with "
            "none, at most 5 studies in 100 would show any value below 0.05.",
        ),
    ]
    return Table("slem-table slem-moderators", head, rows, "Possible moderators")


def finding(ranking: pd.DataFrame) -> str:
    """What `heterogeneity`'s table comes to, in a sentence or two."""
    if ranking.empty:
        return "No variable in the DAG can be asked about as a moderator."
    if clear := [*ranking.index[ranking["p_adjusted"] < _CLEAR]]:
        return (
            f"The effect varies with {wording.listed(clear)}. That shows for whom it differs, "
            "and not what makes it differ."
        )
    tried = ranking.index[0] if len(ranking) == 1 else f"any of these {len(ranking)} variables"
    return (
        f"There is no clear sign that the effect varies with {tried}. Such tests need many rows, "
        "so it still may."
    )


def _effect_at(question: Question, variable: Variable, effect: float, place: Any) -> Any:
    if not isfinite(effect):
        return "–"
    where = f"{'for' if variable.discrete else 'at'} {wording.value_of(variable, place)}"
    return question.display.number(effect), " ", fragment("parts.aside", where)
