"""A study file that is kept up to date, unless something else has written to it."""

from pathlib import Path

from slem.errors import SlemError
from slem_widgets.saving.files import ChangedMeanwhileError, name_taken, write_atomically
from slem_widgets.saving.study import Study, read_study


class StudyFile:
    """`problem` says why the latest edit did not reach it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._on_disk: bytes | None = None
        self._saved: bytes | None = None  # `_on_disk` as we would have laid it out

    def read(self) -> Study:
        study, self._on_disk = read_study(self.path)
        self._saved = study.to_bytes()
        return study

    def write(self, study: Study, overwrite: bool = False) -> None:
        try:
            self._write(study.to_bytes(), overwrite)
        except ChangedMeanwhileError:
            raise name_taken(self.path, "exists and holds other work") from None

    def update(self, study: Study) -> None:
        content = study.to_bytes()
        try:
            if content != self._saved or self.problem:
                self._write(content)
        except ChangedMeanwhileError:
            self.problem = (
                f"{self.path.name} was changed meanwhile, by another explorer or program, and has "
                "been left as it is. Save your version under a new name, or run the cell again to "
                "load the other."
            )
        except SlemError as error:
            self.problem = str(error)

    def _write(self, content: bytes, overwrite: bool = False) -> None:
        write_atomically(self.path, content, replacing=self._on_disk, overwrite=overwrite)
        self._on_disk = self._saved = content
        self.problem = ""
