"""Where the suggested changes lie on a picture of the DAG, and a small picture of their own."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

from slem.drawing import shapes
from slem.drawing.boxes import Box, extent
from slem.drawing.layout import tidy_positions
from slem.drawing.picture import Picture, arrange
from slem.graph.changes import Change
from slem_widgets.present.markup import fragment
from slem_widgets.state.document import Document

_SIGNS = {"reverse": " ⇄", "remove": " ✕"}  # on an arrow that is drawn, a number says too little
_CLEAR = 16  # pixels between two lines, or a line and a number, that are enough
_MOST_SHOWN_WHOLE = 7
_FRAME = (320, 270)
_LOOKS = ("latent", "selected", "exposure", "outcome")


def marks_on(picture: Picture, changes: Sequence[Change]) -> list[dict[str, Any]]:
    """Each change's line and the spot for its number. They move none of the picture's arrows."""
    lines = [shapes.resample(np.array(route.points), 4) for route in picture.routes.values()]
    labels = [route.label for route in picture.routes.values() if route.label]
    marks = []
    for number, change in enumerate(changes, 1):
        if change.kind in _SIGNS and change.ends in picture.routes:
            line = shapes.resample(np.array(picture.routes[change.ends].points), 1)
            line = line[::-1] if change.kind == "reverse" else line
        elif change.kind not in _SIGNS and picture.boxes.keys() >= set(change.ends):
            line = _clearest_curve(picture, change, [*lines, *([(b.x, b.y)] for b in labels)])
            lines.append(line[::4])
        else:  # the drawing has changed, and new suggestions are on their way
            continue
        labels.append(spot := _clearest_spot(line, [*labels, *picture.boxes.values()]))
        marks.append(
            {
                "number": number,
                "kind": change.kind,
                "words": str(change),
                "text": f"{number}{_SIGNS.get(change.kind, '')}",
                "points": shapes.simplify(line),
                "spot": (spot.x, spot.y),
            }
        )
    return marks


def small_picture(document: Document, changes: Sequence[Change]) -> str:
    """The marks beside their list, where the editor is out of view. A large DAG is cut down."""
    dag, treatment, outcome = document.posed
    part = document.marked_dag()
    if cut := len(dag) > _MOST_SHOWN_WHOLE:
        route = nx.shortest_path(dag, treatment, outcome) if nx.has_path(*document.posed) else []
        ends = (end for change in changes for end in change.ends)
        part.remove_nodes_from(dag.nodes - {treatment, outcome, *route, *ends})
        nx.set_node_attributes(part, tidy_positions(part, _FRAME), "pos")
    picture = themed_picture(part, "The changes on the graph", changes)
    return fragment("rivals.figure", picture, cut and len(part) < len(dag))


def themed_picture(dag: nx.DiGraph, title: str, changes: Sequence[Change] = ()) -> str:
    """A DAG in the page's own colours, where `to_svg` draws it on white."""
    picture = arrange(dag)
    marks = marks_on(picture, changes)
    lines = [*(route.points for route in picture.routes.values()), *(m["points"] for m in marks)]
    points = (Box(x, y, 0, 0) for line in lines for x, y in line)
    bounds = extent([*picture.boxes.values(), *points], margin=12)
    looks = {name: [look for look in _LOOKS if dag.nodes[name].get(look)] for name in dag}
    return fragment("rivals.picture", picture, title, marks, looks, bounds)


def _clearest_curve(picture: Picture, change: Change, ink: list[Any]) -> np.ndarray:
    first, second = (picture.boxes[end] for end in change.ends)
    controls, cost = shapes.control_points(
        (first.x, first.y), (second.x, second.y), shapes.STRAIGHT
    )
    curves = shapes.cubic(controls, 40)
    in_the_open = ~(shapes.inside(curves, first, 6) | shapes.inside(curves, second, 6))
    crowding = np.zeros(curves.shape[:2])
    if ink:
        crowding += 1 - np.minimum(KDTree(np.vstack(ink)).query(curves)[0] / _CLEAR, 1)
    for box in picture.boxes.values():
        crowding += 5 * shapes.inside(curves, box, 5)
    left, top, right, bottom = extent(picture.boxes.values())
    crowding += 0.2 * ((curves < (left, top)) | (curves > (right, bottom))).any(axis=2)
    cost = cost + 300 * (crowding * in_the_open).sum(axis=1) / (1 + in_the_open.sum(axis=1))
    return shapes.between(curves[np.argmin(cost + 999 * ~in_the_open.any(axis=1))], first, second)


def _clearest_spot(line: np.ndarray, taken: list[Box]) -> Box:
    """As near to the line's middle as the boxes that are `taken` allow."""
    cost = np.abs(np.linspace(-0.5, 0.5, len(line)))
    for box in taken:
        cost += shapes.inside(line, box, _CLEAR) + 1.0 * shapes.inside(line, box, _CLEAR / 2)
    x, y = line[cost.argmin()].round(1).tolist()
    return Box(x, y, 22, 16)
