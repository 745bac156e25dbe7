"""Writing a TikZ picture."""

from collections.abc import Iterable

from slem.drawing.latex import latex_text
from slem.drawing.layout import tidy_positions
from slem.formats.positions import Point, given_positions, on_page
from slem.formats.reading import DagLike, as_dag
from slem.graph.stated_moderators import moderators_by_arrow

_STYLES = {
    "exposure": "very thick",
    "outcome": "double",
    "latent": "dashed",
    "adjusted": "fill=black!12",
    "selected": "sharp corners, fill=black!30",
}
_WRAP_AFTER_CHARACTERS = 14
_CLEARANCE_CM = 0.4


def to_tikz(dag: DagLike) -> str:
    r"""Write a DAG as a ``tikzpicture``, which needs only ``\usepackage{tikz}``.

    The variables' positions are kept if they all have one. Otherwise the DAG is laid out afresh.

    Examples
    --------
    >>> r"{50\% dose}" in to_tikz([("50% dose", "Y")])
    True
    """
    graph = as_dag(dag)
    given = given_positions(graph)
    positions = on_page(given if len(given) == len(graph) else tidy_positions(graph))
    # Numbered, because TikZ reads dots, commas and brackets in a node's name as syntax.
    ids = {name: f"n{number}" for number, name in enumerate(graph, start=1)}
    lines = []
    for name, node in graph.nodes(data=True):
        styles = ["dag node", *(style for mark, style in _STYLES.items() if node.get(mark))]
        label = str(node.get("label") or name)
        if len(label) > _WRAP_AFTER_CHARACTERS and " " in label:
            styles.append("text width=2.2cm, align=flush center")
        x, y = positions[name]
        place = f"({ids[name]}) at ({x:.2f}, {y:.2f})"
        lines.append(rf"\node[{', '.join(styles)}] {place} {{{latex_text(label)}}};")
    pointers: list[str] = []
    for (cause, effect), moderators in moderators_by_arrow(graph).items():
        start, end = positions[cause], positions[effect]
        spots = []
        for at, name in enumerate(moderators, start=1):
            share, spot = at / (len(moderators) + 1), f"m{len(pointers) + 1}"
            spots.append(f" coordinate[pos={share:.2f}] ({spot})")
            aim = (start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1]))
            route = _route(positions[name], aim, positions.values())
            pointers.append(rf"\draw[->, shorten >=1pt] ({ids[name]}) {route} ({spot});")
        route = _route(start, end, positions.values()) + "".join(spots)
        lines.append(rf"\draw[->] ({ids[cause]}) {route} ({ids[effect]});")
    lines += pointers
    options = r">=stealth, dag node/.style={draw, rounded corners, font=\small}"
    body = "".join(f"  {line}\n" for line in lines)
    return f"\\begin{{tikzpicture}}[{options}]\n{body}\\end{{tikzpicture}}\n"


def _route(start: Point, end: Point, variables: Iterable[Point]) -> str:
    return "to[bend left]" if any(_lies_between(point, start, end) for point in variables) else "--"


def _lies_between(point: Point, start: Point, end: Point) -> bool:
    """Whether a straight arrow would run through a variable drawn at `point`."""
    arrow, offset = complex(*end) - complex(*start), complex(*point) - complex(*start)
    if not arrow or point in (start, end):
        return False
    relative = offset / arrow  # real part: share of the way along; imaginary part: to the side
    return 0 < relative.real < 1 and abs(relative.imag * arrow) < _CLEARANCE_CM
