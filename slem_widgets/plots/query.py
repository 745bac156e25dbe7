"""The question that a plot answers, frozen so that another thread can work on it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
import pandas as pd

import slem
from slem import SlemError
from slem.data.variables import Variable
from slem_widgets.document import Document
from slem_widgets.snapshot import Snapshot
from slem_widgets.state import ExplorerState

Answer = TypeVar("Answer")
_TABLES_KEPT = 16

# Bootstraps are slow, so the plots and the report share them for as long as their fit is in use.
_banded: WeakKeyDictionary[Snapshot, deque[tuple[object, pd.DataFrame]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Query:
    """`given` holds the other interventions that can reach the outcome.

    `treated` and `level` choose among a categorical treatment's and outcome's levels.
    """

    snapshot: Snapshot
    treatment: str
    outcome: str
    given: dict[str, Any] = field(default_factory=dict)
    truth: Any = None
    treated: Any = None
    level: Any = None

    @classmethod
    def of(cls, state: ExplorerState, but: str | None = None, **levels: Any) -> "Query":
        return replace(cls.about(state.document, state.snapshot, state.truth, but), **levels)

    @classmethod
    def about(cls, document: Document, snapshot: Snapshot, truth: Any, but: str | None) -> "Query":
        """Raises SlemError, in words fit for an empty plot, while there is no question."""
        treatment, outcome = document.treatment, document.outcome
        if treatment is None or outcome is None:
            raise SlemError("Choose a treatment and an outcome.")
        causes = nx.ancestors(document.dag, outcome) - {treatment, but}
        given = {name: value for name, value in document.interventions.items() if name in causes}
        return cls(snapshot, treatment, outcome, given, truth)

    @property
    def learner(self) -> slem.DAGLearner:
        return self.snapshot.learner

    @property
    def contrast(self) -> dict[str, Any]:
        """The `control` and `treated` arguments, where they differ from the default."""
        if self.treated is None:
            return {}
        return {"control": self.variable(self.treatment).levels[0], "treated": self.treated}

    @property
    def outcome_label(self) -> str:
        outcome = self.variable(self.outcome)
        if not outcome.discrete:
            return outcome.name
        return f"P({outcome.name} = {outcome.label(self._counted_level)})"

    @property
    def given_note(self) -> str:
        return f"With the intervention on {', '.join(self.given)}." if self.given else ""

    def variable(self, name: str) -> Variable:
        return self.learner.variables_[name]

    def column(self, name: str) -> np.ndarray:
        return self.variable(name).read(self.learner.data_)

    def observed_outcome(self) -> np.ndarray:
        """The outcome's values, or whether each row has the counted level; NaN where missing."""
        outcome, values = self.variable(self.outcome), self.column(self.outcome)
        if not outcome.discrete:
            return values
        return np.where(
            np.isnan(values), np.nan, values == outcome.levels.index(self._counted_level)
        )

    def table(self, method: str, *more: str, band: bool, **keywords: Any) -> pd.DataFrame:
        """Call the learner's `method` on this question. A band that is known comes regardless."""
        arguments = (self.treatment, self.outcome, *more)
        key = (method, arguments, keywords)
        known = _banded.setdefault(self.snapshot, deque(maxlen=_TABLES_KEPT))
        for earlier, table in list(known):
            if earlier == key:
                return table
        if not band:
            return getattr(self.learner, method)(*arguments, **keywords, replicates=0)
        table = getattr(self.learner, method)(*arguments, **keywords)
        known.append((key, table))
        return table

    def ask_truth(self, ask: Callable[[Any], Answer]) -> Answer | None:
        """None if the truth is hidden, or its world lacks a variable that is asked about."""
        try:
            return None if self.truth is None else ask(self.truth)
        except SlemError:
            return None

    @property
    def _counted_level(self) -> Any:
        return self.variable(self.outcome).levels[-1] if self.level is None else self.level


def refusal_note(learner: slem.DAGLearner, refusal: slem.NotIdentifiedError) -> str:
    """The full refusal is too long for a caption, and the headline gives it."""
    if not refusal.path:
        return str(refusal)
    return f"Not identified: the path {slem.path_text(learner.dag, refusal.path)} stays open."


def sentences(*parts: str | None) -> str:
    return " ".join(part for part in parts if part)
