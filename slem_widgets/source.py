"""The data and the learner options that an explorer fits its drawings to."""

import inspect
from collections import deque
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import slem
from slem import SlemError
from slem.data.typing_rules import describe
from slem_widgets.document import Document, require
from slem_widgets.snapshot import Snapshot

_SPARE_ROWS = 20
_SNAPSHOTS_KEPT = 4


class Source:
    """Holds a learner fitted to the data, whose cache of node models every later fit shares."""

    def __init__(self, base: Any) -> None:
        self.base = base
        self.data: pd.DataFrame = base.data_
        self._described: dict[tuple[str, str | None], Any] = {}
        self._recent: deque[tuple[Document, Snapshot]] = deque(maxlen=_SNAPSHOTS_KEPT)

    @classmethod
    def of(cls, data: Any, groups: Any, options: dict[str, Any]) -> "Source":
        if not isinstance(data, pd.DataFrame):
            raise SlemError(
                f"The data must be a pandas DataFrame or a fitted DAGLearner, not "
                f"{type(data).__name__}. pandas.read_csv(path) reads one from a file."
            )
        allowed = [name for name in inspect.signature(slem.DAGLearner).parameters if name != "dag"]
        for name in options:
            require([*allowed, "groups"], name, "an option of the explorer")
        # Fitting an empty graph takes no time, and checks the data and the options at once.
        return cls(slem.DAGLearner(nx.DiGraph(), **options).fit(data, groups=groups))

    @property
    def options(self) -> dict[str, Any]:
        given = self.base.get_params()
        return {name: value for name, value in given.items() if name not in ("dag", "var_types")}

    def fit(self, document: Document) -> Snapshot:
        """A recent drawing gets its own snapshot back, so an undo repeats no bootstrap."""
        for earlier, snapshot in list(self._recent):
            if earlier.same_model(document):
                return snapshot
        snapshot = Snapshot.of(self.base.with_dag(document.dag, var_types=document.types_in_use))
        self._recent.append((document, snapshot))
        return snapshot

    def require_rows(self, document: Document) -> None:
        """Refuse now, and not in the background, a variable with too few rows to be fitted."""
        variables = self.describe(document)
        known = {name: ~np.isnan(variable.read(self.data)) for name, variable in variables.items()}
        for name in variables:
            parents = [parent for parent in document.dag.pred[name] if parent in variables]
            terms = sum(len(variables[parent].columns) for parent in parents)
            rows = np.logical_and.reduce([known[member] for member in (name, *parents)]).sum()
            if parents and rows < terms + _SPARE_ROWS:
                # The engine decides what is enough, and a linear fit asks it in no time.
                kinds = {member: variables[member].kind for member in (name, *parents)}
                arrows = [(parent, name) for parent in parents]
                slem.DAGLearner(arrows, kinds, baseline=True).fit(self.data)

    def describe(self, document: Document) -> dict[str, Any]:
        """Each measured variable's type and range. Raises SlemError for one that is unusable."""
        for name in document.var_types:
            if name not in document.dag:
                require(self.data.columns, name, "a column of the data")
        variables = {}
        for name in document.measured:
            key = (name, document.var_types.get(name))
            if key not in self._described:
                self._described[key] = describe(self.data, *key)
            variables[name] = self._described[key]
        return variables
