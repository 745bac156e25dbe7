"""Writing DAGitty text."""

import re

import numpy as np

from slem.formats.attributes import MARKS, moderator_attributes, resembles_mark
from slem.formats.positions import given_positions
from slem.formats.reading import DagLike, as_dag
from slem.formats.text import quote
from slem.graph.stated_moderators import moderators_by_arrow

_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_.]*")
_KEYWORDS = {"dag", "pdag", "mag", "pag", "graph", "digraph", "strict", "node", "edge", "bb"}


def to_dagitty(dag: DagLike) -> str:
    """Write a DAG as DAGitty text, from which `parse_dag` restores its names and attributes.

    Examples
    --------
    >>> print(to_dagitty([("Age", "Weight gain")]))
    dag {
    Age
    "Weight gain"
    Age -> "Weight gain"
    }
    <BLANKLINE>
    """
    graph = as_dag(dag)
    positions = given_positions(graph)
    written = {name: _identifier(name) for name in graph}
    lines = []
    for name, node in graph.nodes(data=True):
        attributes = [mark for mark in MARKS if node.get(mark)]
        attributes += [
            _identifier(key) + ("" if value is True else f"={quote(value)}")
            for key, value in node.items()
            if _is_note(key) and (value is True or isinstance(value, str))
        ]
        if name in positions:
            x, y = (np.format_float_positional(value, trim="-") for value in positions[name])
            attributes.append(f'pos="{x},{y}"')
        lines.append(written[name] + (f" [{','.join(attributes)}]" if attributes else ""))
    for (cause, effect), names in moderators_by_arrow(graph).items():
        stated = ",".join(moderator_attributes(written[name] for name in names))
        lines.append(f"{written[cause]} -> {written[effect]}" + (stated and f" [{stated}]"))
    return "\n".join(["dag {", *lines, "}\n"])


def _is_note(key: object) -> bool:
    """Whether `parse_dag` would keep this attribute as it is, as it does `label`."""
    return str(key).isidentifier() and not resembles_mark(str(key).lower())


def _identifier(name: str) -> str:
    if _BARE.fullmatch(name) and name.lower() not in _KEYWORDS:
        return name
    if name.endswith("\\"):  # DAGitty would take it as escaping the closing quote, even doubled
        return quote(name[:-1])[:-1] + '\\u005c"'
    return quote(name)
