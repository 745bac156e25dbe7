"""Places for a small DAG that can be read from the back of a hall.

In layers, a long chain of causes is too wide or too tall to be drawn large. Bent round a ring, it
keeps its room for arrows.
"""

from collections.abc import Sequence
from itertools import combinations, islice

import networkx as nx
import numpy as np

from slem.drawing.boxes import Point, extent, name_box

_WIDTH, _HEIGHT = 480, 240
_MOST_ON_A_RING = 8
_ORDERS_TRIED = 24

Names = Sequence[str]


def fits_hall(places: dict[str, Point]) -> bool:
    left, top, right, bottom = extent(name_box(name, at) for name, at in places.items())
    return right - left <= _WIDTH and bottom - top <= _HEIGHT


def for_hall(dag: nx.DiGraph) -> nx.DiGraph:
    """The DAG itself if its places serve, or else a copy with new ones."""
    if fits_hall(dict(dag.nodes(data="pos"))) or len(dag) > _MOST_ON_A_RING:
        return dag
    rings = [
        (first, above, last, [name for name in between if name not in above])
        for first, *between, last in islice(nx.all_topological_sorts(dag), _ORDERS_TRIED)
        for above in combinations(between, (len(between) + 1) // 2)
    ]
    first, above, last, below = min(rings, key=lambda ring: _crossings(dag, *ring))
    places = {first: (-190.0, 0.0), last: (190.0, 0.0)}
    for names, y in ((above, -85.0), (below, 85.0)):
        spots = 170 * (np.arange(len(names)) - (len(names) - 1) / 2)
        places |= {name: (float(x), y) for name, x in zip(names, spots, strict=True)}
    placed = nx.DiGraph(dag)
    nx.set_node_attributes(placed, places, "pos")
    return placed


def _crossings(dag: nx.DiGraph, first: str, above: Names, last: str, below: Names) -> int:
    ring = [first, *above, last, *reversed(below)]
    chords = sorted(sorted(map(ring.index, arrow)) for arrow in dag.edges)
    return sum(a < c < b < d for (a, b), (c, d) in combinations(chords, 2))
