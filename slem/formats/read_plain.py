"""Reading plain lines such as ``Age -> Quit smoking``, where names may hold spaces."""

import re
from collections import Counter
from collections.abc import Collection

import networkx as nx

from slem.errors import SlemError
from slem.formats.arrow_tokens import tokens
from slem.formats.draft import Draft
from slem.formats.read_arrows import ARROWS, ArrowReader
from slem.formats.text import Token, excerpt, refusal

_TWO_WORDS = re.compile(r"[\w.]+ [\w.]+")
_SYMBOL = re.compile(r"[^\W\d]|[^\W\d]+[\d_.][\w.]*")  # X, z2 or body_mass


class AmbiguousTextError(SlemError):
    """The text has two readings, which the names of the data's columns could tell apart."""


def read_plain(text: str, columns: Collection[str]) -> nx.DiGraph:
    reader = _PlainReader(text, columns)
    reader.statements(0, "end")
    for name, line in reader.between_arrows.items():
        if not reader.elsewhere[name] and _may_be_two(name, reader.draft):
            first, second = name.split()
            raise AmbiguousTextError(
                f"Line {line}: {excerpt(name)} could be one variable, or the end of one arrow and "
                f'the start of another. Write "{name}" in quotes, or {first}; {second}.'
            )
    return reader.draft.finish()


def _may_be_two(name: str, draft: Draft) -> bool:
    first, second = name.split()
    if first == second or (_SYMBOL.fullmatch(first) and _SYMBOL.fullmatch(second)):
        return True
    if (first, name) in draft.arrows or (name, second) in draft.arrows:  # age -> age group
        return False
    known = (first in draft.graph) + (second in draft.graph)
    reads_as_phrase = len(first) > 1 and name == name.capitalize()  # Weight gain, beside Weight
    return known > reads_as_phrase


class _PlainReader(ArrowReader):
    def __init__(self, text: str, columns: Collection[str]) -> None:
        super().__init__(tokens(text, 0, plain=True))
        self._columns = columns
        self.between_arrows: dict[str, int] = {}
        self.elsewhere: Counter[str] = Counter()

    def statement(self, depth: int) -> set[str]:
        first = self.next
        named = super().statement(depth)
        if not depth and self.next.kind not in (";", "end"):
            raise self.unexpected("an arrow or a new line. Put an unusual name in double quotes")
        if not depth and self.last is first and first.kind == "name" and " " in first.text:
            raise refusal(
                first.line,
                f"{excerpt(first.text)} has no arrow. Write arrows as A -> B, begin a comment "
                "with #, or put a variable that stands alone in double quotes.",
            )
        return named

    def link_end(self, depth: int) -> tuple[set[str], set[str]]:
        """In ``X -> M M -> Y``, two words between arrows may be one name or two."""
        if not _TWO_WORDS.fullmatch(self.next.text) or not (name := self.take("name")):
            return super().link_end(depth)
        if self.next.kind in ARROWS and name.text not in self._columns:
            first, second = (name._replace(text=word) for word in name.text.split())
            if first.text in self._columns and second.text in self._columns:
                return self.variable(first), self.variable(second)
            self.between_arrows.setdefault(name.text, name.line)
            self.elsewhere[name.text] -= 1
        names = self.variable(name)
        return names, names

    def variable(self, name: Token) -> set[str]:
        self.elsewhere[name.text] += 1
        return super().variable(name)
