import json
import weakref
from collections import deque
from itertools import count

import numpy as np
import pandas as pd
import pytest

from slem_widgets.runtime import cells
from slem_widgets.saving import files
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.panel import SavingPanel

DAG = "Z -> X; Z -> Y; X -> Y"


def words(panel):
    return f"{panel.line.value} {panel.text.value}"


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 2)), columns=["Z", "W"])
    frame["X"] = np.where(frame["Z"] + rng.normal(size=150) > 0, "yes", "no")
    frame["N"] = rng.integers(3, size=150)
    return frame.assign(Y=frame["Z"] + (frame["X"] == "yes") + rng.normal(size=150))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.json"


@pytest.fixture(autouse=True)
def own_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("state") / "slem-widgets"
    monkeypatch.setattr(files, "user_state_path", lambda *_, **__: folder)
    return folder


@pytest.fixture
def reopen(data):
    """Opens a state with its saving line, as Explorer does, without the other views."""
    states = []

    def open_study(path, dag=None, frame=data, **arguments):
        autosave = Autosave(path, frame, dag, **{"baseline": True, **arguments})
        states.append(autosave.state)
        states[-1].wait()
        panel = SavingPanel(autosave)
        panel._owns_state = True
        cells.replace_earlier_runs(panel)
        return states[-1], panel

    yield open_study
    for state in states:
        state.close()


class Kernel:
    """Tells the widgets what a kernel would about the cell that is running."""

    def __init__(self, monkeypatch, folder):
        self.monkeypatch, self.folder, self.runs = monkeypatch, folder, count()
        self.user_ns, self.kernel = {}, object()
        monkeypatch.setattr(cells, "get_ipython", lambda: self)
        monkeypatch.chdir(folder)
        self.restart("a.ipynb")

    def get_parent(self):
        return self.request

    def restart(self, notebook="a.ipynb"):
        """Nothing is closed first, as in a crash."""
        self.monkeypatch.setenv("JPY_SESSION_NAME", str(self.folder / notebook))
        self.monkeypatch.setattr(cells, "_opened", weakref.WeakKeyDictionary())
        self.monkeypatch.setattr(cells, "_stand_ins", deque())
        self.run()

    def run(self, cell="first", code="Explorer(data)"):
        self.request = {
            "header": {"msg_type": "execute_request", "msg_id": next(self.runs)},
            "metadata": {"cellId": cell} if cell else {},
            "content": {"code": code, "allow_stdin": bool(cell)},
        }

    def save_notebook(self, name, *cell_ids):
        (self.folder / name).write_text(json.dumps({"cells": [{"id": cell} for cell in cell_ids]}))


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    return Kernel(monkeypatch, tmp_path)
