"""A DAG as a picture: its geometry, the look of its effects, and a standalone SVG."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape

import networkx as nx
import pandas as pd

from slem.graph.boxes import FONT, LABEL_SIZE, LINE_HEIGHT, NAME_SIZE, Box, name_box, text_width
from slem.graph.dag import DagLike, as_dag
from slem.graph.layout import drawn_positions
from slem.graph.routing import Arrow, Route, route_arrows
from slem.wording import format_number

_NUMBER_WIDTH = 40  # kept for every label, so that most new numbers move nothing
_MOST_ROUTED_AFRESH = 40  # arrows; up to here, routing them all again is too quick to notice
_COLOURS = {"positive": "#0072b2", "negative": "#d55e00", "neutral": "#666666"}


@dataclass(frozen=True)
class Picture:
    """Where everything goes: a box per variable and a route per arrow."""

    boxes: Mapping[str, Box]
    routes: Mapping[Arrow, Route]


@dataclass(frozen=True)
class ArrowLook:
    """How an arrow shows its effect. `sign` is 'positive', 'negative' or 'neutral'."""

    label: str = ""
    detail: str = ""
    sign: str = "neutral"
    width: float = 1.4
    identified: bool = True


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


def arrow_looks(effects: pd.DataFrame) -> dict[Arrow, ArrowLook]:
    """Label, colour and width for each arrow in a `path_effects()` table.

    An arrow with several contrasts shows its strongest, followed by an ellipsis.
    """
    by_arrow: dict[Arrow, list[dict]] = {}
    for row in effects.to_dict("records"):
        by_arrow.setdefault((row["source"], row["target"]), []).append(row)
    return {arrow: _look(rows) for arrow, rows in by_arrow.items()}


def to_svg(
    dag: DagLike,
    labels: Mapping[Arrow, str] | None = None,
    *,
    effects: pd.DataFrame | None = None,
    title: str = "Causal diagram",
) -> str:
    """Draw a DAG as SVG text that needs no other file.

    `effects`, a `path_effects()` table, sets the arrows' labels, widths and colours. `labels`
    maps (cause, effect) to text of your own. Labels with no clear spot are listed underneath.
    """
    graph = as_dag(dag)
    looks = {} if effects is None else arrow_looks(effects)
    texts = {arrow: look.label for arrow, look in looks.items()}
    texts |= {arrow: str(text) for arrow, text in (labels or {}).items()}
    picture = arrange(graph, texts or None)
    parts = [_arrow(a, route, looks.get(a, ArrowLook())) for a, route in picture.routes.items()]
    parts += [_variable(name, box, graph.nodes[name]) for name, box in picture.boxes.items()]
    filled, unplaced = list(picture.boxes.values()), []
    for arrow, route in picture.routes.items():
        filled += [Box(x, y, 0, 0) for x, y in route.points]
        if texts.get(arrow) and route.label:
            filled.append(route.label)
            parts.append(_label(route.label, texts[arrow]))
        elif texts.get(arrow):
            unplaced.append(f"{arrow[0]} → {arrow[1]}: {texts[arrow]}")
    edges = list(zip(*(box.bounds(10) for box in filled or [Box(0, 0, 0, 0)]), strict=True))
    left, top, right, bottom = min(edges[0]), min(edges[1]), max(edges[2]), max(edges[3])
    for line in unplaced:
        parts.append(_text(left + 10, bottom + 6, line, LABEL_SIZE, anchor="start"))
        right, bottom = max(right, left + 20 + text_width(line, LABEL_SIZE)), bottom + LINE_HEIGHT
    width, height = math.ceil(right - left), math.ceil(bottom - top)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}"'
            f' viewBox="{left:.1f} {top:.1f} {width} {height}" font-family="{FONT}">',
            f"<title>{_escaped(title)}</title>",
            f'<rect x="{left:.1f}" y="{top:.1f}" width="{width}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


@lru_cache(maxsize=16)
def _routes(
    boxes: tuple[tuple[str, Box], ...], widths: tuple[tuple[Arrow, float], ...], first: Arrow | None
) -> dict[Arrow, Route]:
    return route_arrows(dict(boxes), dict(widths), first)


def _label_width(text: str) -> float:
    return max(_NUMBER_WIDTH, 8 * math.ceil(text_width(text, LABEL_SIZE) / 8))


def _look(rows: list[dict]) -> ArrowLook:
    known = [row for row in rows if math.isfinite(row["estimate"])]
    if not known:
        note = str(rows[0]["note"])
        refused = note.startswith("not identified")
        return ArrowLook("not identified" if refused else "no estimate", note, identified=False)
    strengths = [abs(r["standardised"]) if math.isfinite(r["standardised"]) else 0 for r in known]
    strongest = known[strengths.index(max(strengths))]
    signs = {row["estimate"] > 0 for row in known if row["estimate"]}
    return ArrowLook(
        label=_short(strongest["estimate"]) + ("…" if len(rows) > 1 else ""),
        detail="; ".join(_in_words(row) for row in known),
        sign="neutral" if len(signs) != 1 else "positive" if True in signs else "negative",
        width=round(1.1 + 3.1 * math.sqrt(min(max(strengths), 1)), 1),
    )


def _in_words(row: dict) -> str:
    contrast = str(row["contrast"]).removeprefix(f"{row['source']} = ")
    return f"{format_number(row['estimate'], signed=True)} ({contrast})"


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


def _escaped(text: str) -> str:
    return escape("".join(c if c.isprintable() else " " for c in text))  # XML has no controls


def _text(x: float, y: float, text: str, size: int, anchor: str = "middle") -> str:
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size}" text-anchor="{anchor}"'
        f' fill="#1a1a1a">{_escaped(text)}</text>'
    )


def _rectangle(box: Box, look: str) -> str:
    left, top, _, _ = box.bounds()
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{box.width}" height="{box.height}" {look}/>'


def _label(box: Box, text: str) -> str:
    snug = Box(box.x, box.y, round(text_width(text, LABEL_SIZE)) + 2, box.height)
    return _rectangle(snug, 'fill="#fff"') + _text(box.x, box.y, text, LABEL_SIZE)


def _variable(name: str, box: Box, attributes: Mapping[str, object]) -> str:
    asked = attributes.get("exposure") or attributes.get("outcome")
    look = f'rx="8" stroke="#444" stroke-width="{2.2 if asked else 1.1}" '
    look += 'fill="#fff" stroke-dasharray="5 4"' if attributes.get("latent") else 'fill="#f3f4f6"'
    first = box.y - LINE_HEIGHT * (len(box.lines) - 1) / 2
    lines = (_text(box.x, first + i * LINE_HEIGHT, s, NAME_SIZE) for i, s in enumerate(box.lines))
    return f"<g><title>{_escaped(name)}</title>{_rectangle(box, look)}{''.join(lines)}</g>"


def _arrow(arrow: Arrow, route: Route, look: ArrowLook) -> str:
    points = [complex(*point) for point in route.points]
    tip, size = points[-1], 6.5 + 1.2 * look.width
    while len(points) > 1 and abs(points[-1] - tip) < size:
        points.pop()
    back = (points[-1] - tip) / (abs(points[-1] - tip) or 1) * size
    line, head = (
        " ".join(f"{p.real:.1f},{p.imag:.1f}" for p in shape)
        for shape in (
            [*points, tip + 0.9 * back],
            [tip, tip + back * (1 + 0.42j), tip + back * (1 - 0.42j)],
        )
    )
    colour, dashes = _COLOURS[look.sign], "" if look.identified else ' stroke-dasharray="2 3"'
    return (
        f"<g><title>{_escaped(f'{arrow[0]} → {arrow[1]} {look.detail}'.strip())}</title>"
        f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="{look.width}"'
        f'{dashes}/><polygon points="{head}" fill="{colour}"/></g>'
    )
