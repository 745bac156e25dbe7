"""Stand-ins for the names that lavaan cannot take, and the comments that record them."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count
from urllib.parse import quote, unquote

from slem.formats.text import refusal

_LEGAL = re.compile(r"[A-Za-z][A-Za-z0-9_.]*")
_RESERVED = re.compile(
    "if|else|for|in|while|repeat|break|next|function|TRUE|FALSE|NULL|Inf|NaN|NA(_[a-z]+_)?"
)
_COMMENT = re.compile(r" *+# *+slem: *+([\w.]++) *+= *+(.++)")
_SELECTED = re.compile(r"^ *+# *+slem: the sample is selected on ([\w.]++)", re.MULTILINE)


def stand_ins(names: Collection[str]) -> dict[str, str]:
    """A distinct legal R name for every name. One that is legal already stands for itself."""
    chosen = {n: n for n in names if _LEGAL.fullmatch(n) and not _RESERVED.fullmatch(n)}
    for name in sorted(set(names) - set(chosen)):
        unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:40]
        if not _LEGAL.fullmatch(stem) or _RESERVED.fullmatch(stem):
            stem = f"v_{stem}".rstrip("_")
        taken = set(chosen.values())
        candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        chosen[name] = next(candidate for candidate in candidates if candidate not in taken)
    return chosen


def comment_text(name: str) -> str:
    """Percent-encode what would end a comment, or the R string around it, or be lost in a paste."""
    encoded = "".join(
        char if char.isprintable() and char not in "%\\'\"" else quote(char, errors="surrogatepass")
        for char in name
    )
    return re.sub("^ | $", "%20", encoded)


def stand_in_comment(stand_in: str, name: str) -> str:
    return f"# slem: {stand_in} = {comment_text(name)}"


def recorded_selection(text: str) -> set[str]:
    """The variables that the text's comments mark as selected, which lavaan itself cannot."""
    names = recorded_names(text)
    return {names.get(stand_in, stand_in) for stand_in in _SELECTED.findall(text)}


def recorded_names(text: str) -> dict[str, str]:
    """The real name of each stand-in that the text's comments record."""
    names: dict[str, str] = {}
    for line, content in enumerate(text.split("\n"), start=1):
        if comment := _COMMENT.fullmatch(content.rstrip()):
            try:
                name = unquote(comment[2], errors="surrogatepass")
            except UnicodeDecodeError:
                raise refusal(line, "this name's % codes are damaged. Write % as %25.") from None
            if names.setdefault(comment[1], name) != name:
                raise refusal(line, "this stand-in already has another name. Keep one of them.")
    return names
