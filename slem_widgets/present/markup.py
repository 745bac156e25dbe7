"""HTML from templates. They escape all that they are given, so users' text stays text."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from math import isfinite
from pathlib import Path
from secrets import token_hex
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from slem_widgets.present import colours, wording

_HERE = Path(__file__).parent
_GLOSSARY = tomllib.loads((_HERE / "glossary.toml").read_text("utf-8"))
# A page can outlive its kernel, so the ids of one run must differ from those of the last.
_RUN, _ids = token_hex(4), count()


@dataclass(frozen=True)
class Term:
    """A technical word, or `text` in its place, explained on hover, click or Enter."""

    name: str
    text: str = ""
    explanation: str = ""  # in place of the glossary's

    def __str__(self) -> str:
        return self.text or self.name

    def __html__(self) -> Markup:
        explanation = self.explanation or _GLOSSARY.get(self.name.lower())
        return fragment("parts.term", str(self), explanation, f"slem-{_RUN}-{next(_ids)}")


@dataclass(frozen=True)
class Row:
    """A cell is text, a Term or a fragment, or a tuple of those. `look` is a CSS class."""

    cells: Sequence[Any]
    look: str = ""


@dataclass(frozen=True)
class Table:
    """Every table. Without a `head`, each row is headed by its first cell."""

    look: str
    head: Sequence[Any]
    rows: Sequence[Row]
    label: str = ""

    def __html__(self) -> Markup:
        return fragment("parts.table", self)


def fragment(macro: str, *arguments: Any, **keywords: Any) -> Markup:
    """Call "file.macro" in templates/file.html. Another template takes the result as HTML."""
    file, name = macro.split(".")
    return getattr(_templates.get_template(f"{file}.html").module, name)(*arguments, **keywords)


def render(macro: str, *arguments: Any, **keywords: Any) -> str:
    """A finished piece of HTML, for a widget or a file."""
    return str(fragment(macro, *arguments, **keywords)).strip()


def as_html(value: object) -> str:
    """Text, a Term or a Table, for a widget."""
    return str(escape(value))


def as_label(text: str) -> str:
    """A description for `description_allow_html=True`. MathJax cannot pair up split marks."""
    return as_html(text).translate({ord(mark): f"<span>&#{ord(mark)};</span>" for mark in "$\\"})


@cache
def stylesheet(*names: str) -> str:
    css = "".join((_HERE / "styles" / f"{name}.css").read_text("utf-8") for name in names)
    return f"<style>{css}</style>"


_templates = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(term=Term, words=wording, colours=colours, zip=zip)
_templates.tests.update(finite=isfinite, term=lambda part: isinstance(part, Term))
_templates.tests.update(several=lambda cell: isinstance(cell, tuple))
