"""Where each variable and arrow of a DAG goes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

import networkx as nx

from slem.drawing.boxes import LABEL_SIZE, Arrow, Box, Point, name_box, text_width
from slem.drawing.layout import drawn_positions
from slem.drawing.pointers import route_pointers
from slem.drawing.routing import Route, route_arrows
from slem.graph.stated_moderators import Moderated, stated_moderators

_NUMBER_WIDTH = 40  # kept for every label, so that most new numbers move nothing
_MOST_RETRIED, _ATTEMPTS = 24, 3  # arrows, and how often they may all be routed again
_MOST_ROUTED_AFRESH = 40  # arrows; up to here, routing them all again is too quick to notice


@dataclass(frozen=True)
class Picture:
    """Where everything goes: a box per variable, a route per arrow, a line per moderator."""

    boxes: Mapping[str, Box]
    routes: Mapping[Arrow, Route]
    pointers: Mapping[Moderated, tuple[Point, ...]] = field(default_factory=dict)
    made_from: tuple[object, ...] = ()


def arrange(
    dag: nx.DiGraph,
    labels: Mapping[Arrow, str] | None = None,
    previous: Picture | None = None,
    *,
    room: Mapping[Arrow, str] | None = None,
) -> Picture:
    """Place the variables (at their `pos` if they have one) and route the arrows round them.

    With `labels`, even an empty one, every arrow gets a clear spot for a label if there is room.
    With `room`, arrows are routed for those texts, and hold still as labels and question change.
    In a large graph, the arrows that an edit left alone keep their routes from `previous`.
    """
    boxes = {name: name_box(name, at) for name, at in sorted(drawn_positions(dag).items())}
    needed = {
        a: 0 if labels is None else _label_width(labels.get(a, "")) for a in sorted(dag.edges)
    }
    planned = needed | {a: _label_width(room[a]) for a in needed if room and a in room}
    asked = (
        a for a in needed if dag.nodes[a[0]].get("exposure") and dag.nodes[a[1]].get("outcome")
    )
    first = next(asked, None)
    made_from = boxes, needed, planned, first, bool(room), stated_moderators(dag)
    if previous is not None and previous.made_from == made_from:
        return previous
    if previous is not None and len(needed) > _MOST_ROUTED_AFRESH:
        earlier = previous.routes
    else:
        earlier = _routes(tuple(boxes.items()), tuple(planned.items()), None if room else first)
    widths = {arrow: max(needed[arrow], planned[arrow]) for arrow in needed}
    routes = route_arrows(boxes, widths, first, earlier)
    return Picture(boxes, routes, route_pointers(stated_moderators(dag), boxes, routes), made_from)


@lru_cache(maxsize=16)
def _routes(
    boxes: tuple[tuple[str, Box], ...], widths: tuple[tuple[Arrow, float], ...], first: Arrow | None
) -> dict[Arrow, Route]:
    """Arrows that find no spot for their label try going first, and the best attempt is kept."""
    route = partial(route_arrows, dict(boxes), dict(widths))
    plain = route(first)
    if first or len(widths) > _MOST_RETRIED:
        return plain
    crowded = [arrow for arrow, width in widths if width and not plain[arrow].label]
    attempts = [plain, *map(route, crowded[:_ATTEMPTS])]
    return max(attempts, key=lambda routes: sum(bool(r.label) for r in routes.values()))


def _label_width(text: str) -> float:
    return max(_NUMBER_WIDTH, 8 * math.ceil(text_width(text, LABEL_SIZE) / 8))
