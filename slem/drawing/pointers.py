"""The pointer from a moderator onto the arrow that it moderates."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.spatial import KDTree

from slem.drawing import shapes
from slem.drawing.boxes import Arrow, Box, Point
from slem.drawing.routing import Route
from slem.graph.stated_moderators import Moderated

_PLACES = np.linspace(0.1, 0.8, 15)  # along the arrow, clear of its head
_CURVES_TRIED = 60
_SHORTEST = 24


def route_pointers(
    statements: Iterable[Moderated], boxes: Mapping[str, Box], routes: Mapping[Arrow, Route]
) -> dict[Moderated, tuple[Point, ...]]:
    """Each meets its arrow squarely and near the middle, and avoids variables and labels."""
    taken = [route.label for route in routes.values() if route.label]
    pointers = {}
    for statement in statements:
        source, target, by = statement
        arrow = shapes.resample(np.array(routes[source, target].points), 1)
        others = [box for name, box in boxes.items() if name != by]
        own = [route.points for ends, route in routes.items() if by in ends]
        ink = np.vstack([shapes.resample(np.array(points), 8) for points in own])
        line = _best_line(boxes[by], arrow, [*others, *taken], ink)
        taken.append(Box(line[-1, 0], line[-1, 1], 16, 16))
        pointers[statement] = tuple(shapes.simplify(line))
    return pointers


def _best_line(start: Box, arrow: np.ndarray, obstacles: list[Box], ink: np.ndarray) -> np.ndarray:
    """`ink` lies on the moderator's own arrows, which a pointer is apt to run along."""
    candidates, nearest = [], KDTree(ink)
    for place in _PLACES:
        at = int(place * (len(arrow) - 1))
        controls, ungainly = shapes.control_points((start.x, start.y), arrow[at], shapes.STRAIGHT)
        curves = shapes.cubic(controls[:_CURVES_TRIED], 40)
        along, arriving = (arrow[at + 1] - arrow[at]) @ [1, 1j], np.diff(curves[:, -2:], axis=1)
        glancing = np.cos(np.angle(arriving[:, 0] @ [1, 1j]) - np.angle(along)) ** 4
        hidden = sum(shapes.inside(curves, box, 2).any(axis=1) for box in obstacles)
        gaps, _ = nearest.query(curves)
        costs = ungainly[:_CURVES_TRIED] + 60 * abs(place - 0.5) + 80 * glancing + 200 * hidden
        costs += 100 * (gaps < 8).mean(axis=1)
        candidates.append((costs.min(), curves[costs.argmin()]))
    line = shapes.resample(min(candidates, key=lambda candidate: candidate[0])[1], 1)
    rim = int(np.flatnonzero(shapes.inside(line, start)).max(initial=0))
    shown = line[max(min(rim, len(line) - _SHORTEST), 0) :]
    return shown[:-2] if len(shown) > 3 else shown  # the head stops just short of the arrow
