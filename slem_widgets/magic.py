"""The `%%dag` cell magic, which `%load_ext slem_widgets` turns on."""

import keyword
import shlex
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from slem.errors import SlemError
from slem_widgets.explorer import Explorer
from slem_widgets.sketch import Sketch
from slem_widgets.state.document import ROLES
from slem_widgets.state.errors import require
from slem_widgets.state.fitter import is_frame

_SETTINGS = (*ROLES, "path", "name")
_USAGE = "Write it as: %%dag [frame] [treatment=X] [outcome=Y] [path=study.json] [name=explorer]"


@magics_class
class DagMagics(Magics):
    @no_var_expand
    @cell_magic
    def dag(self, line: str, cell: str) -> Any:
        """Open the cell's DAG (arrows, DAGitty or lavaan) in the editor, or with data the explorer.

        %%dag [frame] [treatment=X] [outcome=Y] [moderator=Z] [path=study.json] [name=explorer]

        `name` keeps the widget in a variable. Quote a value that has spaces.
        """
        assert self.shell is not None
        try:
            frame, settings = _read_line(line)
            name = settings.pop("name", None)
            if frame is None:
                widget: Any = Sketch(cell, **settings)
            else:
                widget = Explorer(_look_up(frame, self.shell.user_ns), cell, **settings)
        except SlemError as error:
            raise _Refusal(str(error)) from None
        if name:
            self.shell.user_ns[name] = widget
        return widget


class _Refusal(UsageError, SlemError):
    """A mistake in the cell, which a traceback through our code would not explain."""

    def _render_traceback_(self) -> list[str]:
        return [f"%%dag: {self}"]


def _read_line(line: str) -> tuple[str | None, dict[str, Any]]:
    lexer = shlex.shlex(line, posix=True)
    # A backslash is part of a Windows path, and # can be part of a column's name.
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        words = list(lexer)
    except ValueError:
        raise SlemError(f"A quotation mark on the %%dag line is not closed. {_USAGE}") from None
    frames = [word for word in words if "=" not in word]
    if len(frames) > 1:
        raise SlemError(f"{frames[1]!r} is not understood. Quote a value with spaces. {_USAGE}")
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    for setting in settings:
        require(_SETTINGS, setting, "a setting of %%dag")
    name = settings.get("name", "widget")
    if not name.isidentifier() or keyword.iskeyword(name) or [settings.get("name")] == frames:
        raise SlemError(f"{name!r} cannot name the widget. Choose a new one, such as explorer.")
    return next(iter(frames), None), settings


def _look_up(name: str, notebook: dict[str, Any]) -> Any:
    """Find `frame`, or `study.data`, without running the line as code."""
    first, *attributes = name.split(".")
    found = notebook.get(first)
    for attribute in attributes:
        found = getattr(found, attribute, None)
    if not is_frame(found):
        frames = [key for key, value in notebook.items() if is_frame(value) and key[0] != "_"]
        if not frames:
            raise SlemError(
                f"{name!r} is not a data frame. Run the cell that loads the data first."
            )
        require(frames, name, "a data frame in this notebook")
    return found


def load_ipython_extension(shell: Any) -> None:
    shell.register_magics(DagMagics)
