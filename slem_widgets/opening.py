"""From the explorer's arguments to its first document."""

from typing import Any

import networkx as nx

import slem
from slem import SlemError
from slem_widgets.document import Document, marked_question
from slem_widgets.source import Source


def open_document(
    data: Any, dag: Any, question: dict[str, str | None], options: dict[str, Any]
) -> tuple[Source, Document]:
    var_types = options.pop("var_types", None)
    if isinstance(data, slem.DAGLearner):
        if not hasattr(data, "data_"):
            raise SlemError("This learner is not fitted yet. Call learner.fit(data) first.")
        if options:
            raise SlemError(
                f"A fitted learner keeps its own options, so {', '.join(options)} cannot be set "
                "here. Pass the data and the DAG in its place."
            )
        source = Source(data)
        dag = data.dag if dag is None else dag
        if var_types is None:
            var_types = {
                name: kind for name, kind in (data.var_types or {}).items() if name in source.data
            }
    else:
        source = Source.of(data, options.pop("groups", None), options)

    asked = {role: name for role, name in question.items() if name is not None}
    if dag is None:
        dag = nx.DiGraph()
        dag.add_nodes_from(name for name in asked.values() if isinstance(name, str))
    graph = slem.as_dag(dag)
    marked = marked_question(graph)
    for role in ("treatment", "outcome"):
        if role not in asked and marked[role] not in asked.values():
            asked[role] = marked[role]
    as_marked = all(asked.get(role) == marked[role] for role in ("treatment", "outcome"))
    adjusted = marked["adjusted"] if as_marked else None
    types = {} if var_types is None else var_types
    for role, mark in (("treatment", "exposure"), ("outcome", "outcome")):  # they guide the layout
        nx.set_node_attributes(graph, {name: name == asked.get(role) for name in graph}, mark)
    document = Document().changed(dag=graph, var_types=types, adjusted=adjusted, **asked)
    source.require_rows(document)
    return source, document
