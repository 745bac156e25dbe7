"""Reading DAGitty text. Plain lines and DOT are variations on its grammar."""

from collections.abc import Iterable, Iterator

import networkx as nx

from slem.errors import SlemError
from slem.formats.arrow_tokens import tokens
from slem.formats.attributes import Attribute, check_arrow_attribute, mark_variables, moderators_in
from slem.formats.draft import Draft, limited
from slem.formats.limits import MAX_NESTING
from slem.formats.text import Token, excerpt, refusal

ARROWS = ("->", "<-", "<->")
_NAMES = ("name", "quoted")
Link = tuple[set[str], Token, set[str]]


def read_dagitty(text: str, body: int) -> nx.DiGraph:
    """Read DAGitty text whose opening brace ends at the offset `body`."""
    reader = ArrowReader(tokens(text, body, plain=False))
    reader.block()
    return reader.draft.finish()


class ArrowReader:
    """Recursive descent. Each rule returns the variables it named, which a group stands for."""

    def __init__(self, stream: Iterator[Token]) -> None:
        self.draft = Draft()
        self._stream = limited(stream)
        self.last = self.next = next(self._stream)

    def block(self) -> None:
        self.statements(0, "}")
        self.take(";")
        self.expect(("end",), "nothing after the closing brace. Move it inside, or remove it")

    def take(self, *kinds: str) -> Token | None:
        token = self.next
        if token.kind not in kinds:
            return None
        self.last, self.next = token, next(self._stream, token)
        return token

    def expect(self, kinds: tuple[str, ...], wanted: str) -> Token:
        if token := self.take(*kinds):
            return token
        raise self.unexpected(wanted)

    def statements(self, depth: int, closer: str) -> set[str]:
        if depth > MAX_NESTING:
            raise refusal(
                self.next.line,
                f"groups are nested past the limit of {MAX_NESTING}. Write the arrows one by one.",
            )
        named: set[str] = set()
        while not self.take(closer):
            if self.next.kind == "end":
                raise self.unexpected("a closing '}'. Add one for each '{'")
            if not self.take(";", ","):
                named |= self.statement(depth)
        return named

    def statement(self, depth: int) -> set[str]:
        first = self.take(*_NAMES)
        if first and self.setting(first):
            return set()
        left = self.variable(first) if first else self.operand(depth)
        self.mark(left)
        named, links = set(left), []
        while arrow := self.take(*ARROWS):
            right, onward = self.link_end(depth)
            if not left or not right:
                raise refusal(arrow.line, "an arrow joins an empty group. Name its variables.")
            links.append((left, arrow, right))
            self.arrow_attributes(links[-1])
            named |= right | onward
            left = onward
        self.add_links(links)
        return named

    def link_end(self, depth: int) -> tuple[set[str], set[str]]:
        """Where an arrow ends, and where the next one of its chain begins."""
        names = self.operand(depth)
        return names, names

    def add_links(self, links: list[Link]) -> None:
        for left, arrow, right in links:
            self.draft.link(left, arrow.kind, right, arrow.line)

    def operand(self, depth: int) -> set[str]:
        if self.take("{"):
            return self.statements(depth + 1, "}")
        return self.variable(self.expect(_NAMES, "a variable's name, as in A -> B"))

    def variable(self, name: Token) -> set[str]:
        self.draft.add_variable(name.text, name.line)
        return {name.text}

    def mark(self, names: set[str]) -> None:
        mark_variables([self.draft.graph.nodes[name] for name in names], self.attributes())

    def arrow_attributes(self, link: Link) -> None:
        for key, value in self.attributes():
            check_arrow_attribute(key, value)
            self.moderate(link, [(key, value)])

    def moderate(self, link: Link, attributes: Iterable[Attribute]) -> None:
        left, arrow, right = link
        for name in moderators_in(attributes):
            if arrow.kind == "<->":
                raise refusal(name.line, "a moderator belongs on an arrow with one direction.")
            ends = (left, right) if arrow.kind == "->" else (right, left)
            self.draft.moderate(*ends, self.variable(name).pop(), name.line)

    def attributes(self) -> Iterator[Attribute]:
        while self.take("["):
            while not self.take("]"):
                if not self.take(",", ";"):
                    key = self.expect(_NAMES, "an attribute or a closing ']', as in U [latent]")
                    yield key, self.value() if self.take("=") else None

    def value(self) -> str:
        return self.expect(_NAMES, "a value after '='").text

    def setting(self, first: Token) -> bool:
        """Pass over a statement about the whole drawing, if `first` begins one."""
        if (
            first.kind == "name"
            and first.text in ("graph", "node", "edge")
            and self.next.kind == "["
        ):
            raise refusal(first.line, "this is DOT. Begin with 'digraph {', or quote the name.")
        if not self.take("="):
            return False
        if first.text != "bb":  # the size of DAGitty's canvas
            raise refusal(
                first.line,
                f"{excerpt(first.text)} cannot be set with '='. Remove it, and write arrows as ->.",
            )
        self.value()
        return True

    def unexpected(self, wanted: str) -> SlemError:
        ends = {"": "the end of the text", "\n": "the end of the line"}
        found = ends.get(self.next.text) or excerpt(self.next.text)
        return refusal(self.next.line, f"found {found}, but expected {wanted}.")
