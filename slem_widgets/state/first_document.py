"""From the explorer's arguments to its first document."""

from typing import Any

import networkx as nx

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem.formats.reading import as_dag
from slem_widgets.state.document import DETAILS, Document
from slem_widgets.state.fitter import Fitter
from slem_widgets.state.history import History
from slem_widgets.state.marks import marked_question
from slem_widgets.state.parts import DESIGN
from slem_widgets.state.revision import Revision

# The explorer's keywords that belong to the document. The others are the learner's options.
DOCUMENT_KEYWORDS = ("var_types", "units", *DESIGN, *DETAILS)


def fitter_for(data: Any, options: dict[str, Any]) -> Fitter:
    options = {name: value for name, value in options.items() if name not in DOCUMENT_KEYWORDS}
    if not isinstance(data, DAGLearner):
        return Fitter.of(data, options)
    if not hasattr(data, "data_"):
        raise SlemError("This learner is not fitted yet. Call learner.fit(data) first.")
    if options:
        raise SlemError(
            f"A fitted learner keeps its own options, so {', '.join(options)} cannot be set "
            "here. Pass the data and the DAG in its place."
        )
    return Fitter(data, data.data_)


def given_design(data: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """What the arguments say of the design. None is a word too: that there is no such column."""
    own = dict.fromkeys(DESIGN) | data.design_.keywords if isinstance(data, DAGLearner) else {}
    return own | {name: arguments[name] for name in DESIGN if name in arguments}


def first_revision(
    fitter: Fitter,
    data: Any,
    dag: Any,
    question: dict[str, str | None],
    var_types: Any = None,
    **given: Any,
) -> Revision:
    """`question` holds the roles, and `given` the rest of DOCUMENT_KEYWORDS."""
    design = given_design(data, given)
    given = {name: v for name, v in given.items() if v is not None and name not in DESIGN}
    if isinstance(data, DAGLearner):
        dag = data.dag if dag is None else dag
        if var_types is None:
            var_types = {name: kind for name, kind in data.var_types.items() if name in data.data_}
        given.setdefault("units", data.units)

    asked = {role: name for role, name in question.items() if name is not None}
    if dag is None:
        dag = nx.DiGraph()
        dag.add_nodes_from(name for name in asked.values() if isinstance(name, str))
    graph = as_dag(dag, fitter.columns)
    marked = marked_question(graph)
    for role in ("treatment", "outcome"):
        if role not in asked and marked[role] not in asked.values():
            asked[role] = marked[role]
    as_marked = all(asked.get(role) == marked[role] for role in ("treatment", "outcome"))
    adjusted = marked["adjusted"] if as_marked else None
    if isinstance(data, DAGLearner) and (outcome := data.variables_.get(asked.get("outcome", ""))):
        given.setdefault("horizon", outcome.horizon)
    types = {} if var_types is None else var_types
    for role, mark in (("treatment", "exposure"), ("outcome", "outcome")):  # they guide the layout
        nx.set_node_attributes(graph, {name: name == asked.get(role) for name in graph}, mark)
    parts = {"dag": graph, "var_types": types, "design": design, "adjusted": adjusted}
    document = Document().changed(**parts, **asked, **given)
    first = Revision(fitter, document, History(), before=Document())
    first.fitter.require_rows(document)
    return first
