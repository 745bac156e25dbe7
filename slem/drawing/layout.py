"""Where the variables of a DAG go on the page. Positions are pixels; y grows downward."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from functools import cache
from itertools import chain, combinations, count, pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

from slem.drawing.boxes import Box, Point, extent, name_box

FRAME = (390, 440)  # the room for the graph in an explorer on a laptop
_FAN = 4  # this many common causes of the same variables are drawn between them
_SWEEPS = 8
_READABLE_ZOOM = 0.8


class _Spacing(NamedTuple):
    """The gaps in a layout whose layers follow each other along x (`flow` 0) or y (1)."""

    flow: int
    variables: float  # between two variables of a layer
    lane: float  # beside an arrow that passes through a layer
    layers: float
    per_arrow: float = 0  # added between two layers


class _Layering(NamedTuple):
    """`links[k]` has two rows: where each arrow leaves layer k, and where it enters the next."""

    layers: list[list[Hashable]]
    links: list[np.ndarray]

    def pull(self, at: int, step: int, places: list[np.ndarray]) -> np.ndarray:
        """For each member of a layer, the sum and the number of its neighbours' `places` in the
        layer one `step` on or back.
        """
        size = len(self.layers[at])
        if not 0 <= at + step < len(self.layers):
            return np.zeros((2, size))
        own, other = self.links[min(at, at + step)][::step]
        totals = np.bincount(own, places[at + step][other], size)
        return np.array([totals, np.bincount(own, minlength=size)])


_ROOMY = (_Spacing(0, 36, 20, 44, 1.2), _Spacing(1, 30, 28, 50, 2.5))
_PACKED = (_Spacing(0, 10, 5, 46), _Spacing(1, 14, 5, 40))


def tidy_positions(dag: nx.DiGraph, frame: Point = FRAME) -> dict[str, Point]:
    """Lay a DAG out in layers to fill a `frame` (width, height), ignoring any positions it has.

    Causes come left of their effects, or above them if that can be drawn much larger. The one
    exception is plain confounders, when they are many or confound the marked `exposure` and
    `outcome`: they go between the two, where their arrows need not cross. A graph that would be
    too small to read is packed closer, and its long layers are split. Variables with no arrows go
    in rows underneath.
    """
    boxes = {name: name_box(name) for name in sorted(dag)}
    joined = nx.DiGraph(sorted(dag.edges))
    placed = _layered(_fans_between(joined, dag.nodes), boxes, frame) if joined else {}
    loose = [name for name in boxes if name not in placed]
    loose.sort(key=lambda name: [not dag.nodes[name].get(mark) for mark in ("exposure", "outcome")])
    placed |= rows_below(placed, loose, frame)
    return {name: (float(round(placed[name][0])), float(round(placed[name][1]))) for name in boxes}


def drawn_positions(dag: nx.DiGraph) -> dict[str, Point]:
    """The DAG's own `pos` attributes as pixels, with a free place for variables that have none.

    Positions in small units, as DAGitty and networkx write them, are scaled up. If most of the
    graph has no positions, all of it is laid out afresh.
    """
    given = {
        name: (float(pos[0]), float(pos[1]))
        for name, pos in dag.nodes(data="pos")
        if pos is not None and np.isfinite([float(pos[0]), float(pos[1])]).all()
    }
    holders = {at: name for name, at in given.items()}  # of two on one spot, the last keeps it
    given = {name: at for at, name in holders.items()}
    if not given or sum(name not in given and dag.degree(name) > 0 for name in dag) > len(given):
        return tidy_positions(dag)
    placed = _as_pixels(given)
    for name in sorted(set(dag) - set(placed)):
        placed[name] = free_position(placed, name)
    return placed


def free_position(
    placed: Mapping[str, Point], name: str, near: Point | None = None, snug: bool = False
) -> Point:
    """The closest place to `near` (default: the middle) with room for `name` and its arrows.

    With `snug`, it only has to be clear of the other variables.
    """
    boxes = [name_box(other, at) for other, at in placed.items()]
    if near is None:
        near = (fmean(b.x for b in boxes), fmean(b.y for b in boxes)) if boxes else (0, 0)
    size, (stride, gap) = name_box(name), (8, 8) if snug else (32, 44)
    for ring in count():
        steps = max(1, 8 * ring)
        for angle in np.arange(steps) * 2 * math.pi / steps:
            x = round(near[0] + stride * ring * math.cos(angle))
            y = round(near[1] + stride * ring * math.sin(angle))
            room = Box(x, y, size.width + (0 if snug else 40), size.height)
            if not any(room.overlaps(box, gap) for box in boxes):
                return float(x), float(y)
    raise AssertionError("count() never ends")


def _as_pixels(given: dict[str, Point]) -> dict[str, Point]:
    span = np.ptp(list(given.values()), axis=0)
    if not 0 < span.max() < 34:  # any two boxes that close would lie on each other
        return given
    stretch = np.array([320, 320]) / np.maximum(span, span.max() / 2)
    for _ in range(8):
        scaled = {name: (x * stretch[0], y * stretch[1]) for name, (x, y) in given.items()}
        boxes = [name_box(name, at) for name, at in scaled.items()]
        if not any(a.overlaps(b, gap=24) for a, b in combinations(boxes, 2)):
            break
        stretch *= 1.2
    return {name: (float(round(x)), float(round(y))) for name, (x, y) in scaled.items()}


def _fans_between(dag: nx.DiGraph, marks: Mapping[str, dict]) -> nx.DiGraph:
    """Turn one arrow of each plain confounder round, so that layering puts it in the middle."""
    rank = {name: i for i, name in enumerate(nx.lexicographical_topological_sort(dag))}
    fans = defaultdict(list)
    for name in dag:
        if dag.in_degree(name) == 0 and dag.out_degree(name) > 1:
            children = sorted(dag[name], key=rank.__getitem__)
            fans[children[0], children[-1]].append(name)
    turned = dag.copy()
    for (first, last), causes in fans.items():
        if len(causes) >= _FAN or (marks[first].get("exposure") and marks[last].get("outcome")):
            turned.remove_edges_from((cause, first) for cause in causes)
            turned.add_edges_from((first, cause) for cause in causes)
    return turned


def _layered(dag: nx.DiGraph, boxes: dict[str, Box], frame: Point) -> dict[str, Point]:
    def zoom(placed: dict[str, Point]) -> float:
        return _zoom(placed, boxes, frame)

    @cache
    def layering(longest_layer: int) -> _Layering:
        return _untangled(_layers(dag, longest_layer))

    def lay_out(spacing: _Spacing, longest_layer: int) -> dict[str, Point]:
        return _coordinates(layering(longest_layer), dict(dag.degree), boxes, spacing)

    across, down = (lay_out(spacing, len(dag)) for spacing in _ROOMY)
    best = down if zoom(down) > 1.15 * zoom(across) else across
    if zoom(best) < _READABLE_ZOOM:
        options = ((s, n) for s in _PACKED for n in _layer_lengths(boxes, s, frame))
        packed = max((lay_out(*option) for option in options), key=zoom)
        best = packed if zoom(packed) > 1.15 * zoom(best) else best
    return _stretched(best, boxes, frame)


def _layer_lengths(boxes: dict[str, Box], spacing: _Spacing, frame: Point) -> range:
    """Around the length at which a full grid of the boxes would have the frame's shape."""
    size = fmean(b.width for b in boxes.values()), fmean(b.height for b in boxes.values())
    layers = frame[spacing.flow] / (size[spacing.flow] + spacing.layers)
    length = frame[1 - spacing.flow] / (size[1 - spacing.flow] + spacing.variables)
    even = round(math.sqrt(len(boxes) * length / layers))
    return range(max(even - 1, 2), even + 3)


