"""How each arrow shows its effect."""

import math
from dataclasses import dataclass

import pandas as pd

from slem.drawing.routing import Arrow
from slem.wording import format_number


@dataclass(frozen=True)
class ArrowLook:
    """How an arrow shows its effect. `sign` is 'positive', 'negative' or 'neutral'."""

    label: str = ""
    detail: str = ""
    sign: str = "neutral"
    width: float = 1.4
    identified: bool = True


def arrow_looks(effects: pd.DataFrame) -> dict[Arrow, ArrowLook]:
    """Label, colour and width for each arrow in a `path_effects()` table.

    An arrow with several contrasts shows its strongest, followed by an ellipsis. One with poor
    overlap in any of them carries a warning sign.
    """
    by_arrow: dict[Arrow, list[dict]] = {}
    for row in effects.to_dict("records"):
        by_arrow.setdefault((row["source"], row["target"]), []).append(row)
    return {arrow: _look(rows) for arrow, rows in by_arrow.items()}


def _look(rows: list[dict]) -> ArrowLook:
    known = [row for row in rows if math.isfinite(row["estimate"])]
    if not known:
        note = str(rows[0]["note"])
        label = "no estimate" if rows[0]["identified"] else "not identified"
        return ArrowLook(label, note, identified=False)
    strengths = [abs(r["standardised"]) if math.isfinite(r["standardised"]) else 0 for r in known]
    strongest = known[strengths.index(max(strengths))]
    signs = {row["estimate"] > 0 for row in known if row["estimate"]}
    doubtful = any(row.get("poor_overlap") for row in known)
    return ArrowLook(
        label=_short(strongest["estimate"]) + "…" * (len(rows) > 1) + " ⚠" * doubtful,
        detail="; ".join(_in_words(row) for row in known),
        sign="neutral" if len(signs) != 1 else "positive" if True in signs else "negative",
        width=round(1.1 + 3.1 * math.sqrt(min(max(strengths), 1)), 1),
    )


def _in_words(row: dict) -> str:
    contrast = str(row["contrast"]).removeprefix(f"{row['source']} = ")
    doubt = ", poor overlap" if row.get("poor_overlap") else ""
    return f"{format_number(row['estimate'], signed=True)} ({contrast}{doubt})"


def _short(value: float) -> str:
    """A signed number of about two digits: enough to read an arrow by."""
    size = abs(value)
    if size < 1e-9:
        return "0"
    if size < 0.001 or size >= 1e6:
        mantissa, exponent = f"{size:.1e}".split("e")
        digits = f"{mantissa}e{int(exponent)}"
    elif size < 1:
        digits = f"{size:.{2 if size >= 0.095 else 3}f}"
    else:
        digits = f"{size:,.{1 if size < 99.95 else 0}f}"
    return ("+" if value > 0 else "−") + digits
