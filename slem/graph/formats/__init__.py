"""DAGs as text: reading DAGitty, arrow lines and lavaan, and writing DAGitty, lavaan, DOT, TikZ."""

from slem.graph.formats.parse import parse_dag
from slem.graph.formats.write_dagitty import to_dagitty
from slem.graph.formats.write_dot import to_dot
from slem.graph.formats.write_lavaan import to_lavaan
from slem.graph.formats.write_tikz import to_tikz

__all__ = ["parse_dag", "to_dagitty", "to_dot", "to_lavaan", "to_tikz"]
