"""Closing the explorers that an earlier run of the same notebook cell left behind."""

import weakref
from collections.abc import Hashable
from typing import Any

from IPython import get_ipython

# Widgets stay alive until closed, so without this each rerun would keep its data and models.
_opened: weakref.WeakKeyDictionary[Any, tuple[Hashable, Hashable]] = weakref.WeakKeyDictionary()


def running_cell() -> tuple[Hashable, Hashable] | None:
    """What identifies the cell being run, and this run of it. None outside a cell."""
    shell = get_ipython()
    if shell is None:
        return None
    if not hasattr(shell, "get_parent"):  # IPython without a kernel
        return shell.history_manager.input_hist_raw[-1], shell.execution_count
    request = shell.get_parent() or {}
    if request.get("header", {}).get("msg_type") != "execute_request":
        return None
    cell = request.get("metadata", {}).get("cellId") or request["content"]["code"]
    return cell, request["header"]["msg_id"]


def replace_earlier_runs(explorer: Any) -> None:
    """Record `explorer` as this cell's, and close those from the cell's earlier runs."""
    here = running_cell()
    if here is None:
        return
    for earlier, (cell, run) in list(_opened.items()):
        if cell == here[0] and run != here[1]:
            del _opened[earlier]
            earlier.close()
    _opened[explorer] = here
