"""Writing a TikZ picture."""

from slem.drawing.layout import tidy_positions
from slem.formats.positions import Point, given_positions, on_page
from slem.formats.reading import DagLike, as_dag
from slem.formats.text import printable

_STYLES = {
    "exposure": "very thick",
    "outcome": "double",
    "latent": "dashed",
    "adjusted": "fill=black!12",
}
_LATEX = str.maketrans(
    {char: "\\" + char for char in "{}$&#_%"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",  # the default text font has no straight double quote
        "-": "-{}",  # two in a row would join into a dash
    }
)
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
        styles = ["variable", *(style for mark, style in _STYLES.items() if node.get(mark))]
        if len(name) > _WRAP_AFTER_CHARACTERS and " " in name:
            styles.append("text width=2.2cm, align=flush center")
        x, y = positions[name]
        place = f"({ids[name]}) at ({x:.2f}, {y:.2f})"
        lines.append(rf"\node[{', '.join(styles)}] {place} {{{_label(name)}}};")
    for cause, effect in graph.edges:
        start, end = positions[cause], positions[effect]
        blocked = any(_lies_between(point, start, end) for point in positions.values())
        route = "to[bend left]" if blocked else "--"
        lines.append(rf"\draw[->] ({ids[cause]}) {route} ({ids[effect]});")
    options = r">=stealth, variable/.style={draw, rounded corners, font=\small}"
    body = "".join(f"  {line}\n" for line in lines)
    return f"\\begin{{tikzpicture}}[{options}]\n{body}\\end{{tikzpicture}}\n"


def _label(name: str) -> str:
    return "".join(map(printable, " ".join(name.split()))).translate(_LATEX)


def _lies_between(point: Point, start: Point, end: Point) -> bool:
    """Whether a straight arrow would run through a variable drawn at `point`."""
    arrow, offset = complex(*end) - complex(*start), complex(*point) - complex(*start)
    if not arrow or point in (start, end):
        return False
    relative = offset / arrow  # real part: share of the way along; imaginary part: to the side
    return 0 < relative.real < 1 and abs(relative.imag * arrow) < _CLEARANCE_CM
