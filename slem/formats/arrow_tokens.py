"""Splitting arrow notation into tokens.

DAGitty text and plain lines share one grammar, and differ only here: inside ``dag { }`` a space
ends a name and a line end means nothing, while on plain lines it is the other way round.
"""

import re
from collections.abc import Iterator

from slem.formats.attributes import SPELLINGS, resembles_mark
from slem.formats.text import ARROW, QUOTED, Token, excerpt, line_at, refusal, unquote

_UNDIRECTED = r"@-[->@]|<-@|--@|--(?!-?>)"
_NAME_GOES_ON = rf"(?!{ARROW}|{_UNDIRECTED})"
_WORD = re.compile(rf"(?:{_NAME_GOES_ON}(?:[\w.\-]|[^\0-\x9f“”„⇒⇐⇔]))++")
_PHRASE = re.compile(
    rf"(?:{_NAME_GOES_ON}(?:\([^(){{}}<>→←↔;\n]*+\)|#\d|[^\0-\x1f\x7f{{}}\[;,#\"“”„]))++"
)
_BRACKETS = re.compile(r"\[([^\[\]\n]*+)\]")
_SYMBOL = re.compile(
    rf"(?P<skip> ++|#.*)|(?P<quoted>{QUOTED})|(?P<undirected>{_UNDIRECTED})|(?P<arrow>{ARROW})"
    r"|(?P<symbol>[\n{}\[\];,=])"
)
_COMMA_IN_GROUP = re.compile(r'(?:["“”][^"“”{}]*+["“”]|\[[^{}\[\]]*+\]|#[^{}\n]*+|[^{},])*+,')
# In a name without quotes, these are more often a mistyped arrow, list or comment.
_DOUBTFUL = re.compile(r"[<>=~#⇒⇐⇔]| [+&!] |//|^[-–*•] ")
_MOST_NAME_PIECES = 20
_ROLES = {"confounder", "mediator", "moderator", "collider", "instrument"}


def tokens(text: str, at: int, plain: bool) -> Iterator[Token]:
    """Yield names ("name" or "quoted"), arrows ("->", "<-" or "<->"), symbols, and last "end"."""
    line = line_at(text, at)
    spaced_names = [plain]  # one entry for each open brace or bracket
    while at < len(text):
        if symbol := _SYMBOL.match(text, at):
            kind, found, at = symbol.lastgroup, symbol[0], symbol.end()
            if kind == "undirected":
                raise refusal(
                    line,
                    f"{found!r} leaves the direction open, and a DAG needs one. "
                    "Write ->, or <-> for a hidden common cause.",
                )
            if kind == "quoted":
                yield Token("quoted", unquote(found, line), line)
            elif kind == "arrow":
                yield Token(_direction(found), found, line)
            elif found == "\n":
                if plain:
                    yield Token(";", found, line)
                line += 1
            elif found == "," and plain and len(spaced_names) == 1:
                raise refusal(
                    line,
                    "a comma could be part of a name or a list. Put a list in braces, as in "
                    "{Age, Sex} -> Y, a name in double quotes, and each arrow on its own line.",
                )
            elif kind == "symbol":
                if found in "{[":
                    spaced_names.append(
                        plain and found == "{" and bool(_COMMA_IN_GROUP.match(text, at))
                    )
                elif found in "}]" and len(spaced_names) > 1:
                    spaced_names.pop()
                yield Token(found, found, line)
        else:
            name, at = (_phrase if spaced_names[-1] else _word)(text, at, line)
            yield Token("name", name, line)
    yield Token("end", "", text.rstrip().count("\n") + 1)


def _direction(arrow: str) -> str:
    if arrow in "↔⟷" or (arrow[0] == "<" and arrow[-1] == ">"):
        return "<->"
    return "<-" if arrow[0] in "<←⟵" else "->"


def _word(text: str, start: int, line: int) -> tuple[str, int]:
    word = _WORD.match(text, start)
    if not word or not re.search(r"\w", word[0]):  # a lone dash is a broken arrow, not a name
        raise refusal(
            line,
            f"{text[start]!r} has no meaning here. Write arrows as ->, "
            "and put a name with symbols in double quotes.",
        )
    return word[0], word.end()


def _phrase(text: str, start: int, line: int) -> tuple[str, int]:
    """A name that may hold spaces and units, as in ``Weight gain [kg]``."""
    end = start
    for _ in range(_MOST_NAME_PIECES):
        if words := _PHRASE.match(text, end):
            end = words.end()
        elif (brackets := _BRACKETS.match(text, end)) and not _holds_attributes(brackets[1], line):
            end = brackets.end()
        else:
            break
    if end == start:
        return _word(text, start, line)
    name = " ".join(text[start:end].split())
    if doubtful := _DOUBTFUL.search(name):
        raise refusal(
            line,
            f"{doubtful[0].strip()!r} in {excerpt(name)} is unclear. Write arrows as A -> B, lists "
            "as {A, B} and comments as '# note', or put the whole name in double quotes.",
        )
    return name, end


def _holds_attributes(inside: str, line: int) -> bool:
    words = inside.lower().replace(",", " ").split()
    if words and all(len(word) == 1 and word in SPELLINGS.keys() - {"s"} for word in words):
        raise refusal(
            line,
            f"{excerpt(f'[{inside}]')} could be a unit or short for [{SPELLINGS[words[0]]}]. "
            "Spell the mark out, or put the whole name in double quotes.",
        )
    first = "".join(words[:1])
    return "=" in inside or first in _ROLES or (len(first) > 1 and resembles_mark(first))
