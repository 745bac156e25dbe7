"""Reading cells as people type them: numbers held as text, and labels spelled several ways."""

import re
from collections.abc import Sequence
from numbers import Number
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from slem.errors import SlemError, listing

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>(?:[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF)?) ?"
    r"(?P<digits>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+[\d.,]*|[.,]?\d[\d.,]*)(?:[eE][-+]?\d+)?)"
    r" ?(?P<unit>[%$€£¥]|°?[^\W\d][\w/ ]{0,12})?"
)
_BY_DECIMAL_MARK = {
    ".": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][-+]?\d+)?"),
}
_PLAIN_DIGITS = str.maketrans("−－０１２３４５６７８９．，", "--0123456789.,")
_MISSING = {"", "n/a", "#n/a", "nan", "<na>", "null", "#null!"}
_MISSING_AMONG_NUMBERS = _MISSING | {"na", "n.a.", ".", "-", "--", "–", "?", "missing"}
_NON_ANSWER = re.compile(
    r"(?:don.?t|do not|can.?t|cannot) (?:know|say|remember)|prefer not|rather not|declined? to"
    r"|not? (?:answer|applicable|asked|stated|reported|recorded|response|opinion)"
    r"|^[\W\d]*(?:refus(?:ed|al)|dk|unknown|missing|skipped|inapplicable)\W*$",
    re.IGNORECASE,
)


def tidy(cell: Any) -> Any:
    """A cell as a plain Python value, with text freed of stray spaces."""
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, str):
        text = " ".join(cell.replace("\u200b", "").replace("\ufeff", "").split())
        return {"true": True, "false": False}.get(text.casefold(), text)
    if isinstance(cell, Number) and not isinstance(cell, bool | int | complex):
        number = float(cell)  # type: ignore[arg-type]
        return int(number) if number.is_integer() else number
    return cell


def label_key(cell: Any) -> str:
    """What the spellings of one label share.

    Case tells two-letter codes apart, as in the genotypes AA, Aa and aa.
    """
    text = normalize("NFKC", str(int(cell) if isinstance(cell, bool) else cell))
    text = text.removesuffix(".") or text
    return text if len(text) == 2 and text.casefold() != "no" else text.casefold()


def missing_labels(cells: Sequence[Any]) -> set[str]:
    """The keys that mean "no value" among these labels. NA may be a region among other codes."""
    codes = all(len(str(cell)) <= 5 and str(cell).isupper() for cell in cells if cell != "")
    answers = {label_key(cell) for cell in cells} & {"yes", "no", "y", "n", "m", "f"}
    return _MISSING if codes and not answers else _MISSING | {"NA", "na", "."}


def is_blank_number(cell: Any) -> bool:
    return isinstance(cell, str) and cell.casefold() in _MISSING_AMONG_NUMBERS


def is_non_answer(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_NON_ANSWER.search(cell))


def split_answers(levels: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The answers, and labels such as "Refused", unless those are half of what is asked."""
    answers = [level for level in levels if not is_non_answer(level)]
    if len(answers) < 2:
        return list(levels), []
    return answers, [level for level in levels if level not in answers]


def blanking_line(column: pd.Series, rows: np.ndarray) -> str:
    """Code that makes these rows missing, naming their cells as the frame holds them."""
    held, cells = f"data[{column.name!r}]", column[rows].drop_duplicates().tolist()
    return f"{held} = {held}.mask({held}.isin({cells}))"


def split_number(cell: Any) -> tuple[str, str] | None:
    """The digits and the unit of a cell that looks like a number."""
    if isinstance(cell, int | float):
        return repr(float(cell)), ""
    short_text = isinstance(cell, str) and len(cell) < 60
    match = short_text and _NUMBER.fullmatch(cell.translate(_PLAIN_DIGITS))
    if not match:
        return None
    digits = match["sign"] + re.sub("[ '’]", "", match["digits"])
    return digits, (match["currency"] + (match["unit"] or "")).casefold()


def read_numbers(name: str, cells: Sequence[Any]) -> np.ndarray:
    """The one reading of these cells as numbers, or an error naming those in the way."""
    numbers = np.full(len(cells), np.nan)
    parts = {i: split_number(cell) for i, cell in enumerate(cells) if not is_blank_number(cell)}
    found = {i: part for i, part in parts.items() if part}
    if len(found) < len(parts):
        raise _unreadable(name, "these are not", [cells[i] for i in parts if i not in found])
    if len(by_unit := {unit: cells[i] for i, (_, unit) in found.items()}) > 1:
        raise _unreadable(name, "their units differ", list(by_unit.values()))
    typed = {i: digits for i, (digits, _) in found.items() if isinstance(cells[i], str)}
    for i in found.keys() - typed.keys():
        numbers[i] = cells[i]
    marks = [
        mark
        for mark, pattern in _BY_DECIMAL_MARK.items()
        if all(pattern.fullmatch(digits) for digits in typed.values())
    ]
    marked = [i for i, digits in typed.items() if "," in digits or "." in digits]
    if not marks:
        doubtful = [cells[i] for i in marked if "," in typed[i]] or [cells[i] for i in typed]
        raise _unreadable(name, "their marks may mean decimals or thousands", doubtful)
    if len(marks) == 2 and marked:
        comma, unit = "," in typed[marked[0]], found[marked[0]][1]
        # $13,380 has one usual reading, and so has a column of bare numbers with three decimals.
        if not (unit in ("$", "£", "¥") if comma else not unit and len(marked) == len(typed)):
            raise _two_readings(name, "," if comma else ".", [cells[i] for i in marked])
    thousands = "," if marks[0] == "." else "."
    for i, digits in typed.items():
        numbers[i] = float(digits.replace(thousands, "").replace(",", "."))
    return numbers


def _two_readings(name: str, mark: str, cells: Sequence[Any]) -> SlemError:
    start = f"    data[{name!r}] = data[{name!r}].astype(object).replace"
    return SlemError(
        f"{name!r} holds numbers whose marks may mean decimals or thousands: {listing(cells, 5)}. "
        f"Load the file with thousands={mark!r} or decimal={mark!r} if the cells have no unit. "
        f"Or, for thousands:\n{start}('[{mark}]', '', regex=True)\n"
        f"For decimals:\n{start}(r'([{mark}]\\d+)', r'\\g<1>0', regex=True)"
    )


def _unreadable(name: str, reason: str, cells: Sequence[Any]) -> SlemError:
    return SlemError(
        f"{name!r} should hold numbers, but {reason}: {listing(cells, 5)}. Correct or blank "
        f"those cells, or give {name!r} the type 'cat' if its values are labels."
    )
