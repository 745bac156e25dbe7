"""The parts of an effect at each value of a moderator, and the index of moderated mediation."""

from collections.abc import Collection
from math import floor, isfinite, log10, nan
from typing import Any

import pandas as pd

from slem.data.variables import Variable
from slem.estimators.mediation.table import index_label
from slem.graph.moderated_paths import moderators_of
from slem.questions.display import Display, per_step, readable_step
from slem_widgets.present.comparisons import tracks_for
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.state.document import Document

_NUMBERS = ["estimate", "ci_low", "ci_high"]
_HEADS = {"indirect": "Indirect effect", "direct": "Direct effect"}
_INDEX = Term(
    "Index of moderated mediation",
    explanation="How much the indirect effect changes with the moderator: between two levels, or "
    "along the line that fits it best. If its interval leaves out no change, the mediation is "
    "moderated.",
)


def moderator_for(document: Document) -> str | None:
    """The one that is chosen, or else the first that the drawing states."""
    return document.moderator or next(iter(moderators_of(*document.posed)), None)


def describe_conditional(
    display: Display, by: Variable, table: pd.DataFrame, said: Collection[str]
) -> str:
    """A row for each value and each index, and a column for each part."""
    routes = table.attrs["arrows"]
    names = sorted((name for name in routes if routes[name] and name != "total"), key=_direct_last)
    if not names:
        return ""
    parts = [_numbers(table, name, by, display) for name in names]
    heads = [_written(by, value) for value in table.loc[[names[0]], "value"]]
    steps = [f"{head} against {heads[0]}" for head in heads[1:]] if by.discrete else [per_step(by)]
    labels = [*heads, *((_INDEX, fragment("parts.aside", f" {step}")) for step in steps)]
    rows = []
    for at, track in enumerate(tracks_for(parts[0].to_numpy().tolist(), display.null)):
        cells = [_cell(display, *part.iloc[at]) for part in parts]
        rows.append(Row([labels[at], *cells, track], "slem-index" * (at >= len(heads))))
    head = [by.name, *(_HEADS.get(name, name) for name in names)]
    refusals = table.loc[table["estimate"].isna(), "note"]
    notes = [n for n in dict.fromkeys([*refusals, *table.attrs["notes"]]) if n and n not in said]
    return fragment("mediation.conditional", by.name, Table("slem-table", [*head, ""], rows), notes)


def _direct_last(name: str) -> bool:
    return name == "direct"


def _written(by: Variable, value: Any) -> str:
    """A number gets as many decimals as two digits of its standard deviation need."""
    return by.label(value) if by.discrete else f"{value:z,.{max(0, 1 - floor(log10(by.sd)))}f}"


def _numbers(table: pd.DataFrame, name: str, by: Variable, display: Display) -> pd.DataFrame:
    """A part at each value, then its indexes over a readable step."""
    values = table.loc[[name], _NUMBERS]
    indexes = table.loc[table.index == index_label(name), _NUMBERS]
    step = 1 if by.discrete else readable_step(by)
    indexes = indexes**step if display.null else indexes * step
    # A level that is withheld could be worked out from an index against it.
    return pd.concat([values, indexes * (1 if isfinite(values.iloc[0, 0]) else nan)])


def _cell(display: Display, estimate: float, low: float, high: float) -> str:
    interval = display.interval(low, high) if isfinite(estimate) else ""
    return fragment("mediation.with_interval", display.number(estimate), interval)
