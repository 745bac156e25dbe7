"""The data and the learner options that an explorer fits its drawings to."""

import inspect
from collections import deque
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from narwhals.stable.v1.dependencies import is_polars_dataframe

from slem.dag_learner import DAGLearner
from slem.data.preparation import read_variable, with_unit
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.model.gaps import Gaps
from slem_widgets.state.document import DETAILS, Document
from slem_widgets.state.errors import require
from slem_widgets.state.parts import DESIGN
from slem_widgets.state.snapshot import Snapshot, as_rows

_SPARE_ROWS = 20
_SNAPSHOTS_KEPT = 4
_NOT_OPTIONS = ("dag", "var_types", "units")


@dataclass(frozen=True)
class NoData:
    """Stands in for the data of a DAG that is only drawn. It names what would be measured."""

    columns: list[str]


class Fitter:
    """Holds a learner fitted to the data, whose cache of node models every later fit shares."""

    def __init__(self, base: DAGLearner, data: pd.DataFrame | NoData) -> None:
        self._base = base
        self.data: Any = None if isinstance(data, NoData) else data
        self.columns = [name for name in data.columns if isinstance(name, str)]
        self.options = options_of(base)
        self._described: dict[tuple[str, str | None], Variable | str] = {}
        self._codes: dict[Variable, np.ndarray] = {}
        self._recent: deque[tuple[Document, Snapshot]] = deque(maxlen=_SNAPSHOTS_KEPT)

    @classmethod
    def of(cls, data: Any, options: dict[str, Any]) -> "Fitter":
        if not (is_frame(data) or isinstance(data, NoData)):
            raise SlemError(
                f"The data must be a pandas or polars DataFrame, or a fitted DAGLearner, not "
                f"{type(data).__name__}. pandas.read_csv(path) reads one from a file."
            )
        allowed = [name for name in inspect.signature(DAGLearner).parameters if name != "dag"]
        for name in options:
            require([*allowed, *DESIGN, *DETAILS], name, "an option of the explorer")
        base = DAGLearner(nx.DiGraph(), **options)
        if not isinstance(data, NoData):
            # Fitting an empty graph takes no time, and checks the data and the options at once.
            data = base.fit(data).data_
        return cls(base, data)

    def under(self, design: dict[str, Any]) -> "Fitter":
        """For the same rows with that design. Raises SlemError if it does not suit them."""
        if self.data is None or design == self._base.design_.keywords:
            return self
        return Fitter(DAGLearner(nx.DiGraph(), **self.options).fit(self.data, **design), self.data)

    def fit(self, document: Document) -> Snapshot:
        """A recent drawing gets its own snapshot back, so an undo works out no curve again."""
        for earlier, snapshot in list(self._recent):
            if earlier.same_model(document):
                return snapshot
        learner = self._base.with_dag(document.dag, document.types_in_use, document.units)
        variables = self.describe(document).items()
        horizons = {name: v.horizon for name, v in variables if v.horizon is not None}
        snapshot = Snapshot(learner.at_horizon(horizons))
        self._recent.append((document, snapshot))
        return snapshot

    def require_rows(self, document: Document) -> None:
        """Refuse now, and not in the background, a variable with too few rows to be fitted."""
        variables = self.describe(document)
        known = {name: ~np.isnan(self._read(variable)) for name, variable in variables.items()}
        for name in variables:
            parents = [parent for parent in document.dag.pred[name] if parent in variables]
            terms = sum(len(variables[parent].columns) for parent in parents)
            rows = np.logical_and.reduce([known[member] for member in (name, *parents)]).sum()
            if parents and rows < terms + _SPARE_ROWS:
                # The engine decides what is enough, and a linear fit asks it in no time.
                kinds = {member: variables[member].kind for member in (name, *parents)}
                arrows = [(parent, name) for parent in parents]
                DAGLearner(arrows, kinds, baseline=True).fit(self.data)

    def describe(self, document: Document) -> dict[str, Variable]:
        """Each measured variable's type and range. Raises SlemError for one that is unusable."""
        if self.data is None:
            return {}
        for name in (*document.var_types, *document.units):
            if name not in document.dag:
                require(self.columns, name, "a column of the data")
        variables = {n: document.at_horizon(self._variable(n, document)) for n in document.measured}
        return {name: with_unit(v, self.data, document.units) for name, v in variables.items()}

    def unusable(self, document: Document) -> dict[str, str]:
        """The columns that cannot be placed as they are, each with the reason."""
        unplaced = [] if self.data is None else [n for n in self.columns if n not in document.dag]
        found = {name: self._description(name, document.var_types.get(name)) for name in unplaced}
        return {name: why for name, why in found.items() if isinstance(why, str)}

    def gaps(self, document: Document) -> Gaps | None:
        """What the engine will make of the missing values, with no fit."""
        if self.data is None:
            return None
        variables = self.describe(document)
        codes = {name: self._read(variable) for name, variable in variables.items()}
        table = as_rows(self._base.table_, variables).with_columns(codes)
        return Gaps(document.dag, table, allowed_for=self.options["missing"] != "drop")

    def _variable(self, name: str, document: Document) -> Variable:
        if isinstance(found := self._description(name, document.var_types.get(name)), str):
            raise SlemError(found)
        return found

    def _description(self, name: str, kind: str | None) -> Variable | str:
        """The variable, or why the column is none."""
        if (name, kind) not in self._described:
            try:
                self._described[name, kind] = read_variable(
                    self.data, name, kind, self._base.design_
                )
            except SlemError as refusal:
                self._described[name, kind] = str(refusal)
        return self._described[name, kind]

    def _read(self, variable: Variable) -> np.ndarray:
        if variable not in self._codes:
            self._codes[variable] = variable.read(self.data)
        return self._codes[variable]


def is_frame(value: Any) -> bool:
    return isinstance(value, pd.DataFrame) or is_polars_dataframe(value)


def options_of(learner: DAGLearner) -> dict[str, Any]:
    return {name: value for name, value in learner.get_params().items() if name not in _NOT_OPTIONS}
