"""The explorer's methods for saving and exporting."""

from pathlib import Path

from slem.errors import SlemError
from slem_widgets.export.formats import FORMATS, PAGES, TEXTS
from slem_widgets.export.still_keeper import ShownWithStill
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.files import PathLike, as_path, name_taken, write_atomically
from slem_widgets.state.errors import require

_BY_SUFFIX = {Path(form.file_name).suffix: name for name, form in TEXTS.items()}
_BY_SUFFIX[".html"] = "report"


class ExportMethods(ShownWithStill):
    autosave: Autosave

    def to_code(self) -> str:
        """A script that reproduces the numbers on screen with `slem` alone."""
        return self.to_text("code")

    def to_text(self, format: str) -> str:
        """As "dagitty", "lavaan", "dot", "tikz", "svg", "code", "study", "report" or "page"."""
        require(FORMATS, format, "an export format")
        if format in PAGES:
            self.state.wait()  # they reuse the curves that are under way
        return FORMATS[format].writer(self.state)()

    def export(self, path: PathLike, format: str | None = None, *, overwrite: bool = False) -> Path:
        """Write `to_text(format)` to a new file. The name's ending can stand for the format."""
        target = as_path(path)
        format = format or _BY_SUFFIX.get(target.suffix.lower())
        if format is None:
            raise SlemError(
                f"The name {target.name!r} does not tell the format. End it in one of "
                f"{', '.join(_BY_SUFFIX)}, or pass format=."
            )
        if target == self.autosave.path:
            raise SlemError(f"{target.name} is this explorer's study file. Choose another name.")
        if target.exists() and not overwrite:
            raise name_taken(target, "already exists")
        write_atomically(target, self.to_text(format).encode(), overwrite=overwrite)
        return target

    def report(self, path: PathLike = "report.html", *, overwrite: bool = False) -> Path:
        """Write one HTML file with the DAG, assumptions, estimates, plots, checks and methods."""
        return self.export(path, "report", overwrite=overwrite)

    def share(self, path: PathLike = "explorer.html", *, overwrite: bool = False) -> Path:
        """Write one HTML file with working sliders, for a reader with no Python and no network."""
        return self.export(path, "page", overwrite=overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write the study file, and from now on save every edit to it."""
        return self.autosave.save_as(path, overwrite)
