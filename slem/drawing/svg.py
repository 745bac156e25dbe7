"""A DAG as SVG text that needs no other file."""

import math
from collections.abc import Mapping
from html import escape

import pandas as pd

from slem.drawing.boxes import FONT, LABEL_SIZE, LINE_HEIGHT, NAME_SIZE, Box, text_width
from slem.drawing.looks import ArrowLook, arrow_looks
from slem.drawing.picture import arrange
from slem.drawing.routing import Arrow, Route
from slem.formats.reading import DagLike, as_dag

_COLOURS = {"positive": "#0072b2", "negative": "#d55e00", "neutral": "#666666"}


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
    hidden = attributes.get("latent")
    look = f'rx="8" stroke="#444" stroke-width="{2.2 if asked else 1.1}" '
    fill = "#c8ccd2" if attributes.get("selected") else "#fff" if hidden else "#f3f4f6"
    look += f'fill="{fill}"' + (' stroke-dasharray="5 4"' if hidden else "")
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