def _depths(dag: nx.DiGraph, longest_layer: int) -> dict[str, int]:
    depth: dict[str, int] = {}
    filled: Counter[int] = Counter()
    height = {
        name: i
        for i, names in enumerate(nx.topological_generations(dag.reverse()))
        for name in names
    }
    for name in sorted(dag, key=lambda name: (-height[name], name)):  # long chains choose first
        earliest = max((depth[parent] + 1 for parent in dag.pred[name]), default=0)
        depth[name] = next(at for at in count(earliest) if filled[at] < longest_layer)
        filled[depth[name]] += 1
    for name in reversed(depth):
        if dag.out_degree(name) > dag.in_degree(name):  # moving on shortens more arrows
            filled[depth[name]] -= 1
            latest = min(depth[child] for child in dag[name]) - 1
            depth[name] = next(at for at in count(latest, -1) if filled[at] < longest_layer)
            filled[depth[name]] += 1
    used = sorted(set(depth.values()))
    return {name: used.index(at) for name, at in depth.items()}


def _layers(dag: nx.DiGraph, longest_layer: int) -> _Layering:
    """The variables in layers, with a stand-in wherever an arrow passes through one."""
    depth = _depths(dag, longest_layer)
    layers: list[list[Hashable]] = [[] for _ in range(max(depth.values()) + 1)]
    for name in sorted(dag):
        layers[depth[name]].append(name)
    steps: list[list[tuple[Hashable, Hashable]]] = [[] for _ in layers[1:]]
    for cause, effect in sorted(dag.edges):
        stand_ins = [(cause, effect, i) for i in range(depth[cause] + 1, depth[effect])]
        for stand_in in stand_ins:
            layer = layers[stand_in[2]]
            layer.insert(len(layer) // 2, stand_in)
        for at, step in enumerate(pairwise([cause, *stand_ins, effect]), depth[cause]):
            steps[at].append(step)
    place = {v: i for layer in layers for i, v in enumerate(layer)}
    links = [
        np.array([(place[v], place[w]) for v, w in each], int).reshape(-1, 2) for each in steps
    ]
    return _Layering(layers, [each.T for each in links])


def _untangled(layering: _Layering) -> _Layering:
    """Order each layer by the mean place of its neighbours, and keep the best sweep."""
    places = [np.arange(len(layer)) - len(layer) / 2 for layer in layering.layers]
    sweeps = []
    for sweep in range(_SWEEPS):
        step = 1 if sweep % 2 else -1
        for at in range(len(places))[::-step]:
            totals, counts = layering.pull(at, step, places)
            wanted = np.where(counts, totals / np.maximum(counts, 1), places[at])
            places[at] = np.lexsort([places[at], wanted]).argsort() - len(wanted) / 2
        ranks = [(each + len(each) / 2).astype(np.int16) for each in places]
        links = [
            np.array([before[starts], after[ends]])
            for (starts, ends), (before, after) in zip(layering.links, pairwise(ranks), strict=True)
        ]
        crossings = sum(np.count_nonzero((a[:, None] < a) & (b[:, None] > b)) for a, b in links)
        sweeps.append((crossings, ranks, links))
    _, ranks, links = min(sweeps, key=lambda sweep: sweep[0])
    ranked = zip(layering.layers, ranks, strict=True)
    return _Layering([[layer[at] for at in rank.argsort()] for layer, rank in ranked], links)


def _coordinates(
    layering: _Layering, degrees: Mapping[Hashable, int], boxes: dict[str, Box], spacing: _Spacing
) -> dict[str, Point]:
    flow, (layers, links) = spacing.flow, layering

    def size(v: Hashable, axis: int) -> float:
        return (boxes[v].width, boxes[v].height)[axis] if isinstance(v, str) else 0

    def apart(v: Hashable, w: Hashable, layer: list[Hashable]) -> float:
        gap = spacing.lane
        if isinstance(v, str) and isinstance(w, str):
            in_a_fan = not flow and len(layer) > 5 and max(degrees[v], degrees[w]) <= 2
            gap = 8 if in_a_fan else spacing.variables
        return (size(v, 1 - flow) + size(w, 1 - flow)) / 2 + gap

    packed = [np.cumsum([0, *(apart(v, w, layer) for v, w in pairwise(layer))]) for layer in layers]
    reach = max(offsets[-1] for offsets in packed) / 2
    sides = [offsets - offsets[-1] / 2 for offsets in packed]
    for _ in range(_SWEEPS):
        for at, offsets in enumerate(packed):
            totals, counts = layering.pull(at, -1, sides) + layering.pull(at, 1, sides)
            # The nearest positions that keep the layer's order and spacing, and widen nothing.
            starts = isotonic_regression(totals / counts - offsets).x
            sides[at] = starts.clip(-reach, reach - offsets[-1]) + offsets
    side = dict(zip(chain(*layers), np.concatenate(sides).tolist(), strict=True))
    if len(layers) > 2:
        _keep_off_long_arrows(side, layers)
    placed, start = {}, 0.0
    for layer, arrows in zip(layers, [*(each.shape[1] for each in links), 0], strict=True):
        thickness = max(size(v, flow) for v in layer)
        along = start + thickness / 2
        for v in layer:
            if isinstance(v, str):
                placed[v] = (side[v], along) if flow else (along, side[v])
        start += thickness + spacing.layers + min(spacing.per_arrow * arrows, 110)
    return placed


def _keep_off_long_arrows(side: dict[Hashable, float], layers: list[list[Hashable]]) -> None:
    """Let a lone arrow that skips one layer run straight, as in the confounding triangle."""
    for before, layer, after in zip(layers, layers[1:], layers[2:], strict=False):
        lanes = [v for v in layer if isinstance(v, tuple)]
        if len(before) == len(after) == len(lanes) == 1:
            if len(layer) == 2:  # open the triangle out, with its apex on top or to the left
                (apex,) = set(layer) - set(lanes)
                side[apex] = side[lanes[0]] - 70
            side[before[0]] = side[after[0]] = side[lanes[0]]


def _size(placed: dict[str, Point], boxes: dict[str, Box]) -> Point:
    left, top, right, bottom = extent(
        Box(*at, boxes[name].width, boxes[name].height) for name, at in placed.items()
    )
    return right - left, bottom - top


def _zoom(placed: dict[str, Point], boxes: dict[str, Box], frame: Point) -> float:
    width, height = _size(placed, boxes)
    return min(1, frame[0] / width, frame[1] / height)


def _stretched(placed: dict[str, Point], boxes: dict[str, Box], frame: Point) -> dict[str, Point]:
    """Spread the variables into the part of the frame that would otherwise stay empty."""
    zoom = _zoom(placed, boxes, frame)
    share = 1 if zoom > _READABLE_ZOOM else 0.88  # in a crowd, arrows bow out round the sides
    spare = share * np.divide(frame, zoom) - _size(placed, boxes)
    spans = np.ptp(list(placed.values()), axis=0).clip(min=1)
    across, down = (1 + spare / spans).clip(1, 2)
    return {name: (x * across, y * down) for name, (x, y) in placed.items()}


def rows_below(
    placed: dict[str, Point], names: list[str], frame: Point = FRAME
) -> dict[str, Point]:
    """Places in a grid for `names`, under the variables that are `placed`."""
    if not names:
        return {}
    boxes = [name_box(name) for name in names]
    gap = 140 if len(names) <= 4 else 48
    across, down = (
        max(fmean(b.width for b in boxes) + gap, max(b.width for b in boxes) + 12),
        max(b.height for b in boxes) + 0.8 * gap,
    )
    left, _, right, bottom = (
        extent(name_box(name, at) for name, at in placed.items()) if placed else (0, 0, 0, 0)
    )
    square = math.ceil(math.sqrt(len(names) * down / across * frame[0] / frame[1]))
    columns = min(len(names), max(square, int((right - left) // across)))
    first = (left + right - (columns - 1) * across) / 2
    return {
        name: (first + i % columns * across, bottom + 64 + i // columns * down)
        for i, name in enumerate(names)
    }
