"""What attributes in square brackets mean for a variable or an arrow."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from slem.errors import suggestion
from slem.formats.positions import as_point
from slem.formats.text import Token, excerpt, refusal

Attribute = tuple[Token, str | None]

MARKS = ("exposure", "outcome", "latent", "adjusted", "selected")
SPELLINGS = {
    **{mark: mark for mark in MARKS},
    **{mark[0]: mark for mark in MARKS},
    **dict.fromkeys(["unobserved", "unmeasured", "hidden", "u"], "latent"),
    "source": "exposure",
    "target": "outcome",
    "selection": "selected",
}


@lru_cache(maxsize=4096)
def resembles_mark(word: str) -> bool:
    """A near miss counts, so that a mistyped mark is reported and not taken for a note."""
    return bool(get_close_matches(word[:20], SPELLINGS, n=1, cutoff=0.8))


def mark_variables(nodes: list[dict[str, Any]], attributes: Iterable[Attribute]) -> None:
    # Repeats are folded first, so that a long list on a large group stays quick.
    lines = {_meaning(key, value): key.line for key, value in attributes}
    for (name, value), line in lines.items():
        for node in nodes:
            if node.setdefault(name, value) != value:
                what = "position" if name == "pos" else excerpt(name)
                raise refusal(line, f"this variable already has another {what}. Keep one.")


def _meaning(key: Token, value: str | None) -> tuple[str, object]:
    word = key.text.lower()
    if word == "pos":
        point = as_point((value or "").split(","))
        if point is None:
            raise refusal(key.line, 'a position needs two finite numbers, as in pos="0.5,1".')
        return "pos", point
    if word == "observed":  # as DoWhy writes it
        return ("latent" if (value or "").lower() in ("no", "false") else word), True
    if word in SPELLINGS:
        if value is not None and value.lower() not in ("true", "1"):
            raise refusal(key.line, f"{word!r} takes no value. Write [{word}], or leave it out.")
        return SPELLINGS[word], True
    if not word.isidentifier() or resembles_mark(word):
        hint = suggestion(word[:60], [*MARKS, "label", "pos"])
        raise refusal(key.line, f"{excerpt(key.text)} is not an attribute of a variable. {hint}")
    return word, True if value is None else value


def moderator_attributes(names: Iterable[str]) -> list[str]:
    """Numbered after the first, since other programs keep one value for each key."""
    return [f"moderator{at if at > 1 else ''}={name}" for at, name in enumerate(names, start=1)]


def moderators_in(attributes: Iterable[Attribute]) -> list[Token]:
    """The variables that an arrow's attributes name as its moderators."""
    return [
        key._replace(text=value)
        for key, value in attributes
        if value is not None and re.fullmatch(r"moderator\d*", key.text, re.IGNORECASE)
    ]


def check_arrow_attribute(key: Token, value: str | None) -> None:
    """An arrow's curve, label or coefficient is passed over: none changes the graph."""
    if value is None or key.text.lower() in (*SPELLINGS, "dir"):
        raise refusal(
            key.line,
            f"{excerpt(key.text)} is not an attribute of an arrow. Remove it, or mark a variable "
            "on a line of its own, as in U [latent].",
        )
