"""The answers in a notebook's file. Each card's still carries its own, in the output's metadata."""

import json
import os
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

import psutil

from slem_widgets.coursework.hand_in import HandIn
from slem_widgets.runtime.cells import Run, notebook_name

WORK = "slem_work"


def work_in(notebook: Any) -> HandIn:
    """All that a parsed notebook holds. Raises SlemError if some of it is damaged."""
    return reduce(HandIn.merged, map(HandIn.read, _records(notebook)), HandIn())


def records_saved_in(path: Path) -> list[str]:
    """The text of a hand-in for each output that has one."""
    records = _records(_parsed(path))
    with suppress(OSError):
        # Run All empties the outputs, and JupyterLab may save them so before a card is made.
        if not records and path.stat().st_mtime > psutil.Process().create_time():
            checkpoint = path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
            return _records(_parsed(checkpoint))
    return records


def find_notebook(run: Run) -> Path | None:
    """The file that this kernel is running, if that is beyond doubt."""
    if run.by_hand and os.path.isfile(notebook_name()):
        return Path(notebook_name()).resolve()
    # A notebook may be renamed under its kernel, and nbconvert tells its kernel nothing.
    alike = [path for path in Path.cwd().glob("*.ipynb") if _has_cell(_parsed(path), run.code)]
    if len(alike) > 1 and not run.by_hand:
        with suppress(psutil.Error):
            named = {Path(word).name for word in psutil.Process(os.getppid()).cmdline()}
            alike = [path for path in alike if path.name in named]
    return alike[0].resolve() if len(alike) == 1 else None


def _records(notebook: Any) -> list[str]:
    found = []
    for cell in _listed(notebook, "cells"):
        for output in _listed(cell, "outputs"):
            match output:
                case {"metadata": dict(metadata)} if isinstance(metadata.get(WORK), str):
                    found.append(metadata[WORK])
    return found


def _has_cell(notebook: Any, code: str) -> bool:
    sources = (cell.get("source") for cell in _listed(notebook, "cells") if isinstance(cell, dict))
    return any(source in (code, code.splitlines(keepends=True)) for source in sources)


def _parsed(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _listed(owner: Any, name: str) -> list[Any]:
    found = owner.get(name) if isinstance(owner, dict) else None
    return found if isinstance(found, list) else []
