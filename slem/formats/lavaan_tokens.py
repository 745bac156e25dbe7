"""Splitting lavaan syntax into statements, each a list of tokens."""

import re
from collections.abc import Iterator

from slem.formats.draft import limited
from slem.formats.limits import MAX_NESTING
from slem.formats.text import ARROW, QUOTED, Token, refusal, unquote

_NAME_PART = r"(?:[\w.]|[^\0-\x9f“”„‘’–—−×→←↔])"
_TOKEN = re.compile(
    rf"(?P<skip> ++|[#!].*)|(?P<quoted>{QUOTED})|(?P<arrow>{ARROW})"
    rf"|(?P<number>(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+(?!{_NAME_PART}))"
    rf"|(?P<name>(?!\.(?!\w)){_NAME_PART}++)|=~|<~|~\*~|~ *+~|:=|==|.|\n"
)
_WORDS = ("name", "quoted", "number")


def statements(text: str) -> Iterator[list[Token]]:
    """A statement runs over a line end that is inside brackets or next to an operator."""
    current: list[Token] = []
    depth, line_ended = 0, False
    for token in limited(_tokens(text)):
        if token.kind == "\n":
            line_ended = True
            continue
        complete = current and depth == 0 and current[-1].kind in (*_WORDS, ")")
        if token.kind == ";" or (line_ended and complete and token.kind in (*_WORDS, "(")):
            yield from _checked(current, depth)
            current = []
        line_ended = False
        depth += (token.kind == "(") - (token.kind == ")")
        if depth < 0:
            raise refusal(token.line, "a ')' has no '(' before it. Remove it.")
        if depth > MAX_NESTING:
            raise refusal(
                token.line, f"brackets are nested past the limit of {MAX_NESTING}. Use fewer."
            )
        if token.kind != ";":
            current.append(token)
    yield from _checked(current, depth)


def call_arguments(text: str) -> list[list[Token]]:
    """The arguments of the R call that `text` begins with."""
    call: list[Token] = []
    depth = 0
    for token in limited(token for token in _tokens(text) if token.kind != "\n"):
        call.append(token)
        depth += (token.kind == "(") - (token.kind == ")")
        if token.kind == ")" and not depth:
            break
    return [argument for argument in split(_checked(call, depth)[0][2:-1], ",") if argument]


def split(tokens: list[Token], *separators: str) -> list[list[Token]]:
    """Split at the separators that are outside brackets."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.kind == "(") - (token.kind == ")")
        if depth == 0 and token.kind in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _checked(statement: list[Token], depth: int) -> list[list[Token]]:
    if depth:
        raise refusal(statement[0].line, "a '(' is not closed. Add its ')'.")
    return [statement] if statement else []


def _tokens(text: str) -> Iterator[Token]:
    line = 1
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or match[0].replace(" ", "")  # R prints ~~ as ~ ~
        if kind != "skip":
            yield Token(kind, unquote(match[0], line) if kind == "quoted" else match[0], line)
        line += kind == "\n"
