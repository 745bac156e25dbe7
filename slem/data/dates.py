"""Refusing dates and times, however they are held, with code that makes numbers of them."""

import datetime
import re

import pandas as pd

from slem.data.text_values import is_blank_number, tidy
from slem.errors import SlemError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d[.\d]*)?(?: ?[ap]m)?"
_IN_FIGURES = r"\d\d?([-/.])\d\d?\1(?:\d\d){1,2}"
_DATE = re.compile(
    rf"(?:{_IN_FIGURES}|\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-(?:0[1-9]|1[012])"
    rf"|(?:\d\d?[- ]?)?{_MONTH}[- ]?(?:\d\d?, )?(?:\d\d){{1,2}})(?:,?[ T]{_TIME}.*)?",
    re.IGNORECASE,
)


def refuse_dates(column: pd.Series, text: bool) -> None:
    """`text` says whether to look for dates written out, which may also serve as labels."""
    if column.dtype.kind in "biuf":
        return
    cells = [cell for cell in map(tidy, column.dropna().head(200)) if not is_blank_number(cell)]
    if not cells:
        return
    written = [cell for cell in cells if text and isinstance(cell, str)]
    problem = f"{column.name!r} holds dates or times. Turn it into a number"
    clock = sum(bool(re.fullmatch(_TIME, cell, re.I)) for cell in written) > 0.8 * len(cells)
    if clock or isinstance(cells[0], datetime.time | datetime.timedelta | pd.Period):
        raise SlemError(f"{problem}, such as minutes or days since the start.")
    dates = [match for match in map(_DATE.fullmatch, written) if match]
    if isinstance(cells[0], datetime.date) or len(dates) > 0.8 * len(cells):
        held = f"data[{column.name!r}]"
        line = f"\n    {held} = pd.to_datetime({held}, format='mixed', utc=True, errors='coerce'"
        days = ").map(pd.Timestamp.toordinal, na_action='ignore')"
        ways = f":{line}{days}"
        if any(match[1] for match in dates):
            ways = f". If the month comes first:{line}{days}"
            ways += f"\nIf the day comes first:{line}, dayfirst=True{days}"
        if dates:
            ways += f"\nIf they name a few occasions, pass var_types={{{column.name!r}: 'cat'}}."
        raise SlemError(f"{problem} of days, in a frame called data{ways}")
