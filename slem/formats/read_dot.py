"""Reading a Graphviz digraph, whose grammar DAGitty's is taken from."""

import html
import re
from collections.abc import Iterator

import networkx as nx

from slem.formats.arrow_tokens import tokens
from slem.formats.attributes import Attribute, mark_variables, resembles_mark
from slem.formats.read_arrows import ArrowReader, Link
from slem.formats.text import QUOTED, Token, refusal

# Comments, ports, the names of subgraphs, and HTML values.
_WITHOUT_MEANING = re.compile(
    rf"(?P<quoted>{QUOTED})|//.*|#.*|/\*(?s:.*?)(?:\*/|\Z)|:\w++"
    rf"|\b(?i:subgraph)\b *+(?:\w++|{QUOTED})?|(?P<html>=\s*+<(?:[^<>]|<[^<>]*+>)*+>)"
)
_ARROW_FOR = {"forward": "->", "back": "<-", "both": "<->"}
Settings = dict[str, Attribute]


def read_dot(text: str, body: int) -> nx.DiGraph:
    """Read the digraph whose opening brace ends at the offset `body`."""
    bare = text[:body] + _WITHOUT_MEANING.sub(_blank, text[body:])
    reader = _DotReader(tokens(bare, body, plain=False))
    reader.block()
    for name, settings in reader.settings.items():
        mark_variables([reader.draft.graph.nodes[name]], _meaningful(settings))
    return reader.draft.finish()


def _blank(match: re.Match[str]) -> str:
    return match["quoted"] or ('=""' if match["html"] else " ") + "\n" * match[0].count("\n")


class _DotReader(ArrowReader):
    def __init__(self, stream: Iterator[Token]) -> None:
        super().__init__(stream)
        self._defaults: dict[str, Settings] = {"graph": {}, "node": {}, "edge": {}}
        self.settings: dict[str, Settings] = {}

    def statements(self, depth: int, closer: str) -> set[str]:
        outer = self._defaults
        named = super().statements(depth, closer)
        self._defaults = outer
        return named

    def setting(self, first: Token) -> bool:
        word = first.text.lower()
        if first.kind == "name" and word in self._defaults:
            self._defaults = self._defaults | {word: self._defaults[word] | self._read_settings()}
            return True
        return bool(self.take("=") and self.value() is not None)

    def variable(self, name: Token) -> set[str]:
        names = [name]
        while self.take(",") and (another := self.take("name", "quoted")):  # a, b -> c
            names.append(another)
        for each in names:
            self.settings.setdefault(super().variable(each).pop(), dict(self._defaults["node"]))
        return {each.text for each in names}

    def mark(self, names: set[str]) -> None:
        settings = self._read_settings()
        for name in names:
            self.settings[name] |= settings

    def add_links(self, links: list[Link]) -> None:
        given = self._defaults["edge"] | self._read_settings()
        look = {key: (value or "").lower() for key, (_, value) in given.items()}
        drawn = _ARROW_FOR.get(look.get("dir", "forward"))
        shapes = {">": look.get("arrowhead"), "<": look.get("arrowtail")}
        for left, arrow, right in [] if "invis" in look.get("style", "") else links:
            if not drawn or any(shapes.get(tip) == "none" for tip in drawn):
                raise refusal(arrow.line, "this line has no direction. Write ->, or use dir=both.")
            meant = arrow._replace(kind=drawn) if arrow.kind == "->" else arrow
            self.draft.link(left, meant.kind, right, arrow.line)
            self.moderate((left, meant, right), given.values())

    def arrow_attributes(self, link: Link) -> None:
        """In DOT they follow the whole chain."""

    def _read_settings(self) -> Settings:
        return {key.text.lower(): (key, value) for key, value in self.attributes()}


def _meaningful(settings: Settings) -> Iterator[Attribute]:
    """Marks, labels and positions. Most other attributes only say how to draw."""
    for word, (key, value) in settings.items():
        if word == "style" and "dashed" in (value or ""):
            yield key._replace(text="latent"), None
        elif word == "pos" and (point := re.fullmatch(r"([^,]+),(-?)([^,!]+)!?", value or "")):
            yield key, f"{point[1]},{'' if point[2] else '-'}{point[3]}"  # DOT's y grows upwards
        elif word == "label" and value and value != r"\N":
            yield key, html.unescape(value)
        elif word != "target" and resembles_mark(word) or word == "observed":
            yield key, value
