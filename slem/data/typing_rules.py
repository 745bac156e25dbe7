"""Deciding what type a column is, and measuring it."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from slem.data.categories import categories_of, label_scores, ordered_labels, spss_codes
from slem.data.dates import refuse_dates
from slem.data.frames import column_of
from slem.data.missing_codes import kept_values, refuse_missing_codes
from slem.data.text_values import (
    is_blank_number,
    is_non_answer,
    label_key,
    missing_labels,
    split_number,
    tidy,
)
from slem.data.variables import Variable, distinct_cells, numbers_in
from slem.errors import SlemError, listing, require_choice
from slem.limits import MAX_LEVELS

KINDS = ("cont", "bin", "cat")
_FEW_LABELS = 12
_GLANCED_ROWS = 5000


def describe(data: pd.DataFrame, name: str, kind: str | None = None) -> Variable:
    """Read one column's type, levels and range. `kind` overrides the inferred type."""
    if kind is not None:
        require_choice(f"The type of {name!r}", kind, KINDS)
    column = column_of(data, name)
    refuse_dates(column, text=kind in (None, "cont") and column.dtype != "category")
    if kind != "cont" and len(column) > 2 * _GLANCED_ROWS:
        _refuse_identifiers(column, typed=kind is not None)
    blanks: set[str] = set()
    scores: dict[str, float] = {}
    if kind == "cont" or _holds_numbers(column, typed=kind is not None):
        scores = _scores(column, typed=kind == "cont")
        values = numbers_in(column, scores)
        distinct = np.unique(values[~np.isnan(values)])
        if kind is None and len(distinct) != 2 and not _numbers_are_names(column, distinct):
            kind = "cont"
        levels = [] if kind == "cont" else _numeric_levels(column, distinct)
    else:
        levels, blanks = _labels(name, column)
    kind = kind or ("bin" if len(levels) <= 2 else "cat")
    _check_levels(name, kind, levels, int(column.count()))
    if kind == "cont":
        refuse_missing_codes(column, values)
    else:
        values = Variable.of(name, kind, levels, np.zeros(1), blanks).read(data)
    if np.isnan(values).all():
        raise SlemError(f"{name!r} has no values. Fill it in, or leave it out of the DAG.")
    variable = Variable.of(name, kind, levels, values, blanks, whole=bool(kept_values(column)))
    return replace(variable, scores=tuple(scores.items()))


