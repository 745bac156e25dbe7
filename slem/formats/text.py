"""What the formats share at the level of characters: pasted text, quoted names, refusals."""

import re
import unicodedata
from typing import NamedTuple

from slem.errors import SlemError

_CLOSERS = {'"': '"', "“": '”“"', "„": '“”"', "”": '”"', "'": "'", "‘": "’'", "`": "`"}
# The closing mark is optional, so that an unclosed quote is scanned once and then reported.
QUOTED = "|".join(
    rf"{opener}(?:[^{closers}\\\n]|\\.)*+[{closers}]?" for opener, closers in _CLOSERS.items()
)
ARROW = r"<[-–—−]++>?|[-–—−]{1,3}+>|[→⟶➔➝➞←⟵↔⟷]"

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
# Joiners are part of the spelling in Persian and Indic words and in emoji, so they stay there.
_INVISIBLE = re.compile(
    "[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
    "|(?<![^\0-\xff])[\u200c\u200d]++|[\u200c\u200d](?![^\0-\xff])"
)
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[\\\"'`nrt])")


class Token(NamedTuple):
    kind: str
    text: str
    line: int


def refusal(line: int, message: str) -> SlemError:
    return SlemError(f"Line {line}: {message}")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def excerpt(text: str) -> str:
    """Quote a piece of the input for a message, cutting a long one short."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def clean(text: str) -> str:
    """Undo what word processors and web pages add. Line numbers stay as the user sees them."""
    visible = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))
    if not unicodedata.is_normalized("NFD", visible):  # or one name could be spelled in two ways
        visible = unicodedata.normalize("NFC", visible)
    return re.sub(r"[^\S\n]", " ", visible)


def quote(name: str) -> str:
    """Put a name in double quotes, escaping every character that `clean` would change."""
    return '"' + "".join(_ESCAPES.get(char) or printable(char) for char in name) + '"'


def printable(char: str) -> str:
    if char.isprintable():
        return char
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def unquote(quoted: str, line: int) -> str:
    """The text inside a match of `QUOTED`."""
    inside = quoted[1:-1]
    closer_is_escaped = (len(inside) - len(inside.rstrip("\\"))) % 2
    if len(quoted) < 2 or quoted[-1] not in _CLOSERS[quoted[0]] or closer_is_escaped:
        raise refusal(line, f"the quote in {excerpt(quoted)} is not closed. Close it on this line.")
    return _ESCAPE.sub(_unescape, inside)


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
