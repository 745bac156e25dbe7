"""Routing arrows round the variables, and finding a clear spot for each arrow's label."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from slem.drawing import shapes
from slem.drawing.boxes import Arrow, Box, Point
from slem.drawing.occupancy import CLEARANCE, Occupancy
from slem.drawing.ports import aim_points, fan_shapes, side_by_side

LABEL_HEIGHT = 14
MOST_ROUTED_ARROWS = 400  # past this, arrows are straight and unlabelled
_HEAD = 10  # the length of an arrowhead, which no label may cover
_SHORTEST = 36  # between close neighbours an arrow bows out, so that it can be seen and clicked
_TRIES = 16  # other curves to try for an arrow whose label has no room
_MOST_PUSHED_ARROWS = 80  # in a larger graph, pushing arrows aside costs more than it gains


@dataclass(frozen=True)
class Route:
    """An arrow's line from rim to rim, and its label's box if there is a clear spot for one."""

    points: tuple[Point, ...]
    label: Box | None
    ends: tuple[Point, Point] | None = None  # the points inside the two boxes that it aims at


def route_arrows(
    boxes: Mapping[str, Box],
    widths: Mapping[Arrow, float],
    first: Arrow | None = None,
    earlier: Mapping[Arrow, Route] | None = None,
) -> dict[Arrow, Route]:
    """Route each arrow in `widths`, which gives the width of its label (0 for none).

    No label touches a variable, another label or another arrow. An arrow crosses a variable only
    when boxes lie so close together that there is no way round. The arrow `first` gets its line
    and its label before the others. Routes in `earlier` are kept wherever they still fit.
    """
    if not widths:
        return {}
    router = _Router(boxes, list(widths), first)
    arrows = sorted(widths, key=lambda a: (a != first, math.dist(*router.ends[a]), a))
    if len(arrows) > MOST_ROUTED_ARROWS:
        lines = {a: router.trim(a, np.array(router.ends[a])) for a in arrows}
        return {a: Route(tuple(shapes.simplify(lines[a])), None) for a in widths}
    router.keep(earlier or {}, widths)
    fresh = [arrow for arrow in arrows if arrow not in router.lines]
    for arrow in fresh:
        router.draw(arrow, router.best_line(arrow))
        if arrow == first and widths[arrow]:
            router.label(arrow, widths[arrow])
    waiting = [a for a in arrows if widths[a] and a not in router.labels]
    crowded = [a for a in waiting if not router.label(a, widths[a]) and a in fresh]
    crowded = [a for a in crowded if not router.bend_for_label(a, widths[a])]
    for arrow in crowded if len(arrows) <= _MOST_PUSHED_ARROWS else ():
        if arrow not in router.labels:
            router.push_aside(arrow, widths)
    return {arrow: router.route(arrow) for arrow in widths}


class _Router:
    def __init__(self, boxes: Mapping[str, Box], arrows: list[Arrow], first: Arrow | None) -> None:
        self.boxes = boxes
        self.shapes = fan_shapes(boxes, arrows)
        self.ends = aim_points(boxes, arrows)
        self.lines: dict[Arrow, np.ndarray] = {}
        self.labels: dict[Arrow, Box] = {}
        self.kept: dict[Arrow, tuple[Point, ...]] = {}
        self.first = first
        self.taken = Occupancy(list(boxes.values()))

    def trim(self, arrow: Arrow, line: np.ndarray) -> np.ndarray:
        return shapes.between(line, self.boxes[arrow[0]], self.boxes[arrow[1]])

    def draw(self, arrow: Arrow, line: np.ndarray) -> None:
        self.kept.pop(arrow, None)
        self.lines[arrow] = line
        self.taken.stroke(line, 1)

    def route(self, arrow: Arrow) -> Route:
        points = self.kept.get(arrow) or tuple(shapes.simplify(self.lines[arrow]))
        return Route(points, self.labels.get(arrow), self.ends[arrow])

    def keep(self, earlier: Mapping[Arrow, Route], widths: Mapping[Arrow, float]) -> None:
        """Take over the lines, and then the labels, that no variable has come to lie on."""
        for arrow, route in earlier.items():
            if arrow in widths and route.ends == self.ends[arrow]:
                line = shapes.resample(np.array(route.points), 1)
                others = (box for name, box in self.boxes.items() if name not in arrow)
                if self._is_clear(line, [self.boxes[name] for name in arrow]) or not any(
                    shapes.inside(line, box, 1.5).any() for box in others
                ):
                    self.draw(arrow, line)
                    self.kept[arrow] = route.points
        labels = {a: box for a in self.kept if (box := earlier[a].label) and box.width == widths[a]}
        for arrow, box in labels.items():
            if not self.taken.solid[self.taken.area(box, 0)].any():
                self._set_label(arrow, box)

    def best_line(self, arrow: Arrow) -> np.ndarray:
        for gentle_only in (True, False):
            for line in self._clear_curves(arrow, gentle_only):
                return line
        line = self._detour(arrow)
        # A label in its way looks for another spot later.
        for owner, label in list(self.labels.items()):
            if shapes.inside(line, label, 1).any():
                self._set_label(owner, None)
        return line

    def label(self, arrow: Arrow, width: float) -> bool:
        """Put the arrow's label on its line, if some stretch of the line has room."""
        self.taken.stroke(self.lines[arrow], -1)
        found = self._claim_spot(arrow, self.lines[arrow], width)
        self.taken.stroke(self.lines[arrow], 1)
        return found

    def bend_for_label(self, arrow: Arrow, width: float) -> bool:
        """Move the arrow to the best other curve that has room for its label, if one has."""
        self.taken.stroke(self.lines[arrow], -1)
        others = islice(self._clear_curves(arrow, False), _TRIES)
        line = next((line for line in others if self._claim_spot(arrow, line, width)), None)
        self.draw(arrow, self.lines[arrow] if line is None else line)
        return line is not None

    def push_aside(self, arrow: Arrow, widths: Mapping[Arrow, float]) -> None:
        """Take a spot that only one other arrow crosses, if that one can go another way."""
        others = [other for other in self.lines if other != arrow]
        if not others:
            return
        ink = np.vstack([self.lines[other] for other in others])
        owners = np.repeat(range(len(others)), [len(self.lines[other]) for other in others])
        tried: Counter[Arrow] = Counter()
        for x, y in self._spots(arrow, self.lines[arrow], widths[arrow])[::3].tolist():
            box = Box(x, y, widths[arrow], LABEL_HEIGHT)
            if self.taken.solid[self.taken.area(box, 2)].any():
                continue
            crossing = [others[i] for i in np.unique(owners[shapes.inside(ink, box, CLEARANCE)])]
            if len(crossing) != 1 or tried[crossing[0]] >= 2:
                continue
            other = crossing[0]
            tried[other] += 1
            former = self.labels.get(other)
            self._set_label(other, None)
            self._set_label(arrow, box)
            if self.bend_for_label(other, widths[other] or 1):
                return
            self._set_label(arrow, None)
            self._set_label(other, former)

    def _clear_curves(self, arrow: Arrow, gentle_only: bool) -> Iterator[np.ndarray]:
        """Curves that touch no box, best first: plain ones that keep away from other arrows."""
        taken, own = self.taken, [self.boxes[name] for name in arrow]
        shape = self.shapes[arrow]
        if shape != shapes.STRAIGHT and side_by_side(*own):
            shape = shapes.LEVEL_ENDS
        controls, cost = shapes.control_points(*self.ends[arrow], shape)
        if gentle_only:
            controls, cost = controls[:16], cost[:16]
        length = math.dist(*self.ends[arrow])
        points = shapes.cubic(controls, min(int(length / 6) + 12, 240))
        column, row = taken.cells(points)
        outside = ~(shapes.inside(points, own[0], 8) | shapes.inside(points, own[1], 8))
        clear = ~((taken.solid[column, row] > 0) & outside).any(axis=1)
        shared = ((taken.near_ink[column // 3, row // 3] > 0) & outside).mean(axis=1) * length
        # A line that runs along another box seems to end in it.
        grazing = (taken.near_box[column, row] & outside).mean(axis=1) * length
        for index in np.argsort(cost + 0.3 * shared + 0.5 * grazing, kind="stable"):
            if clear[index]:
                line = self.trim(arrow, points[index])
                if len(line) >= _SHORTEST and self._is_clear(line, own):
                    yield line

    def _is_clear(self, line: np.ndarray, own: list[Box]) -> bool:
        for box in own:
            self.taken.block(box, -1)
        touched = self.taken.solid[self.taken.cells(line)].any()
        for box in own:
            self.taken.block(box)
        return not touched

    def _detour(self, arrow: Arrow) -> np.ndarray:
        """A line with bends that goes round the variables, or a straight one if none does."""
        others = [box for name, box in self.boxes.items() if name not in arrow]
        others += [box for owner, box in self.labels.items() if owner == self.first != arrow]
        # Varying the berth keeps arrows that go round the same box from merging.
        wide = 9 + 5 * (len(self.lines) % 4)
        for berth in (wide, 3.5):
            line = shapes.detour(*self.ends[arrow], others, berth)
            if line is not None:
                return self.trim(arrow, line)
        return self.trim(arrow, np.array(self.ends[arrow]))

    def _spots(self, arrow: Arrow, line: np.ndarray, width: float) -> np.ndarray:
        """Centres for a label that the line runs through, best first."""
        # In a fan the labels line up beside the spokes' own variables, away from the hub.
        share = {shapes.LEVEL_START: 0, shapes.LEVEL_END: 1}.get(self.shapes[arrow], 0.5)
        wanted = share * len(line)
        steps = np.arange(0, len(line), max(3, len(line) // 60))
        on_line = line[steps[np.argsort(np.abs(steps - wanted), kind="stable")]]
        across, down = np.abs(line[-1] - line[0])
        aside = np.array([width / 2 - 9, 0] if down > 0.5 * across else [0, 4])
        spots = np.vstack([on_line, on_line + aside, on_line - aside]).round(1)
        return spots[
            ~shapes.inside(spots, Box(line[-1, 0], line[-1, 1], width, LABEL_HEIGHT), _HEAD)
        ]

    def _claim_spot(self, arrow: Arrow, line: np.ndarray, width: float) -> bool:
        spots = self._spots(arrow, line, width)
        for x, y in spots[self.taken.may_hold(spots, width, LABEL_HEIGHT)].tolist():
            box = Box(x, y, width, LABEL_HEIGHT)
            area = self.taken.area(box, 2)
            if not (self.taken.ink[area].any() or self.taken.solid[area].any()):
                self._set_label(arrow, box)
                return True
        return False

    def _set_label(self, arrow: Arrow, box: Box | None) -> None:
        if arrow in self.labels:
            self.taken.block(self.labels.pop(arrow), -1)
        if box is not None:
            self.labels[arrow] = box
            self.taken.block(box)
