"""Reading arrow notation: DAGitty text, and plain lines such as ``A -> B``."""

from collections.abc import Iterator

import networkx as nx

from slem.errors import SlemError
from slem.formats.arrow_tokens import tokens
from slem.formats.attributes import Attribute, check_arrow_attribute, mark_variables
from slem.formats.draft import Draft, limited
from slem.formats.limits import MAX_NESTING
from slem.formats.text import Token, excerpt, refusal

_ARROWS = ("->", "<-", "<->")
_NAMES = ("name", "quoted")


def read_arrows(text: str, body: int | None = None) -> nx.DiGraph:
    """Read plain lines, or DAGitty text whose opening brace ends at the offset `body`."""
    plain = body is None
    reader = _Reader(limited(tokens(text, body or 0, plain)), plain)
    reader.statements(depth=0, closer="end" if plain else "}")
    reader.take(";")
    reader.expect(("end",), "nothing after the closing brace. Move it inside, or remove it")
    return reader.draft.finish()


class _Reader:
    """Recursive descent. Each rule returns the variables it named, which a group stands for."""

    def __init__(self, stream: Iterator[Token], plain: bool) -> None:
        self.draft = Draft()
        self._stream = stream
        self._plain = plain
        self._next = next(stream)

    def take(self, *kinds: str) -> Token | None:
        token = self._next
        if token.kind not in kinds:
            return None
        self._next = next(self._stream, token)
        return token

    def expect(self, kinds: tuple[str, ...], wanted: str) -> Token:
        if token := self.take(*kinds):
            return token
        raise self._unexpected(wanted)

    def statements(self, depth: int, closer: str) -> set[str]:
        if depth > MAX_NESTING:
            raise refusal(
                self._next.line,
                f"groups are nested past the limit of {MAX_NESTING}. Write the arrows one by one.",
            )
        named: set[str] = set()
        while not self.take(closer):
            if self._next.kind == "end":
                raise self._unexpected("a closing '}'. Add one for each '{'")
            if not self.take(";", ","):
                named |= self._statement(depth)
        return named

    def _statement(self, depth: int) -> set[str]:
        first = self._next
        if self.take(*_NAMES):
            if self.take("="):
                self._graph_attribute(first)
                return set()
            left = self._variable(first)
        else:
            left = self._operand(depth)
        whole_line = self._plain and depth == 0
        stands_alone = self._next.kind in (";", "end")
        if whole_line and stands_alone and first.kind == "name" and " " in first.text:
            raise refusal(
                first.line,
                f"{excerpt(first.text)} has no arrow. Write arrows as A -> B, begin a comment "
                "with #, or put a variable that stands alone in double quotes.",
            )
        mark_variables([self.draft.graph.nodes[name] for name in left], self._attributes())
        named = left | self._chain(left, depth)
        if whole_line and self._next.kind not in (";", "end"):
            raise self._unexpected("an arrow or a new line. Put an unusual name in double quotes")
        return named

    def _chain(self, left: set[str], depth: int) -> set[str]:
        named: set[str] = set()
        while arrow := self.take(*_ARROWS):
            right = self._operand(depth)
            if not left or not right:
                raise refusal(arrow.line, "an arrow joins an empty group. Name its variables.")
            if arrow.kind == "<->":
                self.draft.add_hidden_causes(sorted(left), sorted(right), arrow.line)
            elif arrow.kind == "->":
                self.draft.add_arrows(left, right, arrow.line)
            else:
                self.draft.add_arrows(right, left, arrow.line)
            for key, _ in self._attributes():
                check_arrow_attribute(key)
            named |= right
            left = right
        return named

    def _operand(self, depth: int) -> set[str]:
        if self.take("{"):
            return self.statements(depth + 1, "}")
        return self._variable(self.expect(_NAMES, "a variable's name, as in A -> B"))

    def _variable(self, name: Token) -> set[str]:
        self.draft.add_variable(name.text, name.line)
        return {name.text}

    def _attributes(self) -> Iterator[Attribute]:
        while self.take("["):
            while not self.take("]"):
                if not self.take(",", ";"):
                    key = self.expect(_NAMES, "an attribute or a closing ']', as in U [latent]")
                    yield key, self._value() if self.take("=") else None

    def _value(self) -> str:
        return self.expect(_NAMES, "a value after '='").text

    def _graph_attribute(self, key: Token) -> None:
        if key.text != "bb":  # the size of DAGitty's canvas
            raise refusal(
                key.line,
                f"{excerpt(key.text)} cannot be set with '='. Remove it, and write arrows as ->.",
            )
        self._value()

    def _unexpected(self, wanted: str) -> SlemError:
        ends = {"": "the end of the text", "\n": "the end of the line"}
        found = ends.get(self._next.text) or excerpt(self._next.text)
        return refusal(self._next.line, f"found {found}, but expected {wanted}.")
