"""What DAGitty's attributes in square brackets mean for a variable or an arrow."""

from collections.abc import Iterable
from typing import Any

from slem.errors import suggestion
from slem.formats.draft import MARKS
from slem.formats.positions import as_point
from slem.formats.text import Token, excerpt, refusal

Attribute = tuple[Token, str | None]

SPELLINGS = {
    **{mark: mark for mark in MARKS},
    **{mark[0]: mark for mark in MARKS},
    "source": "exposure",
    "target": "outcome",
    "unobserved": "latent",
    "u": "latent",
}


def mark_variables(nodes: list[dict[str, Any]], attributes: Iterable[Attribute]) -> None:
    # Repeats are folded first, so that a long list on a large group stays quick.
    lines = {_meaning(key, value): key.line for key, value in attributes}
    for (name, value), line in lines.items():
        for node in nodes:
            if node.setdefault(name, value) != value:
                raise refusal(line, "this variable already has another position. Keep one.")


def _meaning(key: Token, value: str | None) -> tuple[str, object]:
    word = key.text.lower()
    if word == "pos":
        point = as_point((value or "").split(","))
        if point is None:
            raise refusal(key.line, 'a position needs two finite numbers, as in pos="0.5,1".')
        return "pos", point
    if word in SPELLINGS:
        if value is not None and value.lower() not in ("true", "1"):
            raise refusal(key.line, f"{word!r} takes no value. Write [{word}], or leave it out.")
        return SPELLINGS[word], True
    if word in ("selected", "selection", "s"):
        raise refusal(
            key.line,
            "selection into the sample cannot be represented. Remove the mark; "
            "[adjusted] shows which paths conditioning on this variable opens.",
        )
    hint = suggestion(word[:60], [*MARKS, "pos"])
    raise refusal(key.line, f"{excerpt(key.text)} is not an attribute of a variable. {hint}")


def check_arrow_attribute(key: Token) -> None:
    """An arrow's curve and its coefficient are passed over: neither changes the graph."""
    if key.text.lower() not in ("pos", "beta"):
        raise refusal(
            key.line,
            f"{excerpt(key.text)} is not an attribute of an arrow. Remove it, or mark a variable "
            "on a line of its own, as in U [latent].",
        )
