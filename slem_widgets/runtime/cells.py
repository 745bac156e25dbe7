"""The notebook cell that is running, and what its earlier runs left behind."""

import os
import sys
import weakref
from collections import deque
from dataclasses import dataclass
from typing import Any
from uuid import uuid4, uuid5

from IPython import get_ipython

from slem_widgets.runtime.hosts import in_voila
from slem_widgets.runtime.stand_in import StandIn

STAND_INS_KEPT = 20
_THIS_KERNEL = uuid4()


@dataclass(frozen=True)
class Run:
    """One run of a cell. Not every front end names its cells."""

    cell: str | None
    code: str
    number: object
    by_hand: bool  # somebody is at a notebook's page, unlike under nbconvert or Voilà
    deleted: tuple[str, ...] = ()  # the cells that have gone since the run before

    def repeats(self, earlier: "Run") -> bool:
        same_cell = (self.cell or self.code) == (earlier.cell or earlier.code)
        return same_cell and self.number != earlier.number


# Widgets stay alive until closed, so without this each rerun would keep its data and models.
_opened: weakref.WeakKeyDictionary[Any, tuple[Run, int]] = weakref.WeakKeyDictionary()
_stand_ins: deque[tuple[Run, int, StandIn]] = deque()


def running_cell() -> Run | None:
    shell = get_ipython()
    if shell is None:
        return None
    if not hasattr(shell, "get_parent"):  # IPython without a kernel
        return Run(None, shell.history_manager.input_hist_raw[-1], shell.execution_count, False)
    request = shell.get_parent() or {}
    if request.get("header", {}).get("msg_type") != "execute_request":
        return None
    about, content = request.get("metadata", {}), request["content"]
    cell = about.get("cellId") or about.get("colab", {}).get("cell_id")
    by_hand = bool(cell or content.get("allow_stdin")) and not in_voila()
    return Run(
        cell,
        content["code"],
        request["header"]["msg_id"],
        by_hand,
        tuple(about.get("deletedCells", ())),
    )


def somebody_watches() -> bool:
    """Whether a question can be put on screen. A script needs an error in its place."""
    run = running_cell()
    return hasattr(get_ipython(), "kernel") and (run is None or run.by_hand or in_voila())


def notebook_name() -> str:
    """The notebook's file, where the host tells it, or else the command that starts its kernel."""
    return (
        get_ipython().user_ns.get("__vsc_ipynb_file__")
        or os.environ.get("JPY_SESSION_NAME")
        or " ".join(sys.orig_argv)
    )


def made_so_far(run: Run) -> int:
    """A cell may make several explorers, which their order tells apart."""
    return sum(earlier == run for earlier, _ in _opened.values())


def has_open_view(cell: str) -> bool:
    return any(run.cell == cell for run, _ in _opened.values())


def lasting_name(view: Any) -> str:
    """A name that the views which take this one's place in its cell will have too."""
    run, place = _opened.get(view, (None, 0))
    if run is None or run.cell is None:
        return uuid4().hex
    return uuid5(_THIS_KERNEL, f"{run.cell} {place}").hex


def replace_earlier_runs(view: Any) -> None:
    """Record `view` as this cell's, and close those from the cell's earlier runs.

    Another cell, or the notebook as it was last saved, may still show one of those. So each leaves
    a stand-in, which shows the view that takes its place.
    """
    run = running_cell()
    if run is None:
        return
    for earlier, (its_run, place) in list(_opened.items()):
        if run.repeats(its_run):
            del _opened[earlier]
            if run.by_hand and earlier.comm is not None:
                _stand_ins.append((its_run, place, earlier.retire()))
            earlier.close()
    _opened[view] = (run, made_so_far(run))
    for its_run, place, stand_in in _stand_ins:
        if run.repeats(its_run) and place == _opened[view][1]:
            stand_in.show(view)
    while len(_stand_ins) > STAND_INS_KEPT:
        _stand_ins.popleft()[-1].close()
