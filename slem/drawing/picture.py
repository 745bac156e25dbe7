"""Where each variable and arrow of a DAG goes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import networkx as nx

from slem.drawing.boxes import LABEL_SIZE, Arrow, Box, name_box, text_width
from slem.drawing.layout import drawn_positions
from slem.drawing.routing import Route, route_arrows

_NUMBER_WIDTH = 40  # kept for every label, so that most new numbers move nothing
_MOST_ROUTED_AFRESH = 40  # arrows; up to here, routing them all again is too quick to notice


@dataclass(frozen=True)
class Picture:
    """Where everything goes: a box per variable and a route per arrow."""

    boxes: Mapping[str, Box]
    routes: Mapping[Arrow, Route]


def arrange(
    dag: nx.DiGraph, labels: Mapping[Arrow, str] | None = None, previous: Picture | None = None
) -> Picture:
    """Place the variables (at their `pos` if they have one) and route the arrows round them.

    With `labels`, even an empty one, every arrow gets a clear spot for a label if there is room.
    In a large graph, the arrows that an edit left alone keep their routes from `previous`.
    """
    boxes = tuple((name, name_box(name, at)) for name, at in sorted(drawn_positions(dag).items()))
    widths = tuple(
        (arrow, 0 if labels is None else _label_width(labels.get(arrow, "")))
        for arrow in sorted(dag.edges)
    )
    asked = (
        a for a, _ in widths if dag.nodes[a[0]].get("exposure") and dag.nodes[a[1]].get("outcome")
    )
    first = next(asked, None)
    if previous is not None and len(widths) > _MOST_ROUTED_AFRESH:
        return Picture(dict(boxes), route_arrows(dict(boxes), dict(widths), first, previous.routes))
    return Picture(dict(boxes), dict(_routes(boxes, widths, first)))


@lru_cache(maxsize=16)
def _routes(
    boxes: tuple[tuple[str, Box], ...], widths: tuple[tuple[Arrow, float], ...], first: Arrow | None
) -> dict[Arrow, Route]:
    return route_arrows(dict(boxes), dict(widths), first)


def _label_width(text: str) -> float:
    return max(_NUMBER_WIDTH, 8 * math.ceil(text_width(text, LABEL_SIZE) / 8))
