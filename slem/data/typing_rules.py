"""Deciding what type a column is, and which of its levels is the reference."""

import datetime
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from slem.data.text_values import (
    is_blank_number,
    label_key,
    missing_labels,
    split_number,
    tidy,
)
from slem.data.variables import Variable, column_of, distinct_cells, numbers_in
from slem.errors import SlemError, listing, require_choice
from slem.limits import MAX_LEVELS

KINDS = ("cont", "bin", "cat")
_REFERENCE_WORDS = {
    *("no", "not", "non", "none", "never", "n", "absent", "negative", "off", "without"),
    *("control", "ctrl", "placebo", "sham", "waitlist", "wait", "usual", "tau", "standard"),
    *("untreated", "unexposed", "baseline", "reference", "before", "pre", "low", "fail"),
}
_FEW_LABELS = 12


def describe(data: pd.DataFrame, name: str, kind: str | None = None) -> Variable:
    """Read one column's type, levels and range. `kind` overrides the inferred type."""
    if kind is not None:
        require_choice(f"The type of {name!r}", kind, KINDS)
    column = column_of(data, name)
    _refuse_dates(name, column)
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    blanks: set[str] = set()
    if kind == "cont" or _holds_numbers(column, labelled=categorical or kind is not None):
        distinct = np.unique(numbers_in(name, column))
        distinct = distinct[~np.isnan(distinct)]
        many = len(distinct) > 2 and not (categorical and len(distinct) <= MAX_LEVELS)
        if kind is None and (many or len(distinct) == 1):
            kind = "cont"
        levels = [] if kind == "cont" else _numeric_levels(column, distinct)
    else:
        levels, blanks = _labels(name, column)
    kind = kind or ("bin" if len(levels) <= 2 else "cat")
    _check_levels(name, kind, levels, int(column.count()))
    coding = Variable.of(name, kind, levels, np.zeros(1), blanks)
    values = coding.read(data)
    if np.isnan(values).all():
        raise SlemError(f"{name!r} has no values. Fill it in, or leave it out of the DAG.")
    return Variable.of(name, kind, levels, values, blanks)


def _refuse_dates(name: str, column: pd.Series) -> None:
    first = column.dropna().head(1).tolist()
    moments = (datetime.date, datetime.time, datetime.timedelta, pd.Period)
    if first and isinstance(first[0], moments):
        raise SlemError(
            f"{name!r} holds dates or times. Turn it into a number, such as days since the start."
        )


def _holds_numbers(column: pd.Series, labelled: bool) -> bool:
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
    if labelled and len(filled) <= MAX_LEVELS:
        return False
    one_unit = len(units) == len(filled) and len(set(units.values())) == 1
    mostly_plain = counts[plain].sum() >= 0.8 * counts[filled].sum()
    return one_unit or mostly_plain or len(units) > max(_FEW_LABELS, len(filled) / 2)


def _numeric_levels(column: pd.Series, distinct: np.ndarray) -> list[Any]:
    first = [tidy(cell) for cell in column.dropna().head(1)]
    as_level = bool if first and isinstance(first[0], bool) and len(distinct) <= 2 else tidy
    levels = [as_level(number) for number in distinct]
    if isinstance(column.dtype, pd.CategoricalDtype) and set(levels) != {0, 1}:
        declared = [tidy(category) for category in column.cat.categories]
        if set(levels) <= set(declared):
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
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.cat.categories
        # Alphabetical, unordered categories come from astype("category"), not from a choice.
        if column.cat.ordered or not categories.is_monotonic_increasing:
            keys = dict.fromkeys(label_key(str(tidy(category))) for category in categories)
            return [labels[key] for key in keys if key in labels], blanks
    else:
        _refuse_doubtful_case(name, list(labels))
    return sorted(labels.values(), key=_reference_first), blanks


def _refuse_doubtful_case(name: str, keys: list[str]) -> None:
    folded = Counter(key.casefold() for key in keys)
    if doubtful := [key for key in keys if folded[key.casefold()] > 1]:
        raise SlemError(
            f"{name!r} holds {listing(doubtful)}, which differ only in case. Spell them alike if "
            "they mean the same, or make the column a pandas category if they do not."
        )


def _reference_first(label: str) -> tuple[bool, str]:
    words = label.casefold().replace("-", " ").replace("_", " ").split()
    return not _REFERENCE_WORDS & set(words), label.casefold()


def _check_levels(name: str, kind: str, levels: list[Any], rows: int) -> None:
    if kind == "bin" and len(levels) > 2:
        raise SlemError(
            f"{name!r} is typed 'bin' but has {len(levels)} values: {listing(levels, 6)}. "
            "Type it 'cat' or 'cont', or recode it."
        )
    if len(levels) > MAX_LEVELS or len(levels) > max(_FEW_LABELS, rows / 2):
        raise SlemError(
            f"{name!r} has {len(levels)} different values in {rows} rows ({listing(levels, 3)}): "
            f"too many for a category, whose limit is {MAX_LEVELS} levels. If it is an ID, leave "
            "it out of the DAG (groups= handles clusters). Otherwise merge its levels, or type it "
            "'cont' if it holds numbers."
        )
