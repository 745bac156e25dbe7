"""Reconciling what a notebook cell asks for with what its study file holds."""

import hashlib
import json
from typing import Any

import networkx as nx

from slem.graph.dag import latents
from slem.graph.paths import selection
from slem_widgets.saving.study import Study
from slem_widgets.state.document import ROLES, Document


def fingerprint(dag: nx.DiGraph) -> str:
    """Equal for DAGs with the same variables and arrows, wherever they are drawn.

    Study files hold it, so it can never change. What it leaves out is recorded beside it.
    """
    structure = json.dumps([sorted(dag), sorted(latents(dag)), sorted(dag.edges)])
    return hashlib.sha256(structure.encode()).hexdigest()[:16]


def record_of(cell: Document, gave_dag: bool) -> dict[str, Any]:
    """The parts of a study that the cell names."""
    named = {role: getattr(cell, role) for role in ROLES}
    named["types"] = cell.var_types or None
    if gave_dag:
        named.update(dag=fingerprint(cell.dag), selected=sorted(selection(cell.dag)))
    return {part: value for part, value in named.items() if value is not None}


def gives_a_new_dag(saved: Study, record: dict[str, Any], cell: nx.DiGraph) -> bool:
    """Whether the cell's DAG is neither the one that it gave before, nor the file's drawing."""
    drawn = saved.document.dag
    # An older file does not say what its cell marked as selected. Its drawing is the best guide.
    selected = saved.cell.get("selected", sorted(selection(drawn) & set(cell)))
    known = [(saved.cell.get("dag"), selected), (fingerprint(drawn), sorted(selection(drawn)))]
    return "dag" in record and (record["dag"], record["selected"]) not in known


def with_cell_edits(saved: Study, record: dict[str, Any]) -> Document:
    """The saved document, but for the question and types that were since changed in the cell."""
    edits = {part: value for part, value in record.items() if value != saved.cell.get(part)}
    document = saved.document
    roles = {role: edits[role] for role in ROLES if role in edits}
    changes: dict[str, Any] = {
        **{role: None for role in ROLES if getattr(document, role) in roles.values()},
        **roles,
    }
    if missing := set(roles.values()) - set(document.dag):
        changes["dag"] = nx.DiGraph(document.dag)
        changes["dag"].add_nodes_from(missing)
    if "types" in edits:
        changes["var_types"] = {**document.var_types, **edits["types"]}
    return document.changed(**changes)
