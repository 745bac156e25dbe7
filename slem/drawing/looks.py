"""How each arrow shows its effect or its part in a path, and the key to those looks."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import networkx as nx
import pandas as pd

from slem.drawing.boxes import Arrow
from slem.wording import format_number

# Each part that an arrow can have, with its words. Those in LINES are shown by a sample of line.
KEY = {
    "total": "total effect",
    "route": "causal path",
    "positive": "raises",
    "negative": "lowers",
    "causal": "causal",
    "blocked": "causal, blocked",
    "biasing": "biasing, open",
    "closed": "biasing, closed",
    "true": "true",
    "untrue": "not true",
    "open": "left open by the story",
    "numbered": "numbers: that arrow alone",
    "several": "† largest of several",
    "points": "pp: percentage points",
    "doubtful": "⚠ poor overlap",
}
LINES = "total route positive negative causal blocked biasing closed true untrue open".split()

Writer = Callable[[dict], tuple[str, str]]  # a row's number: for the arrow, and in full


@dataclass(frozen=True)
class ArrowLook:
    """`sign` is 'positive', 'negative' or 'neutral', and `parts` are named in `KEY`."""

    label: str = ""
    detail: str = ""
    sign: str = "neutral"
    width: float = 1.4
    identified: bool = True
    parts: tuple[str, ...] = ()
    room: str = ""  # a text as wide as its label usually is, whatever the question

    @property
    def classes(self) -> tuple[str, ...]:
        return (self.sign if self.identified else "unidentified", *self.parts)

    def playing(self, *parts: str) -> "ArrowLook":
        return replace(self, parts=(*self.parts, *parts))


def key_for(looks: Iterable[ArrowLook]) -> dict[str, str]:
    used = {name for look in looks for name in look.classes}
    used -= {"route"} if "total" in used else set()
    return {name: words for name, words in KEY.items() if name in used}


def room_for(looks: Mapping[Arrow, ArrowLook]) -> dict[Arrow, str]:
    return {arrow: look.room for arrow, look in looks.items() if look.room}


def arrow_looks(effects: pd.DataFrame, write: Writer | None = None) -> dict[Arrow, ArrowLook]:
    """Label, sign and width for each arrow in a `path_effects()` table.

    An arrow with several contrasts shows its strongest, followed by a dagger. One with poor
    overlap in any of them carries a warning sign. The explorer's table also says on what `display`
    each row is shown, and whether it is the `total` effect.
    """
    by_arrow: dict[Arrow, list[dict]] = {}
    for row in effects.to_dict("records"):
        by_arrow.setdefault((row["source"], row["target"]), []).append(row)
    return {arrow: _look(rows, write or _as_given) for arrow, rows in by_arrow.items()}


def causal_route(dag: nx.DiGraph) -> list[Arrow]:
    """The arrows that lead from the marked `exposure` to the marked `outcome`."""
    starts, ends = ([n for n, on in dag.nodes(data=mark) if on] for mark in ("exposure", "outcome"))
    after = set(starts).union(*(nx.descendants(dag, name) for name in starts))
    before = set(ends).union(*(nx.ancestors(dag, name) for name in ends))
    return list(dag.subgraph(after & before).edges)


def with_route(dag: nx.DiGraph, looks: Mapping[Arrow, ArrowLook]) -> dict[Arrow, ArrowLook]:
    route = {arrow: looks.get(arrow, ArrowLook()).playing("route") for arrow in causal_route(dag)}
    return {**looks, **route}


def _look(rows: list[dict], write: Writer) -> ArrowLook:
    known = [row for row in rows if math.isfinite(row["estimate"])]
    if not known:
        note = str(rows[0]["note"])
        label = "no estimate" if rows[0]["identified"] else "not identified"
        return ArrowLook(label, note, identified=False)
    strengths = [abs(r["standardised"]) if math.isfinite(r["standardised"]) else 0 for r in known]
    strongest = known[strengths.index(max(strengths))]
    changes = [row["estimate"] - (row["display"].null if "display" in row else 0) for row in known]
    signs = {change > 0 for change in changes if change}
    total = bool(strongest.get("total"))
    several, doubtful = len(rows) > 1, any(row.get("poor_overlap") for row in known)
    in_full = "; ".join(write(row)[1] for row in known)
    detail = f"total effect {in_full}" if total else f"{in_full}, with other causes as observed"
    return ArrowLook(
        label=write(strongest)[0] + "†" * several + " ⚠" * doubtful,
        detail=detail + ", and poor overlap" * doubtful,
        sign="neutral" if len(signs) != 1 else "positive" if True in signs else "negative",
        width=2.8 if total else round(1 + 2.2 * math.sqrt(min(max(strengths), 1)), 1),
        parts=("total" if total else "numbered", *["several"] * several, *["doubtful"] * doubtful),
    )


def short_number(value: float) -> str:
    """A signed number of about two digits: enough to read an arrow by."""
    size = abs(value)
    if size < 0.001 or size >= 99.5:
        return with_true_minus(format_number(value, signed=True))
    decimals = 1 if size >= 0.995 else 2 if size >= 0.0995 else 3
    return with_true_minus(f"{value:+.{decimals}f}")


def with_true_minus(number: str) -> str:
    """A hyphen beside a line is easily missed."""
    return f"−{number[1:]}" if number.startswith("-") else number


def _as_given(row: dict) -> tuple[str, str]:
    in_full = f"{format_number(row['estimate'], signed=True)} ({row['contrast']})"
    return short_number(row["estimate"]), in_full
