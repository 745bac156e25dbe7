"""What each arrow shows: its number on the question's scale, or its part in the paths."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from slem.data.variables import Variable
from slem.drawing.boxes import Arrow
from slem.drawing.looks import (
    ArrowLook,
    arrow_looks,
    causal_route,
    short_number,
    with_route,
    with_true_minus,
)
from slem.graph.dag import latents
from slem.graph.verdict import analyse_adjustment
from slem.questions.display import readable_step
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.document import Document

_LONGEST_UNIT = 8  # letters; a longer one is given when the arrow is pointed at
_PATH_WORDS = {
    "causal": "on a causal path",
    "biasing": "on an open biasing path",
    "blocked": "on a causal path that the adjustment blocks",
    "closed": "on a biasing path that the adjustment closes",
}


def effect_looks(
    document: Document, arrows: pd.DataFrame | None, variables: Mapping[str, Variable]
) -> dict[Arrow, ArrowLook]:
    """`arrows` is as in `Analysis.arrows`. It may predate the last edit."""
    dag = document.marked_dag()
    known = {}
    if arrows is not None:
        current = arrows[arrows["source"].isin(variables) & arrows["target"].isin(variables)]
        # Of an arrow's several comparisons, those that the question is about stand for it.
        chosen = current.groupby(["source", "target"])["asked"].transform("any")
        known = arrow_looks(current[current["asked"] == chosen], partial(_write, variables))
    looks = {arrow: known.get(arrow, ArrowLook()) for arrow in dag.edges}
    hidden = latents(dag)
    for arrow, look in looks.items():
        if hidden.intersection(arrow):  # its dashed box already says why there is no number
            looks[arrow] = ArrowLook(detail="unmeasured, so it has no number", identified=False)
        elif {"numbered", "total"} & set(look.parts) and _in_points(document, variables, arrow):
            looks[arrow] = look.playing("points")
        if looks[arrow].identified and variables.keys() >= set(arrow):
            looks[arrow] = replace(looks[arrow], room=_room(*(variables[name] for name in arrow)))
    if len(route := causal_route(dag)) == 1 and "numbered" in looks[route[0]].parts:
        # It will carry the answer, and until then no other estimate may stand in for that.
        looks[route[0]] = replace(looks[route[0]], label="", detail="", parts=())
    return with_route(dag, looks)


def path_looks(adjustment: Adjustment) -> dict[Arrow, ArrowLook]:
    verdict = analyse_adjustment(*adjustment)
    unadjusted = analyse_adjustment(*adjustment.posed, ())
    members = {
        "causal": verdict.causal_arrows - verdict.blocked_causal_arrows,
        "biasing": verdict.biasing_arrows,
        "blocked": verdict.blocked_causal_arrows - verdict.biasing_arrows,
        "closed": unadjusted.biasing_arrows - verdict.biasing_arrows - verdict.causal_arrows,
    }
    looks = {}
    for arrow in adjustment.dag.edges:
        parts = tuple(part for part in members if arrow in members[part])
        detail = " and ".join(_PATH_WORDS[part] for part in parts)
        width = 3 if {"causal", "biasing"} & set(parts) else 1.4
        looks[arrow] = ArrowLook(detail=detail, width=width, parts=parts or ("aside",))
    return looks


def _in_points(document: Document, variables: Mapping[str, Variable], arrow: Arrow) -> bool:
    as_ratio = document.scale != "difference" and arrow == (document.treatment, document.outcome)
    return variables[arrow[1]].discrete and not as_ratio


def _room(cause: Variable, effect: Variable) -> str:
    """Made of the variables alone, so that no arrow moves when the question or a number changes."""
    unit, step = "pp" if effect.discrete else effect.unit, readable_step(cause)
    words = ["+0.000", unit * (len(unit) <= _LONGEST_UNIT), f"per {step:,g}" * (step != 1)]
    return " ".join(filter(None, words))


def _write(variables: Mapping[str, Variable], row: dict) -> tuple[str, str]:
    display, cause = row["display"], variables[row["source"]]
    amount = replace(display, per="").amount(row["estimate"], signed=True)
    number = short_number(display.scaled(row["estimate"]))
    if row["total"]:  # digit for digit the headline's
        number = with_true_minus(display.number(row["estimate"], signed=True))
    if row.get("preview"):
        number, amount = f"≈{number}", f"about {amount} in a preview"
    parts = [display.ratio, number]
    if len(display.short_unit) <= _LONGEST_UNIT * (2 if row["total"] else 1):
        parts.append(display.short_unit)
    if readable_step(cause) != 1:
        parts.append(display.per.removesuffix(cause.unit).strip())
    return " ".join(filter(None, parts)), f"{amount} ({row['contrast']})"
