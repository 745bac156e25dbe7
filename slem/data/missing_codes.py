"""Refusing numbers such as -99 and 999 that probably stand for "no value"."""

import numpy as np
import pandas as pd

from slem.data.text_values import blanking_line
from slem.errors import SlemError, listing

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3, 4)]
_REPEATS = [int(digit * count) for digit in "78" for count in range(2, 8)]
_HIGH = [7, 8, 9, *_NINES, *_REPEATS, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_CODES = np.array([*_HIGH, *np.negative(_HIGH), -1, -2, -3, -4, -5, -6, -66, -666])
_ALL_CODES = np.union1d(_CODES, _CODES.astype("float32"))  # Stata's 999.9 is in single precision


def refuse_missing_codes(column: pd.Series, numbers: np.ndarray) -> None:
    """`numbers` are the column's values. The frame's `attrs["keep"]` lists codes that are real."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    coded = np.isin(values, _ALL_CODES)
    low = -_codes_on_top(-values[::-1], counts[::-1], coded[::-1], negative=True)[::-1]
    found = [*low.tolist(), *_codes_on_top(values, counts, coded, negative=False).tolist()]
    kept = kept_values(column)
    if suspects := [code for code in found if round(code, 2) not in kept]:
        rows, rest = np.isin(numbers, suspects), values[~np.isin(values, suspects)]
        codes = [int(code) if code.is_integer() else round(code, 2) for code in suspects]
        raise SlemError(
            f"{column.name!r} is {listing(codes)} in {rows.sum()} of {len(rows)} rows, and "
            f"otherwise runs from {rest[0]:g} to {rest[-1]:g}. That looks like a code for a missing"
            f" value. {blank_or_keep(column, rows, suspects)}"
        )


def kept_values(column: pd.Series) -> list[float]:
    """The odd values that the user has vouched for."""
    return column.attrs.get("keep", {}).get(column.name, [])


def blank_or_keep(column: pd.Series, rows: np.ndarray, numbers: list[float]) -> str:
    """The two lines of code, one of which settles what the odd `numbers` in `rows` are."""
    kept = [*kept_values(column), *(int(n) if n.is_integer() else round(n, 2) for n in numbers)]
    return (
        "To make those rows missing, in a pandas frame called data:\n"
        f"    {blanking_line(column, rows)}\n"
        "To keep them as real values:\n"
        f"    data.attrs.setdefault('keep', {{}})[{column.name!r}] = {kept}"
    )


def _codes_on_top(
    values: np.ndarray, counts: np.ndarray, coded: np.ndarray, negative: bool
) -> np.ndarray:
    """The codes that lie apart above the other values. `negative` says all signs were turned."""
    ordinary = ~(coded & (values < 0))  # a code at the other end would hide one at this end
    for cut in np.flatnonzero(coded & (values > 0)):
        codes, count = values[cut:][coded[cut:]], counts[cut:][coded[cut:]].sum()
        rest, weights = values[:cut][ordinary[:cut]], counts[:cut][ordinary[:cut]]
        # A stray value or two, well beyond a heap of codes, do not make it ordinary.
        strays = values[cut:][~coded[cut:]]
        alone = counts[cut:].sum() <= 1.1 * count and (strays > 2 * values[cut] + 10).all()
        if alone and len(rest) > 1 and _far_from(rest, weights, codes, count, negative):
            return codes
    return np.array([])


def _far_from(
    rest: np.ndarray, weights: np.ndarray, codes: np.ndarray, count: int, negative: bool
) -> bool:
    gap, span, steps = codes[0] - rest[-1], rest[-1] - rest[0], np.diff(rest)
    if negative and rest[-1] <= 0 and (count >= 3 or codes[0] > 9):
        # An amount has no negative values, however wide its range. A scale may well start at -1.
        return span >= (100 if len(codes) == 1 else 1000) or gap >= max(4, 2 * np.median(steps))
    if codes[0] < 10:
        # A single digit is a code only beside a short, unbroken scale, as in 1, 2, 3, 9.
        return count >= 5 and gap >= 3 and 9 in codes and (steps == 1).all()
    sd = np.sqrt(np.cov(rest, fweights=weights))
    heaped = count >= max(5, weights.sum() / 200) and gap > sd and gap > 3 * steps[-3:].max()
    apart = heaped or gap > (span if count > 1 else 3 * span)
    return apart and gap > 3 * np.median(steps)
