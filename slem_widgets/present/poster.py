"""The graph and some plots as one picture that needs no stylesheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import wrap

from markupsafe import Markup
from resvg_py import svg_to_bytes

from slem.drawing.boxes import FONT, text_width
from slem.progress import checkpoint
from slem_widgets.present.charts import svg
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.markup import fragment, render

_WIDTH, _GAP = 940, 16
_BESIDE = _WIDTH - svg.WIDTH - _GAP  # the room to the left of a plot
_LEAST_ZOOM = 0.7  # a graph that would have to shrink more goes above the plots
_CSS_VARIABLE = re.compile(r"var\(--[\w-]+, (#\w+)\)")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True)
class _Block:
    markup: Markup
    width: float
    height: float


def poster(
    graph: str, charts: Sequence[Chart], heading: str = "", notes: Sequence[str] = ()
) -> str:
    """The graph is on the left, or on top if it is wide. Plots fill the shorter column."""
    placed, top = [], 0.0
    if heading:
        words = _stack([_text(heading, _WIDTH, 17, "bold"), *(_text(n, _WIDTH, 12) for n in notes)])
        placed.append((0.0, top, words))
        top += words.height + _GAP
    bottoms = {0.0: top, float(_BESIDE + _GAP): top}  # by the left edge of each column
    if graph:
        beside = charts and _size(graph)[0] * _LEAST_ZOOM <= _BESIDE
        drawn = _fitted(graph, _BESIDE if beside else _WIDTH)
        placed.append((0.0, top, drawn))
        bottoms |= dict.fromkeys([0.0] if beside else bottoms, top + drawn.height + _GAP)
    for plot in map(_plot, charts):
        left = min(bottoms, key=bottoms.__getitem__)
        placed.append((left, bottoms[left], plot))
        bottoms[left] += plot.height + _GAP
    whole = _group(placed)
    text = render("still.poster", whole.markup, round(whole.width), round(whole.height), FONT)
    return _NOT_XML.sub(" ", _CSS_VARIABLE.sub(r"\1", text))


def as_png(picture: str) -> bytes:
    checkpoint()  # a drag has to wait for what follows, so this waits for a drag
    return svg_to_bytes(svg_string=picture, zoom=1.5)


def _plot(chart: Chart) -> _Block:
    entries, left = [], 0.0
    for swatch, label in svg.key(chart):
        width = 32 + text_width(label, 12)
        entries.append((left, 0.0, _Block(fragment("still.entry", swatch, label), width, 18)))
        left += width
    title, note = _text(chart.title, svg.WIDTH, 13, "bold"), _text(chart.note, svg.WIDTH, 11)
    return _stack([title, _fitted(svg.chart_svg(chart), svg.WIDTH), _group(entries), note])


def _text(text: str, width: float, size: int, weight: str = "normal") -> _Block:
    letter = 1.12 * text_width(text, size) / len(text) if text else 1
    lines = wrap(text, int(width / letter))
    return _Block(fragment("still.text", lines, size, weight), width, 1.35 * size * len(lines))


def _size(picture: str) -> tuple[float, float]:
    *_, width, height = picture.partition('viewBox="')[2].partition('"')[0].split()
    return float(width), float(height)


def _fitted(picture: str, room: float) -> _Block:
    width, height = _size(picture)
    zoom = min(1.0, room / width)
    markup = fragment("still.fitted", Markup(picture), width, height, round(zoom, 3))
    return _Block(markup, zoom * width, zoom * height)


def _stack(blocks: Sequence[_Block]) -> _Block:
    tops = (sum(above.height for above in blocks[:at]) for at in range(len(blocks)))
    return _group([(0.0, top, block) for top, block in zip(tops, blocks, strict=True)])


def _group(placed: Sequence[tuple[float, float, _Block]]) -> _Block:
    width = max((left + block.width for left, _, block in placed), default=0)
    height = max((top + block.height for _, top, block in placed), default=0)
    return _Block(fragment("still.group", placed), width, height)
