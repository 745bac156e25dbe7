"""A result as a notebook shows it."""

from collections.abc import Iterable

import pandas as pd
from jinja2 import Environment

from slem.wording import format_number

# The class keeps a dollar sign in a name from being read as mathematics.
_RESULT = Environment(autoescape=True).from_string(
    '<div class="tex2jax_ignore"><b>{{ sentence }}</b>{{ table | safe }}'
    "{% for line in lines %}<div>{{ line }}</div>{% endfor %}</div>"
)


def result_html(sentence: str, lines: Iterable[str] = (), table: pd.DataFrame | None = None) -> str:
    rows = "" if table is None or table.empty else table.to_html(float_format=format_number)
    return _RESULT.render(sentence=sentence, lines=lines, table=rows)
