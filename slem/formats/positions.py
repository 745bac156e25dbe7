"""Checking node positions, and fitting them to a page."""

from itertools import combinations
from math import dist
from typing import Any

import networkx as nx

from slem.errors import SlemError
from slem.formats.limits import MAX_COORDINATE

Point = tuple[float, float]

_PAGE_CM = 12.0
_WIDEST_GAP_CM = 3.5  # keeps a DAG of two or three variables from filling the page


def as_point(pair: Any) -> Point | None:
    """Two numbers of a drawable size, or None if `pair` is anything else."""
    try:
        x, y = (float(value) for value in pair)
    except (TypeError, ValueError, OverflowError):
        return None
    return (x, y) if abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE else None


def given_positions(dag: nx.DiGraph) -> dict[str, Point]:
    """The positions of those variables that have one."""
    positions = {}
    for name, pos in dag.nodes(data="pos"):
        if pos is None:
            continue
        if isinstance(pos, str) or (point := as_point(pos)) is None:
            raise SlemError(f"{name!r} has pos={pos!r}. Give two finite numbers, as in pos=(0, 1).")
        positions[name] = point
    return positions


def on_page(positions: dict[str, Point]) -> dict[str, Point]:
    """The same drawing in centimetres, with y growing upwards."""
    if not positions:
        return {}
    xs, ys = zip(*positions.values(), strict=True)
    left, bottom = min(xs), max(ys)
    extent = max(max(xs) - left, bottom - min(ys))
    closest = min((dist(a, b) for a, b in combinations(set(positions.values()), 2)), default=1.0)
    units_per_cm = max(extent / _PAGE_CM, closest / _WIDEST_GAP_CM) or 1.0
    return {
        name: ((x - left) / units_per_cm, (bottom - y) / units_per_cm)
        for name, (x, y) in positions.items()
    }