def _refuse_identifiers(column: pd.Series, typed: bool) -> None:
    """A glance at a long column, which spares reading a label for each of its rows."""
    if column.dtype.kind in "biuf" and not typed:
        return
    cells = distinct_cells(column.iloc[:: len(column) // _GLANCED_ROWS])[1]
    labels = {label_key(cell): cell for cell in cells if typed or not split_number(cell)}
    if len(labels) > (most := 10 * MAX_LEVELS):
        raise _too_many(str(column.name), f"over {most}", list(labels.values()), len(column))


def _holds_numbers(column: pd.Series, typed: bool) -> bool:
    """Whether the column is meant as numbers, even if some cells will then be refused."""
    if column.dtype.kind in "biuf":
        return True
    places, cells = distinct_cells(column)
    counts = np.bincount(places[places >= 0], minlength=len(cells))
    filled = [i for i, cell in enumerate(cells) if not is_blank_number(cell)]
    units = {i: part[1] for i in filled if (part := split_number(cells[i]))}
    plain = [i for i, unit in units.items() if not unit]
    if len(plain) == len(filled):
        return True
    declared = categories_of(column)
    # Stata and SPSS put a label in place of each labelled number, and leave the other numbers.
    part_labelled = declared and not all(isinstance(cells[i], str) for i in plain)
    unanswered = all(is_non_answer(cells[i]) for i in set(filled) - set(plain))
    if not typed and len(plain) > 1 and (part_labelled or unanswered):
        return True
    if (typed or declared) and len(filled) <= MAX_LEVELS:
        return False
    one_unit = len(units) == len(filled) and len(set(units.values())) == 1
    mostly_plain = counts[plain].sum() >= 0.8 * counts[filled].sum()
    return one_unit or mostly_plain or len(units) > max(_FEW_LABELS, len(filled) / 2)


def _scores(column: pd.Series, typed: bool) -> dict[str, float]:
    """What labels count as, in a column that is read as numbers."""
    if column.dtype.kind in "biuf" or not (typed or categories_of(column)):
        return {}
    cells = [cell for cell in distinct_cells(column)[1] if not is_blank_number(cell)]
    if len(cells) > MAX_LEVELS and not categories_of(column):
        return {}
    units = {part and part[1] for part in map(split_number, cells)}
    return {} if len(units) <= 1 and None not in units else label_scores(column, cells)


def _numbers_are_names(column: pd.Series, distinct: np.ndarray) -> bool:
    """Whether the user made a category of these numbers, rather than Stata's or SPSS's labels."""
    declared = categories_of(column)
    if not declared or spss_codes(column) or len({isinstance(c, str) for c in declared}) > 1:
        return False
    return 1 < len(distinct) <= (_FEW_LABELS if column.cat.ordered else MAX_LEVELS)


def _numeric_levels(column: pd.Series, distinct: np.ndarray) -> list[Any]:
    first = [tidy(cell) for cell in column.dropna().head(1)]
    as_level = bool if first and isinstance(first[0], bool) and len(distinct) <= 2 else tidy
    levels = [as_level(number) for number in distinct]
    if set(levels) != {0, 1} and set(levels) <= set(declared := categories_of(column)):
        return [level for level in declared if level in levels]
    return levels


def _labels(name: str, column: pd.Series) -> tuple[list[Any], set[str]]:
    """The commonest spelling of each label, reference first, and the keys that mean missing."""
    spellings: Counter[str] = Counter()
    for cell, count in column.value_counts().items():
        if count:
            spellings[str(tidy(cell))] += count
    blanks = missing_labels(list(spellings))
    labels: dict[str, str] = {}
    for spelling in sorted(spellings, key=lambda text: (-spellings[text], text)):
        if label_key(spelling) not in blanks:
            labels.setdefault(label_key(spelling), spelling)
    if not categories_of(column):
        _refuse_doubtful_case(name, list(labels))
    if len(labels) > MAX_LEVELS:  # about to be refused, and slow to order
        return list(labels.values()), blanks
    return ordered_labels(column, list(labels.values())), blanks


def _refuse_doubtful_case(name: str, keys: list[str]) -> None:
    folded = Counter(key.casefold() for key in keys)
    if doubtful := [key for key in keys if folded[key.casefold()] > 1]:
        raise SlemError(
            f"{name!r} holds {listing(doubtful)}, which differ only in case. Spell them alike if "
            "they mean the same, or make the column a pandas category if they do not."
        )


def _check_levels(name: str, kind: str, levels: list[Any], rows: int) -> None:
    if kind == "bin" and len(levels) > 2:
        raise SlemError(
            f"{name!r} is typed 'bin' but has {len(levels)} values: {listing(levels, 6)}. "
            "Type it 'cat' or 'cont', or recode it."
        )
    if len(levels) > MAX_LEVELS or len(levels) > max(_FEW_LABELS, rows / 2):
        raise _too_many(name, str(len(levels)), levels, rows)


def _too_many(name: str, count: str, levels: list[Any], rows: int) -> SlemError:
    return SlemError(
        f"{name!r} has {count} different values in {rows} rows ({listing(levels, 3)}): "
        f"too many for a category, whose limit is {MAX_LEVELS} levels. If it is an ID, leave "
        "it out of the DAG (groups= handles clusters). Otherwise merge its levels, or type it "
        "'cont' if it holds numbers."
    )
