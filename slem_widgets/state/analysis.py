"""The state at one moment, frozen so that a job or an export cannot mix two drawings."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import networkx as nx
import pandas as pd

from slem.dag_learner import DAGLearner
from slem.data.table import Table
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem.model.gaps import Gaps
from slem.questions.question import Question
from slem_widgets.state.document import Document
from slem_widgets.state.fitter import options_of
from slem_widgets.state.snapshot import Snapshot, WhatIf


@dataclass(frozen=True, eq=False)
class Analysis:
    """A document with its fit. `levels` holds a view's own choice of `treated` or `level`."""

    document: Document
    snapshot: Snapshot
    truth: Any = None
    levels: dict[str, Any] = field(default_factory=dict)
    published: Estimate | None = None  # the state's `estimate`, which saves asking again

    @property
    def learner(self) -> DAGLearner:
        return self.snapshot.learner

    @property
    def variables(self) -> dict[str, Variable]:
        return self.learner.variables_

    @property
    def options(self) -> dict[str, Any]:
        return options_of(self.learner) | {"groups": self.learner.groups_}

    @cached_property
    def question(self) -> Question:
        return self.document.question(self.variables, **self.levels)

    @cached_property
    def gaps(self) -> Gaps:
        table = Table(self.learner.data_, self.variables)
        return Gaps(self.document.dag, table, allowed_for=self.options["missing"] != "drop")

    @property
    def connected(self) -> bool:
        """Whether a chain of arrows leads from the treatment to the outcome."""
        return nx.has_path(*self.document.posed)

    @property
    def estimate(self) -> Estimate | None:
        """The answer. None if there is no question, or slem refuses it."""
        try:
            return self.effect()
        except SlemError:
            return None

    @cached_property
    def what_if(self) -> WhatIf:
        return self.snapshot.what_if(self.document.interventions)

    def given(self, but: str | None = None) -> dict[str, Any]:
        """The interventions that can reach the outcome, other than those on what is varied."""
        dag, treatment, outcome = self.document.posed
        causes = nx.ancestors(dag, outcome) - {treatment, but}
        return {name: to for name, to in self.document.interventions.items() if name in causes}

    def effect(self, **options: Any) -> Estimate:
        if self.published is not None and not options and not self.levels:
            return self.published
        asked = {**self.question.keywords, "adjust": self.document.adjusted, **options}
        return self.learner.effect(*self.question.names, **asked)

    def sensitivity(self) -> Any:
        question, adjusted = self.question, self.document.adjusted
        return self.learner.sensitivity(*question.names, **question.keywords, adjust=adjusted)

    def table(self, method: str, *more: str, **keywords: Any) -> pd.DataFrame:
        return self.snapshot.table(method, *self.question.names, *more, **keywords)

    def ask_truth(self, method: str, *more: str, **keywords: Any) -> Any:
        """None if the truth is hidden, or its world lacks a variable that is asked about."""
        if self.truth is None:
            return None
        try:
            return getattr(self.truth, method)(*self.question.names, *more, **keywords)
        except SlemError:
            return None


def true_effect(truth: Any, document: Document, variables: dict[str, Variable]) -> float | None:
    """The truth about the document's question, which needs no fit. None as in `ask_truth`."""
    try:
        question = document.question(variables)
        return None if truth is None else truth.effect(*question.names, **question.keywords)
    except SlemError:
        return None
