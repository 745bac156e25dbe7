"""The report's pieces of HTML. Every function here takes plain text and escapes it."""

from collections.abc import Iterable, Sequence

import pandas as pd

from slem.wording import format_number
from slem_widgets.style import escape


def paragraph(text: object, look: str = "") -> str:
    return f'<p class="{look}">{escape(text)}</p>' if text else ""


def heading(text: str, level: int = 3) -> str:
    return f"<h{level}>{escape(text)}</h{level}>"


def bullets(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"


def listing(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    top = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in head)
    body = "".join(
        "<tr>" + "".join(f"<td>{escape(_cell(cell))}</td>" for cell in row) + "</tr>"
        for row in rows
    )
    return f"<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"


def interval(low: float, high: float) -> str:
    if pd.isna(low):
        return ""
    return "\N{NO-BREAK SPACE}".join([format_number(low), "to", format_number(high)])


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if pd.isna(value) else format_number(value)
    return f"{value:,}" if type(value) is int else "" if value is None else value
