"""Reconciling what a notebook cell asks for with the work that was saved."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx

from slem.graph.dag import latents
from slem.graph.paths import selection
from slem.graph.stated_moderators import Moderated, set_moderators, stated_moderators
from slem_widgets.saving.changed_data import Columns, Matches
from slem_widgets.saving.study import Study
from slem_widgets.saving.values import encode_detail
from slem_widgets.state.document import DETAILS, ROLES, Document


@dataclass(frozen=True, eq=False)
class Uptake:
    """Saved work as it can be shown today.

    `unmatched` is the work as it was saved, if it has variables that the data lack. `other_dag`
    means that the cell gives a DAG that the user has yet to choose or turn down.
    """

    study: Study
    losses: tuple[str, ...] = ()
    unmatched: Study | None = None
    other_dag: bool = False


@dataclass(frozen=True, eq=False)
class Cell:
    """`record` holds what the cell names, in the form in which a study file remembers it."""

    document: Document
    record: dict[str, Any]
    columns: Columns
    renamed: Matches

    @property
    def study(self) -> Study:
        """What the cell opens when there is no saved work."""
        return Study(_with_cell_edits(Study(self.document), self.record), cell=self.record)

    def is_as_in(self, saved: Study) -> bool:
        return self.record == {part: v for part, v in saved.cell.items() if part != "scenario"}

    def take_up(self, saved: Study, keep_drawing: bool = False) -> Uptake:
        saved = self.columns.matched(self._with_own_design(saved), self.renamed)
        unmatched = saved if self.columns.lacking(saved.document) else None
        document, losses = self.columns.suited(saved.document)
        suited = replace(saved, document=document)
        if not keep_drawing and _gives_a_new_dag(saved, self.record, self.document.dag):
            return Uptake(suited, losses, unmatched, other_dag=not unmatched)
        edited = replace(suited, document=_with_cell_edits(suited, self.record))
        return Uptake(self.noted_in(edited), losses, unmatched)

    def noted_in(self, study: Study) -> Study:
        return replace(study, cell=study.cell | self.record)

    def _with_own_design(self, saved: Study) -> Study:
        """What the cell has come to say of the design wins, since the rest is read under it."""
        said, before = self.record.get("design", {}), saved.cell.get("design")
        known = before.items() if isinstance(before, dict) else ()
        edits = dict(entry for entry in said.items() if entry not in known)
        design = {part: v for part, v in (saved.document.design | edits).items() if v is not None}
        return replace(saved, document=replace(saved.document, design=design))


def _fingerprint(dag: nx.DiGraph) -> str:
    """Equal for DAGs with the same variables and arrows, wherever they are drawn.

    Study files hold it, so it can never change. What it leaves out is recorded beside it.
    """
    structure = json.dumps([sorted(dag), sorted(latents(dag)), sorted(dag.edges)])
    return hashlib.sha256(structure.encode()).hexdigest()[:16]


def record_of(
    cell: Document, gave_dag: bool, arguments: dict[str, Any], design: Iterable[str]
) -> dict[str, Any]:
    """`design` names the parts of the design of which the cell speaks."""
    named = {role: getattr(cell, role) or arguments.get(role) for role in ROLES}
    named |= {detail: encode_detail(arguments.get(detail)) for detail in DETAILS}
    named |= {"types": cell.var_types or None, "units": cell.units or None}
    named["design"] = {part: cell.design.get(part) for part in design} or None
    if gave_dag:
        labels = {name: str(label) for name, label in cell.dag.nodes(data="label") if label}
        named |= {"dag": _fingerprint(cell.dag), "selected": sorted(selection(cell.dag))}
        named |= {"adjusted": sorted(cell.adjusted or ()), "labels": labels or None}
        named["moderators"] = list(map(list, stated_moderators(cell.dag))) or None
    return {part: value for part, value in named.items() if value is not None}


def _gives_a_new_dag(saved: Study, record: dict[str, Any], cell: nx.DiGraph) -> bool:
    """Whether the cell's DAG is neither the one that it gave before, nor the file's drawing."""
    drawn = saved.document.dag
    # An older file does not say what its cell marked as selected. Its drawing is the best guide.
    selected = saved.cell.get("selected", sorted(selection(drawn) & set(cell)))
    known = [(saved.cell.get("dag"), selected), (_fingerprint(drawn), sorted(selection(drawn)))]
    return "dag" in record and (record["dag"], record["selected"]) not in known


def _with_cell_edits(saved: Study, record: dict[str, Any]) -> Document:
    """The saved document, but for what has since been changed in the cell."""
    before = {"adjusted": [], **saved.cell}
    if before["adjusted"] is None:  # not known, so taken to be as it is now
        before["adjusted"] = record.get("adjusted")
    edits = {part: value for part, value in record.items() if value != before.get(part)}
    document = saved.document
    changes = {detail: edits[detail] for detail in DETAILS if detail in edits}
    if "adjusted" in edits:
        changes["adjusted"] = edits["adjusted"] or None
    # A level or an adjustment is meant for the cell's own question.
    asked = {*edits, *(("treatment", "outcome") if changes else ())}
    roles = {role: record[role] for role in ROLES if role in asked and role in record}
    changes |= {role: None for role in ROLES if getattr(document, role) in roles.values()} | roles
    for part, field in (("types", "var_types"), ("units", "units")):
        if part in edits:
            changes[field] = getattr(document, field) | edits[part]
    dag = nx.DiGraph(document.dag)
    dag.add_nodes_from([*roles.values(), *edits.get("adjusted", ())])
    nx.set_node_attributes(dag, edits.get("labels", {}), "label")
    if "dag" in record:
        _restate(dag, before.get("moderators", []), record.get("moderators", []))
    return document.changed(dag=dag, **changes)


def _restate(dag: nx.DiGraph, before: list[list[str]], now: list[list[str]]) -> None:
    """Follow the cell in the moderators that it has come to state, or has ceased to."""
    kept = [each for each in stated_moderators(dag) if [*each] in now or [*each] not in before]
    new = [Moderated(*each) for each in now if each not in before]
    drawn = (n for n in new if {(n.source, n.target), (n.by, n.target)} <= dag.edges)
    set_moderators(dag, [*kept, *drawn])
