"""Where, and at what slant, each arrow meets its two boxes."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import cycle
from statistics import median

import numpy as np
from scipy.optimize import isotonic_regression

from slem.drawing.boxes import Arrow, Box, Point
from slem.drawing.shapes import LEVEL_END, LEVEL_ENDS, LEVEL_START, STRAIGHT, Shape


def side_by_side(one: Box, other: Box) -> bool:
    """Whether an arrow between the two should join their sides, and not a top or a bottom."""
    return abs(one.y - other.y) < 0.5 * (abs(one.x - other.x) - (one.width + other.width) / 2)


def _leaps(boxes: Mapping[str, Box], arrow: Arrow) -> bool:
    """Whether an arrow joins two variables of one closely packed column, with no room between."""
    top, bottom = sorted((boxes[name] for name in arrow), key=lambda box: box.y)
    if abs(top.x - bottom.x) > 20:
        return False
    passed = sum(top.y < box.y < bottom.y and abs(box.x - top.x) < 20 for box in boxes.values())
    return bottom.y - top.y < 60 * (passed + 1)


def fan_shapes(boxes: Mapping[str, Box], arrows: list[Arrow]) -> dict[Arrow, Shape]:
    """Arrows between a column of variables and one hub meet the column level."""
    shapes = {arrow: LEVEL_ENDS if _leaps(boxes, arrow) else STRAIGHT for arrow in arrows}
    for spoke, shape in enumerate((LEVEL_START, LEVEL_END)):  # the column holds causes, or effects
        fans = defaultdict(list)
        for arrow in arrows:
            hub, end = boxes[arrow[1 - spoke]], boxes[arrow[spoke]]
            if abs(hub.x - end.x) > (hub.width + end.width) / 2 + 50:
                fans[arrow[1 - spoke], end.x > hub.x].append(arrow)
        for fan in fans.values():
            column = median(boxes[arrow[spoke]].x for arrow in fan)
            lined_up = [arrow for arrow in fan if abs(boxes[arrow[spoke]].x - column) < 30]
            if len(lined_up) >= 4:
                shapes.update(dict.fromkeys(lined_up, shape))
    return shapes


def aim_points(boxes: Mapping[str, Box], arrows: list[Arrow]) -> dict[Arrow, tuple[Point, Point]]:
    """The points inside its two boxes that each arrow aims at, spread so heads do not pile up."""
    faces = defaultdict(list)
    sides = cycle((1.0, -1.0))
    for arrow in arrows:
        side = next(sides) if _leaps(boxes, arrow) else None
        for name, other in (arrow, arrow[::-1]):
            here, there = boxes[name], boxes[other]
            dx, dy = there.x - here.x, there.y - here.y
            if side is not None:
                faces[name, "side", side].append((math.copysign(9, dy), arrow))
            elif side_by_side(here, there):
                faces[name, "side", math.copysign(1, dx)].append((2 * dy / abs(dx), arrow))
            else:
                faces[name, "top", math.copysign(1, dy)].append((dx / max(abs(dy), 1), arrow))
    ports: dict[tuple[Arrow, str], Point] = {}
    for (name, face, sign), slopes in faces.items():
        box = boxes[name]
        reach = box.width / 2 - 10 if face == "top" else box.height / 2 - 6
        slopes.sort()
        wanted = np.clip(
            [slope * (40 if face == "top" else 20) for slope, _ in slopes], -reach, reach
        )
        spread = _spread(wanted, reach, 16 if face == "top" else 11)
        for offset, (_, arrow) in zip(spread, slopes, strict=True):
            ports[arrow, name] = (
                (box.x + offset, box.y + sign * 4)
                if face == "top"
                else (box.x + sign * (box.width / 2 - 10), box.y + offset)
            )
    return {arrow: (ports[arrow, arrow[0]], ports[arrow, arrow[1]]) for arrow in arrows}


def _spread(wanted: np.ndarray, reach: float, gap: float) -> list[float]:
    """Sorted offsets near `wanted`, within ±reach and `gap` apart as far as that allows."""
    steps = np.arange(len(wanted)) * min(gap, 2 * reach / max(len(wanted) - 1, 1))
    starts = isotonic_regression(wanted - steps).x
    return (starts.clip(-reach, reach - steps[-1]) + steps).tolist()
