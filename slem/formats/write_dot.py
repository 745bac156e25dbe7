"""Writing Graphviz DOT."""

from slem.formats.attributes import moderator_attributes
from slem.formats.positions import given_positions, on_page
from slem.formats.reading import DagLike, as_dag
from slem.formats.text import printable, quote
from slem.graph.stated_moderators import moderators_by_arrow

_CM_PER_INCH = 2.54
_STYLES = {
    "exposure": "exposure=true, penwidth=2",
    "outcome": "outcome=true, peripheries=2",
    "latent": "style=dashed",
    "adjusted": "adjusted=true, shape=box",
    "selected": "selected=true, shape=octagon",
}


def to_dot(dag: DagLike) -> str:
    """Write a DAG as Graphviz DOT. If every variable has a position, ``neato`` keeps them.

    Examples
    --------
    >>> '"X" -> "Y";' in to_dot("X -> Y")
    True
    """
    graph = as_dag(dag)
    given = given_positions(graph)
    positions = on_page(given) if len(given) == len(graph) else {}
    quoted = {name: quote(name) for name in graph}
    lines = ["rankdir=LR;"]
    for name, node in graph.nodes(data=True):
        attributes = [style for mark, style in _STYLES.items() if node.get(mark)]
        if (label := _label(str(node.get("label") or name))) != f'"{name}"':
            attributes.append(f"label={label}")
        if positions:
            x, y = (value / _CM_PER_INCH for value in positions[name])
            attributes.append(f'pos="{x:.2f},{y:.2f}!"')
        lines.append(quoted[name] + (f" [{', '.join(attributes)}];" if attributes else ";"))
    for (cause, effect), names in moderators_by_arrow(graph).items():
        stated = moderator_attributes(quoted[name] for name in names)
        label = _label(", ".join(f"× {name}" for name in names))
        look = f" [{', '.join(stated)}, label={label}]" if names else ""
        lines.append(f"{quoted[cause]} -> {quoted[effect]}{look};")
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _label(name: str) -> str:
    rows = ("".join(map(printable, " ".join(row.split()))) for row in name.splitlines())
    # Graphviz decodes HTML entities even in a plain label.
    return quote("\n".join(rows).replace("&", "&amp;"))
