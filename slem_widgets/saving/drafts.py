"""Work that its cell would not reopen, kept in the user's own folder for that cell's next run."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

from slem.errors import SlemError
from slem_widgets.present.wording import plural
from slem_widgets.runtime.cells import Run, has_open_view, made_so_far, notebook_name
from slem_widgets.saving.cell import Cell
from slem_widgets.saving.files import own_folder, write_atomically
from slem_widgets.saving.study import DAMAGE, NewerVersionError, Study, study_from_json
from slem_widgets.saving.study_file import StudyFile

MOST_DRAFTS = 200


@dataclass(frozen=True)
class Origin:
    """Where an explorer was made. `code` is a hash, as a cell's text may hold data."""

    notebook: str
    cell: str | None
    code: str
    place: int

    @classmethod
    def of(cls, run: Run) -> "Origin":
        code = hashlib.sha256(run.code.encode("utf-8", "replace")).hexdigest()
        return cls(notebook_name(), run.cell, code, made_so_far(run))

    def follows(self, earlier: "Origin") -> bool:
        if self.place != earlier.place:
            return False
        same_cell = self.cell is not None and self.cell == earlier.cell
        if self.notebook != earlier.notebook:
            # A renamed notebook takes its cells along. A copy leaves them in the original too.
            return same_cell and self._is_in(self.notebook) and not self._is_in(earlier.notebook)
        # A cell gets a new id if it is typed again after a crash, and some hosts keep no ids.
        return same_cell or (self.code == earlier.code and not earlier._lives_on())

    def _lives_on(self) -> bool:
        nearby = Path(self.notebook).parent.glob("*.ipynb")
        return self.cell is not None and (has_open_view(self.cell) or any(map(self._is_in, nearby)))

    def _is_in(self, notebook: Path | str) -> bool:
        try:
            return f'"id": {json.dumps(self.cell)}'.encode() in Path(notebook).read_bytes()
        except OSError:
            return False


@dataclass(frozen=True, eq=False)
class Draft:
    """`file` is the study file that the work went on in, if it was given one after opening."""

    location: Path
    study: Study
    file: StudyFile | None
    mouse_only: bool
    same_cell: bool
    borrowed: bool  # another cell of the notebook may still want it

    def comes_back_unasked(self, cell: Cell) -> bool:
        # Code that made some of the edits would be run again, on top of them.
        unchanged = self.same_cell and cell.is_as_in(self.study)
        return self.mouse_only and unchanged and not cell.columns.lacking(self.study.document)

    @property
    def summary(self) -> str:
        arrows = len(self.study.document.dag.edges)
        where = f"in {self.file.path.name}" if self.file else "unsaved"
        who = "Another cell has" if self.borrowed else "An earlier run left"
        return f"{who} work {where}, with {arrows} {plural('arrow', arrows)}."

    def discard(self) -> None:
        if not self.borrowed:
            _remove(self.location)


class DraftKeeper:
    """Keeps one explorer's draft. `problem` says why it could not."""

    def __init__(self, run: Run) -> None:
        self._origin, self._deleted_cells = Origin.of(run), run.deleted
        self._name = _new_name()
        self._held: bytes | None = None
        self.problem = ""

    def left_by_earlier_runs(self, cell: Cell) -> list[Draft]:
        """Those of this cell that can be about its data. The newest is last.

        A cell with none may stand in the place of one that was deleted or merged with it. Only in
        the same kernel is it certain that the notebook is the same.
        """
        found = []
        for location in _stored():
            with suppress(OSError, KeyError, NewerVersionError, *DAMAGE):
                entry = json.loads(location.read_bytes())
                origin = Origin(**entry["origin"])
                own, same_cell = self._origin.follows(origin), origin.cell == self._origin.cell
                if own or not same_cell and self._may_replace(origin, cell):
                    study, file = _latest(study_from_json(entry["study"]), entry["file"])
                    found.append(
                        Draft(location, study, file, entry["mouse_only"], same_cell, not own)
                    )
        found = [draft for draft in found if cell.columns.resemble(draft.study.document)]
        return [draft for draft in found if not draft.borrowed] or found

    def _may_replace(self, origin: Origin, cell: Cell) -> bool:
        here = origin.notebook == self._origin.notebook and has_open_view(str(origin.cell))
        return here and (origin.cell in self._deleted_cells or not cell.document.dag.edges)

    def hold(self, study: Study, file: Path | None, mouse_only: bool) -> None:
        entry = {"origin": asdict(self._origin), "study": study.to_json()}
        content = json.dumps(
            entry | {"file": file and str(file), "mouse_only": mouse_only}
        ).encode()
        if content == self._held:
            return
        try:
            write_atomically(own_folder() / self._name, content, overwrite=True)
        except (SlemError, OSError) as error:
            self.problem = f"No draft can be kept ({(error.__cause__ or error)})."
            return
        if self._held is None:
            for oldest in _stored()[:-MOST_DRAFTS]:
                _remove(oldest)
        self._held, self.problem = content, ""

    def set_aside(self, study: Study, file: Path | None) -> None:
        """Leave this work to be offered to the next run, and keep any further work apart."""
        self.hold(study, file, mouse_only=False)
        self._name, self._held = _new_name(), None

    def release(self) -> None:
        if self._held is not None:
            _remove(own_folder() / self._name)
        self._held, self.problem = None, ""


def _new_name() -> str:
    return f"draft-{uuid4().hex}.json"


def _stored() -> list[Path]:
    dated = []
    with suppress(OSError):
        for location in own_folder().glob("draft-*.json"):
            with suppress(OSError):  # another kernel has just removed it
                dated.append((location.stat().st_mtime_ns, location))
    return [location for _, location in sorted(dated)]


def _latest(kept: Study, path: str | None) -> tuple[Study, StudyFile | None]:
    """The study in the file, or the draft's own copy if the file has gone or is unfit."""
    if path is not None:
        file = StudyFile(Path(path))
        with suppress(SlemError):
            return file.read(), file
    return kept, None


def _remove(location: Path) -> None:
    with suppress(OSError):
        location.unlink()
