"""From `Explorer`'s arguments, and its study file if there is one yet, to a state."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx

from slem.dag_learner import DAGLearner
from slem.errors import SlemError, listing
from slem.formats.reading import as_dag
from slem_widgets.runtime.cells import somebody_watches
from slem_widgets.saving.cell import Cell, Uptake, record_of
from slem_widgets.saving.changed_data import Columns, Matches
from slem_widgets.saving.study import Study
from slem_widgets.saving.study_file import StudyFile
from slem_widgets.state.document import DETAILS, ROLES, Document
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.first_document import (
    DOCUMENT_KEYWORDS,
    first_revision,
    fitter_for,
    given_design,
)
from slem_widgets.state.fitter import Fitter
from slem_widgets.state.marks import unused_marks
from slem_widgets.state.parts import DESIGN


@dataclass(frozen=True, eq=False)
class Opening:
    """`options` are the learner's options that came from the file and are not the defaults."""

    state: ExplorerState
    cell: Cell
    uptake: Uptake
    remarks: list[str]
    options: dict[str, Any]


def open_anew(data: Any, dag: Any, renamed: Matches, arguments: dict[str, Any]) -> Opening:
    state = ExplorerState(data, dag, **arguments)
    cell = _cell(state.document, state, data, dag, renamed, arguments)
    marked = nx.DiGraph() if dag is None else as_dag(dag, state.columns)
    study = Study(state.document, cell=cell.record)
    return Opening(state, cell, Uptake(study), unused_marks(marked, state.document), {})


def reopen(
    file: StudyFile, data: Any, dag: Any, renamed: Matches, arguments: dict[str, Any]
) -> Opening:
    saved = file.read()
    given = {n: v for n, v in arguments.items() if n not in (*ROLES, *DOCUMENT_KEYWORDS)}
    fitter = fitter_for(data, given)
    graph = None if dag is None else as_dag(dag, fitter.columns)
    # The cell may ask about a variable that was added by mouse, and so is only in the file.
    drawn = {*saved.document.measured, *renamed.values()}
    only_in_file = [] if graph is None else list(drawn - set(graph))
    roles = {role: arguments.get(role) for role in ROLES if arguments.get(role) not in only_in_file}
    types, units = arguments.get("var_types"), arguments.get("units")
    design = given_design(data, arguments)
    document = first_revision(fitter, data, graph, roles, types, units=units, **design).document
    cell = _cell(document, fitter, data, dag, renamed, arguments)

    uptake = cell.take_up(saved)
    if not somebody_watches():
        if uptake.unmatched:
            raise unmatched_error(file.path, cell, uptake.unmatched)
        for loss in uptake.losses:
            warnings.warn(f"{file.path.name}: {loss}", stacklevel=4)
    options = {} if isinstance(data, DAGLearner) else _options(saved, given, fitter)
    try:
        state = _state_of(uptake.study.document, data, options | given)
    except SlemError as error:
        raise SlemError(
            f"{error} So {file.path} cannot be opened, and has been left as it is. An argument in "
            "the cell takes the place of what is saved, and another path starts a new study."
        ) from error
    remarks = unused_marks(nx.DiGraph() if graph is None else graph, document)
    return Opening(state, cell, uptake, remarks, options)


def unmatched_error(path: Path, cell: Cell, unmatched: Study) -> SlemError:
    guesses = cell.columns.guesses(unmatched.document)
    lack = (
        f"{path} uses {listing(guesses)}, which the data lack. It has been left as it is. Say "
        f"which column each one is now, as in renamed={guesses}. None keeps one as unmeasured."
    )
    return SlemError(" ".join([*cell.columns.obstacles(unmatched.document), lack]))


def _cell(
    document: Document,
    source: ExplorerState | Fitter,
    data: Any,
    dag: Any,
    renamed: Matches,
    arguments: dict[str, Any],
) -> Cell:
    gave_dag = dag is not None or isinstance(data, DAGLearner)
    record = record_of(document, gave_dag, arguments, given_design(data, arguments))
    return Cell(document, record, Columns(source.columns, source.data, document.var_types), renamed)


def _options(saved: Study, given: dict[str, Any], fitter: Fitter) -> dict[str, Any]:
    options = {name: value for name, value in saved.options.items() if name not in given}
    return {name: value for name, value in options.items() if value != fitter.options[name]}


def _state_of(document: Document, data: Any, options: dict[str, Any]) -> ExplorerState:
    keywords = {name: getattr(document, name) for name in (*ROLES, "var_types", "units", *DETAILS)}
    design = dict.fromkeys(DESIGN) | document.design
    state = ExplorerState(data, document.dag, **keywords, **design, **options)
    with state.in_background():
        state.change(**{n: getattr(document, n) for n in ("interventions", "adjusted", "pins")})
    return state
