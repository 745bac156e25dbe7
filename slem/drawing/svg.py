"""A DAG as SVG text that needs no other file."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape

import networkx as nx
import pandas as pd

from slem.drawing.boxes import (
    FONT,
    LABEL_SIZE,
    LINE_HEIGHT,
    NAME_SIZE,
    Arrow,
    Box,
    Point,
    extent,
    text_width,
)
from slem.drawing.looks import LINES, ArrowLook, arrow_looks, key_for, room_for, with_route
from slem.drawing.picture import arrange
from slem.drawing.routing import Route
from slem.formats.reading import DagLike, as_dag
from slem.graph.dag import latents
from slem.graph.stated_moderators import Moderated

_ACCENT, _WARNING, _GREY, _INK = "#0b66a3", "#b04e08", "#80868b", "#1a1a1a"
_COLOURS = dict.fromkeys(("total", "route", "causal", "blocked", "true"), _ACCENT)
_COLOURS |= dict.fromkeys(("biasing", "untrue"), _WARNING)
_DASHES = {
    "unidentified": "2 3",
    "closed": "2 3",
    "blocked": "2 3",
    "biasing": "9 4",
    "untrue": "9 4",
}
_NARROWEST_KEY = 280
_SAMPLE = 30  # the room for a sample of line in the key


def to_svg(
    dag: DagLike,
    labels: Mapping[Arrow, str] | None = None,
    *,
    effects: pd.DataFrame | None = None,
    title: str = "Causal diagram",
) -> str:
    """Draw a DAG as SVG text that needs no other file.

    `effects`, a `path_effects()` table, sets the arrows' labels, widths and heads, and adds a key.
    `labels` maps (cause, effect) to text of your own. Labels with no clear spot are listed
    underneath.
    """
    graph = as_dag(dag)
    looks = {} if effects is None else with_route(graph, arrow_looks(effects))
    for arrow, text in (labels or {}).items():
        looks[arrow] = replace(looks.get(arrow, ArrowLook()), label=str(text))
    return draw_svg(graph, looks, {}, title)


def draw_svg(
    dag: nx.DiGraph,
    looks: Mapping[Arrow, ArrowLook],
    notes: Mapping[str, str],
    title: str = "Causal diagram",
    about_notes: str = "",
) -> str:
    """The DAG with these looks for its arrows, and these `notes` under its variables' names."""
    texts = {arrow: look.label for arrow, look in looks.items()}
    picture = arrange(dag, texts or None, room=room_for(looks))
    parts = [_arrow(a, route, looks.get(a, ArrowLook())) for a, route in picture.routes.items()]
    parts += [_pointer(statement, line) for statement, line in picture.pointers.items()]
    parts += [
        _variable(name, box, dag.nodes[name], notes.get(name, ""))
        for name, box in picture.boxes.items()
    ]
    filled, unplaced = list(picture.boxes.values()), []
    filled += [Box(x, y, 0, 0) for line in picture.pointers.values() for x, y in line]
    for arrow, route in picture.routes.items():
        filled += [Box(x, y, 0, 0) for x, y in route.points]
        if texts.get(arrow) and route.label:
            filled.append(route.label)
            parts.append(_label(route.label, looks[arrow]))
        elif texts.get(arrow):
            unplaced.append(f"{arrow[0]} → {arrow[1]}: {texts[arrow]}")
    left, top, right, bottom = extent(filled or [Box(0, 0, 0, 0)], margin=10)
    for line in unplaced:
        parts.append(_text(left + 10, bottom + 6, line, LABEL_SIZE, "start"))
        right, bottom = max(right, left + 20 + text_width(line, LABEL_SIZE)), bottom + LINE_HEIGHT
    if key := key_for(looks.values()):
        right = max(right, left + _NARROWEST_KEY)
        key |= {"latent": "dashed box: unmeasured"} if latents(dag) else {}
        key |= {"notes": about_notes} if about_notes else {}
        entries, bottom = _key(key, left + 10, right - 10, bottom + 8)
        parts += entries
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


def _escaped(text: str) -> str:
    return escape("".join(c if c.isprintable() else " " for c in text))  # XML has no controls


def _text(
    x: float, y: float, text: str, size: int, anchor: str = "middle", bold: bool = False
) -> str:
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size}" text-anchor="{anchor}"'
        f' font-weight="{700 if bold else 400}" fill="{_INK}">{_escaped(text)}</text>'
    )


def _rectangle(box: Box, look: str) -> str:
    left, top, _, _ = box.bounds()
    return f'<rect x="{left:.1f}" y="{top:.1f}" width="{box.width}" height="{box.height}" {look}/>'


def _label(box: Box, look: ArrowLook) -> str:
    snug = Box(box.x, box.y, round(text_width(look.label, LABEL_SIZE)) + 2, box.height)
    text = _text(box.x, box.y, look.label, LABEL_SIZE, bold="total" in look.parts)
    return _rectangle(snug, 'fill="#fff"') + text


def _variable(name: str, box: Box, attributes: Mapping[str, object], note: str) -> str:
    asked = attributes.get("exposure") or attributes.get("outcome")
    hidden = attributes.get("latent")
    look = f'rx="8" stroke="{_ACCENT if asked else _GREY}" stroke-width="{2 if asked else 1}" '
    fill = "#c8ccd2" if attributes.get("selected") else "#fff" if hidden else "#f5f6f7"
    look += f'fill="{fill}"' + (' stroke-dasharray="5 4"' if hidden else "")
    first = box.y - LINE_HEIGHT * (len(box.lines) - 1) / 2 - (6 if note else 0)
    lines = [_text(box.x, first + i * LINE_HEIGHT, s, NAME_SIZE) for i, s in enumerate(box.lines)]
    if note:
        lines.append(_text(box.x, box.y + box.height / 2 - 10, note, LABEL_SIZE))
    return f"<g><title>{_escaped(name)}</title>{_rectangle(box, look)}{''.join(lines)}</g>"


def _arrow(arrow: Arrow, route: Route, look: ArrowLook) -> str:
    title = _escaped(f"{arrow[0]} → {arrow[1]} {look.detail}".strip())
    return f"<g><title>{title}</title>{_line(route.points, look)}</g>"


def _pointer(statement: Moderated, line: Iterable[Point]) -> str:
    title = _escaped(f"{statement.by} moderates {statement.source} → {statement.target}")
    return f"<g><title>{title}</title>{_line(line, ArrowLook(width=1))}</g>"


def _line(through: Iterable[Point], look: ArrowLook) -> str:
    points = [complex(*point) for point in through]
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
    colour = next((_COLOURS[name] for name in look.classes if name in _COLOURS), _GREY)
    dashes = next((f' stroke-dasharray="{_DASHES[n]}"' for n in look.classes if n in _DASHES), "")
    fill = "#fff" if look.sign == "negative" else colour
    return (
        f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="{look.width}"'
        f'{dashes}/><polygon points="{head}" fill="{fill}" stroke="{colour}"/>'
    )


def _key(key: Mapping[str, str], left: float, right: float, y: float) -> tuple[list[str], float]:
    """The entries in rows from `y` down, and where they end."""
    parts, x = [], left
    for name, words in key.items():
        indent = _SAMPLE if name in LINES else 0
        width = indent + text_width(words, LABEL_SIZE)
        if x + width > right:
            x, y = left, y + LINE_HEIGHT + 2
        if indent:
            parts.append(_line([(x, y), (x + indent - 5, y)], ArrowLook(sign=name)))
        parts.append(_text(x + indent, y, words, LABEL_SIZE, "start"))
        x += width + 12
    return parts, y + LINE_HEIGHT
