"""Opening an explorer's state from its study file, and saving every edit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem.formats.reading import as_dag
from slem.questions.interventions import read_setting
from slem_widgets.saving import drafts
from slem_widgets.saving.cell import gives_a_new_dag, record_of, with_cell_edits
from slem_widgets.saving.files import (
    ChangedMeanwhileError,
    PathLike,
    as_path,
    free_name,
    name_taken,
    write_atomically,
)
from slem_widgets.saving.study import Study, read_study
from slem_widgets.state.document import ROLES, Document
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.observable import Field, Observable
from slem_widgets.state.opening import fitter_for, open_document

# A slider is saved when it rests, so that the disk never slows a drag.
_SAVED_ON = "dag var_types asked treatment outcome moderator adjusted rested closed"


@dataclass(frozen=True, eq=False)
class Offer:
    """Another drawing that could take the place of the one on screen."""

    text: str
    accept_label: str
    decline_label: str
    document: Document
    settle: Callable[[], None]


class Autosave(Observable):
    """Opens the `state` that `Explorer`'s arguments ask for, or that the file at `path` holds.

    `problem` says why edits are not reaching the file.
    """

    updates = Field(0, read_only=True)  # counts the times that there was news

    def __init__(self, path: PathLike | None, data: Any, dag: Any = None, **arguments: Any) -> None:
        self.path = None if path is None else as_path(path)
        self.problem = ""
        self.remarks: list[str] = []
        self.offers: list[Offer] = []
        self._on_disk: bytes | None = None
        self._saved: bytes | None = None  # `_on_disk` as we would have laid it out
        self._draft_key = object()
        if self.path is not None and self.path.exists():
            self.state = self._restore(self.path, data, dag, arguments)
        else:
            self.state = ExplorerState(data, dag, **arguments)
            self._cell = self.state.document
            self._record = record_of(self._cell, _gives_dag(data, dag))
        super().__init__(self.state.scheduler)
        self._options = self.state.options
        self._origin = drafts.Origin.here(self.state.columns)
        self._at_opening = self.state.document
        for owner, draft in drafts.left_by_earlier_runs(self._origin):
            self._offer_draft(owner, draft)
        with self.state.in_background():
            self.state.listen(self._keep, _SAVED_ON)
            self.state.listen(self._keep_unless_dragged, "interventions")
            self._keep()

    @property
    def study(self) -> Study:
        return Study(self.state.document, self._options, self._record)

    @property
    def unsaved_drawing(self) -> bool:
        in_file = self.path is not None and not self.problem
        return not in_file and not self.state.document.same_drawing(self._at_opening)

    def save_as(self, path: PathLike, overwrite: bool = False) -> Path:
        """Write the study to `path`, and from now on save every edit there."""
        target = as_path(path)
        with self.scheduler.turn():
            content = self.study.to_bytes()
            ours = self._on_disk if target == self.path else None
            try:
                write_atomically(target, content, replacing=ours, overwrite=overwrite)
            except ChangedMeanwhileError:
                raise name_taken(target, "exists and holds other work") from None
            if target != self.path:
                self.remarks = [f'Put path="{path}" in the cell to reopen it.']
            self.path, self._on_disk, self._saved = target, content, content
            self._keep()
        return target

    def accept(self, offer: Offer) -> None:
        """Take the offered drawing. A saved drawing that it replaces is first copied aside."""
        replaced = self.study
        if self.path is not None and not replaced.document.same_drawing(self._cell):
            copy = free_name(self.path.with_stem(f"{self.path.stem}-before"))
            write_atomically(copy, replaced.to_bytes())
            self.remarks = [f"The drawing before this one is in {copy.name}."]
        self.state.change(**offer.document.values())
        self.decline(offer)

    def decline(self, offer: Offer) -> None:
        with self.scheduler.turn():
            self._settle(offer)
            self._keep()

    def _restore(self, path: Path, data: Any, dag: Any, arguments: dict[str, Any]) -> ExplorerState:
        saved, self._on_disk = read_study(path)
        self._saved = saved.to_bytes()
        question = {role: arguments.pop(role, None) for role in ROLES}
        fitter = fitter_for(data, arguments)
        # The cell may ask about a variable that was added by mouse, and so is only in the file.
        graph = None if dag is None else as_dag(dag, fitter.columns)
        drawn = [
            name for name in saved.document.measured if graph is not None and name not in graph
        ]
        only_in_file = {role: question.pop(role) for role in ROLES if question[role] in drawn}
        self._cell = open_document(fitter, data, graph, question, arguments.get("var_types"))
        _require_columns(saved, fitter.columns, path)
        record = record_of(self._cell, _gives_dag(data, dag)) | only_in_file
        if not gives_a_new_dag(saved, record, self._cell.dag):
            document, self._record = with_cell_edits(saved, record), {**saved.cell, **record}
        else:
            document, self._record = saved.document, saved.cell
            text = f"The cell gives a different DAG. The one from {path.name} is shown."
            settle = partial(self._record.update, record)
            self.offers.append(
                Offer(text, "Use the cell's DAG", "Keep this one", self._cell, settle)
            )
        options = {} if isinstance(data, DAGLearner) else saved.options
        restored = [
            f"{name}={value!r}"
            for name, value in options.items()
            if name not in arguments and value != fitter.options[name]
        ]
        self.remarks = [f"Restored with {', '.join(restored)}." if restored else "Restored."]
        state = ExplorerState(
            data,
            document.dag,
            **{role: getattr(document, role) for role in ROLES},
            **{**options, **arguments, "var_types": document.var_types},
        )
        with state.in_background():
            held = self._still_possible(document.interventions, state.variables)
            state.change(interventions=held, adjusted=document.adjusted)
        return state

    def _still_possible(self, held: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
        """The data may have changed since the study was saved."""
        kept = dict(held)
        for name in held.keys() & variables.keys():
            try:
                read_setting(variables[name], held[name])
            except SlemError:
                value = kept.pop(name)
                self.remarks.append(f"{name} can no longer be set to {value}, so it is left off.")
        return kept

    def _offer_draft(self, owner: object, draft: Document) -> None:
        if any(offer.document.same_drawing(draft) for offer in self.offers):
            drafts.release(owner)
            return
        text = (
            f"An earlier run left an unsaved drawing (variables: {len(draft.dag)}, "
            f"arrows: {len(draft.dag.edges)})."
        )
        offer = Offer(text, "Bring it back", "Discard it", draft, lambda: drafts.release(owner))
        self.offers.append(offer)

    def _settle(self, offer: Offer) -> None:
        if offer in self.offers:
            self.offers.remove(offer)
            offer.settle()

    def _keep_unless_dragged(self) -> None:
        if self.state.stale:  # there is no simulation to come to rest
            self._keep()

    def _keep(self) -> None:
        # A cell that makes its edits in code has just made the earlier run's drawing again.
        for offer in [o for o in self.offers if o.document.same_drawing(self.state.document)]:
            self._settle(offer)
        if self.path is not None:
            self._write(self.path)
        if self.unsaved_drawing:
            drafts.hold(self._draft_key, self._origin, self.state.document)
        else:
            drafts.release(self._draft_key)
        self._publish(updates=self.updates + 1)

    def _write(self, path: Path) -> None:
        content = self.study.to_bytes()
        try:
            if content != self._saved or self.problem:
                write_atomically(path, content, replacing=self._on_disk)
                self._on_disk = self._saved = content
            self.problem = ""
        except ChangedMeanwhileError:
            self.problem = (
                f"{path.name} was changed meanwhile, by another explorer or program, and has been "
                "left as it is. Save your version under a new name, or run the cell again to "
                "load the other."
            )
        except SlemError as error:
            self.problem = str(error)


def _gives_dag(data: Any, dag: Any) -> bool:
    return dag is not None or isinstance(data, DAGLearner)


def _require_columns(saved: Study, columns: list[str], path: Path) -> None:
    if missing := [name for name in saved.document.measured if name not in columns]:
        raise SlemError(
            f"{path} uses {', '.join(map(repr, missing[:8]))}, which the data lack. It has been "
            "left as it is. Pass the data that it was made with, or give another path."
        )
