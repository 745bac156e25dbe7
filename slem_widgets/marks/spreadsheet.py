"""Tables as an Excel workbook, in which text is always text."""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font

_WIDTHS = (12, 45)  # of a column, in letters
# XML cannot hold these, so a control character is shown by its symbol.
_UNWRITABLE = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
_UNWRITABLE |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)
_READ_AS_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def workbook_bytes(sheets: Mapping[str, Sequence[Sequence[Any]]]) -> bytes:
    """Each sheet's first row holds its headings."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for down, row in enumerate(rows, start=1):
            for across, value in enumerate(row, start=1):
                _fill(sheet.cell(down, across), value)
        for heading, *cells in sheet.columns:
            heading.font, heading.alignment = Font(bold=True), Alignment(wrap_text=True)
            longest = max((_letters(cell.value) for cell in cells), default=0)
            width = min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1])
            sheet.column_dimensions[heading.column_letter].width = width
        sheet.freeze_panes, sheet.auto_filter.ref = "B2", sheet.dimensions
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _letters(value: Any) -> int:
    return len(str(value)) if isinstance(value, str | datetime) else 0


def _fill(cell: Any, value: Any) -> None:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if isinstance(value, datetime):
        with suppress(OverflowError):  # a time at the very edge of the calendar
            cell.value = value.astimezone(UTC).replace(tzinfo=None, microsecond=0)
    elif isinstance(value, float):
        cell.value, cell.number_format = value, "0.00#"
    elif not isinstance(value, str):
        cell.value = value
    elif value:
        cell.value = _READ_AS_AN_ESCAPE.sub("_x005F_", value.translate(_UNWRITABLE))
        # The prefix keeps "=1+1" and "007" as they are even when the cell is edited.
        cell.data_type, cell.quotePrefix = "s", True
