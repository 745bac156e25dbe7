"""The parts of an effect at each value of a moderator, and the index of moderated mediation."""

from collections.abc import Collection
from math import isfinite, nan

import pandas as pd

from slem.data.variables import Variable
from slem.estimators.mediation.table import index_label
from slem.graph.moderated_paths import moderators_of
from slem.questions.display import Display, per_step, readable_step
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.present.wording import value_of
from slem_widgets.state.document import Document

_NUMBERS = ["estimate", "ci_low", "ci_high"]
_NAMES = {"indirect": "Indirect effect", "direct": "Direct effect"}
_INDEX = (
    "How much that part changes with the moderator: between two levels, or along the line that "
    "fits it best. If the interval leaves out no change, the part is moderated."
)


def moderator_for(document: Document) -> str | None:
    """The one that is chosen, or else the first that the drawing states."""
    return document.moderator or next(iter(moderators_of(*document.posed)), None)


def describe_conditional(
    display: Display, by: Variable, table: pd.DataFrame, said: Collection[str]
) -> str:
    """A row for each part, and a column for each value and each index."""
    routes = table.attrs["arrows"]
    names = sorted((name for name in routes if routes[name] and name != "total"), key=_direct_last)
    if not names:  # the effect cannot be split
        return ""
    values = [value_of(by, value) for value in table.loc[["total"], "value"]]
    steps = [f"{value} vs {values[0]}" for value in values[1:]] if by.discrete else [per_step(by)]
    head = [by.name, *values, *(Term(f"Index, {step}", explanation=_INDEX) for step in steps)]
    rows = []
    for name in names:
        numbers = enumerate(_numbers(table, name, by, display).to_numpy().tolist())
        cells = [_cell(display, at >= len(values), *each) for at, each in numbers]
        rows.append(Row([_NAMES.get(name, name), *cells]))
    refusals = table.loc[table["estimate"].isna(), "note"]
    notes = [n for n in dict.fromkeys([*refusals, *table.attrs["notes"]]) if n and n not in said]
    return fragment("mediation.conditional", by.name, Table("slem-table", head, rows), notes)


def _direct_last(name: str) -> bool:
    return name == "direct"


def _numbers(table: pd.DataFrame, name: str, by: Variable, display: Display) -> pd.DataFrame:
    """A part at each value, then its indexes over a readable step."""
    values = table.loc[[name], _NUMBERS]
    indexes = table.loc[table.index == index_label(name), _NUMBERS]
    step = 1 if by.discrete else readable_step(by)
    indexes = indexes**step if display.null else indexes * step
    # A level that is withheld could be worked out from an index against it.
    return pd.concat([values, indexes * (1 if isfinite(values.iloc[0, 0]) else nan)])


def _cell(display: Display, index: bool, estimate: float, low: float, high: float) -> str:
    interval = display.interval(low, high) if high - low > 1e-12 else ""
    return fragment("mediation.stacked", display.number(estimate), interval, index)
