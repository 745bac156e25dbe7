"""What a pandas category says about its order and its scores, and who made it say so."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from slem.data.level_order import in_declared_order, in_default_order
from slem.data.scales import in_scale_order
from slem.data.text_values import is_blank_number, is_non_answer, label_key, split_number, tidy


def categories_of(column: pd.Series) -> list[Any]:
    """The declared categories, used or not; nothing for any other kind of column."""
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    return [tidy(category) for category in column.cat.categories] if categorical else []


def spss_codes(column: pd.Series) -> dict[str, float]:
    """Each label's code. `read_spss` sorts labels by the alphabet, but keeps the codes aside."""
    labels = column.attrs.get("variable_value_labels", {}).get(column.name, {})
    if not categories_of(column) or _arranged(column):
        return {}
    codes = {label_key(tidy(text)): code for code, text in labels.items() if type(code) is float}
    named = {label_key(cell) for cell in categories_of(column) if isinstance(cell, str)}
    return codes if named <= set(codes) else {}


def ordered_labels(column: pd.Series, labels: Sequence[str]) -> list[str]:
    """These labels of the column, reference first."""
    if codes := spss_codes(column):
        code_of = {label: codes.get(label_key(tidy(label)), label) for label in labels}
        by_code = sorted(labels, key=lambda label: float(code_of[label]))
        return in_default_order(by_code, coded=True)
    if not _arranged(column):
        return in_default_order(labels)
    keys = [label_key(str(category)) for category in categories_of(column)]
    declared = sorted(labels, key=lambda label: keys.index(label_key(label)))
    return in_declared_order(declared) if column.cat.ordered else declared


def label_scores(column: pd.Series, cells: Sequence[Any]) -> dict[str, float]:
    """The number that each label on a scale stands for, by its key. Other labels get none."""
    steps = [
        cell
        for cell in (categories_of(column) if _arranged(column) else cells)
        if not is_blank_number(cell) and not is_non_answer(cell)
    ]
    labels = [step for step in steps if isinstance(step, str | pd.Interval)]
    if len(labels) < len(steps):
        return _anchors(column, steps)
    if len(labels) > 2 and (numbers := _leading_numbers(labels)):
        return numbers
    keys = list(dict.fromkeys(map(label_key, labels)))
    if len(keys) > 2 and (codes := spss_codes(column)):
        return {key: codes[key] for key in keys}
    if _arranged(column) or (len(keys) == 2 and spss_codes(column)):
        order = ordered_labels(column, [str(label) for label in labels])
    else:  # amounts such as "6 months" and "<0.5" beside 0.7 are not steps
        order = [] if any(map(split_number, labels)) else in_scale_order(keys) or []
    return {label_key(label): float(score) for score, label in enumerate(order, 1)}


def _leading_numbers(labels: Sequence[Any]) -> dict[str, float]:
    """The numbers of "1 = Poor" and "2 = Fair". With no mark between, 6 may mean "6 months"."""
    found = [re.fullmatch(r"[(\[]?([-+]?\d+)( ?[-=.:)\]])?(\D*)", str(label)) for label in labels]
    numbers = {label_key(match.string): float(match[1]) for match in found if match}
    if len(set(numbers.values())) < len(labels):
        return {}
    unbroken = max(numbers.values()) - min(numbers.values()) == len(labels) - 1
    return numbers if unbroken or all(match and match[2] for match in found) else {}


def _anchors(column: pd.Series, steps: Sequence[Any]) -> dict[str, float]:
    """The scores of a scale that is labelled at both ends: Not at all, 2, 3, 4, Very much."""
    if codes := spss_codes(column):
        steps = sorted(steps, key=lambda step: codes.get(label_key(step), step))
    starts = {step - at for at, step in enumerate(steps) if not isinstance(step, str)}
    if not (isinstance(steps[0], str) and isinstance(steps[-1], str)):
        return {}
    if codes:
        return {key: codes[key] for key in map(label_key, steps) if key in codes}
    if not _arranged(column) or len(starts) > 1:  # with gaps, a label's place is not its score
        return {}
    return {label_key(step): float(at + min(starts)) for at, step in enumerate(steps)}


def _arranged(column: pd.Series) -> bool:
    """Sorted, unordered categories come from astype("category"), not from a choice."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    categories = column.cat.categories
    return column.cat.ordered or not pd.Categorical(categories).categories.equals(categories)
