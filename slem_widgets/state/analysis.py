"""The state at one moment, frozen so that a job or an export cannot mix two drawings."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx
import pandas as pd

from slem.dag_learner import DAGLearner
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.graph.dag import causal_order
from slem.inference.estimate import Estimate
from slem.model.gaps import Gaps
from slem.questions.interventions import AS_OBSERVED
from slem.questions.question import Question
from slem_widgets.state.arrow_table import as_asked, with_answer
from slem_widgets.state.document import Document
from slem_widgets.state.errors import unless_refused
from slem_widgets.state.fitter import options_of
from slem_widgets.state.parts import DESIGN
from slem_widgets.state.snapshot import Snapshot, WhatIf

# The parts of a question that mean nothing to each of the learner's methods.
_NOT_TAKEN = {
    "effect": (),
    "sensitivity": ("scale",),
    "mediation": ("adjust",),
    "moderation": ("adjust",),
    "response_curve": ("adjust", "control", "treated", "scale"),
    "risk_curves": ("adjust", "control", "treated", "level", "scale"),
    "heterogeneity": ("adjust",),
    "balance": ("level", "scale"),
}


@dataclass(frozen=True, eq=False)
class Analysis:
    """A document with its fit. Every call passes on the document's whole question."""

    document: Document
    snapshot: Snapshot
    truth: Any = None
    sample: dict[str, Any] = field(default_factory=dict)

    @property
    def learner(self) -> DAGLearner:
        return self.snapshot.learner

    @property
    def variables(self) -> dict[str, Variable]:
        return self.learner.variables_

    @property
    def options(self) -> dict[str, Any]:
        return options_of(self.learner) | dict.fromkeys(DESIGN) | self.document.design

    @cached_property
    def question(self) -> Question:
        return self.document.question(self.variables)

    @cached_property
    def gaps(self) -> Gaps:
        allowed_for = self.options["missing"] != "drop"
        return Gaps(self.document.dag, self.snapshot.every_row, allowed_for=allowed_for)

    @property
    def connected(self) -> bool:
        """Whether a chain of arrows leads from a treatment to the outcome."""
        dag, _, outcome = self.document.posed
        return any(nx.has_path(dag, name, outcome) for name in self.document.treatments)

    @cached_property
    def what_if(self) -> WhatIf:
        return self.snapshot.what_if(self.document.interventions)

    @property
    def what_if_arguments(self) -> dict[str, Any]:
        """The keywords of `effect` for the interventions against nothing set, over all rows."""
        document, held = self.document, self.document.interventions
        names = [name for name in causal_order(document.dag) if name in held]
        arms = {"control": [AS_OBSERVED] * len(names), "treated": [held[name] for name in names]}
        asked = {"treatment": names, "outcome": document.outcome, "level": document.level}
        outcome = self.variables.get(document.outcome or "")
        return _given(asked | arms | {"horizon": outcome and outcome.horizon})

    def what_if_effect(self) -> Estimate:
        return self.learner.effect(**self.what_if_arguments)

    def given(self, but: str | None = None) -> dict[str, Any]:
        """The interventions that can reach the outcome, other than those on what is varied."""
        dag, treatment, outcome = self.document.posed
        causes = nx.ancestors(dag, outcome) - {treatment, but}
        return {name: to for name, to in self.document.interventions.items() if name in causes}

    def effect(self, **otherwise: Any) -> Estimate:
        """The answer, or what it would be with other arguments. The engine remembers each."""
        return self.learner.effect(**_given(self.arguments("effect") | otherwise))

    @cached_property
    def sound_effect(self) -> Estimate:
        """The answer, under the DAG's own adjustment if the user's is biased."""
        own = self.effect()
        return self.effect(adjust=None) if own.biased else own

    @property
    def by_adjustment(self) -> bool:
        return not self.document.detour

    @cached_property
    def arrows(self) -> pd.DataFrame:
        """As they are shown: an arrow that is the only causal path has the answer on it."""
        with suppress(SlemError):
            if self.connected and not (self.document.has_mediator or self.document.in_waves):
                return with_answer(self.arrows_as_asked, self.sound_effect)
        return self.arrows_as_asked

    @cached_property
    def arrows_as_asked(self) -> pd.DataFrame:
        """`learner.path_effects()` for the question's arms and level."""
        arrows = self.snapshot.arrows()
        try:
            return as_asked(arrows, replace(self.document, waves=None).question(self.variables))
        except SlemError:
            return arrows

    def sensitivity(self) -> Any:
        return self.learner.sensitivity(**self.arguments("sensitivity"))

    def table(self, method: str, by: str | None = None, **more: Any) -> pd.DataFrame:
        """The result of one of the learner's methods that give a table."""
        return self.snapshot.table(method, **self.arguments(method, by) | more)

    def ask_truth(self, method: str, by: str | None = None, **more: Any) -> Any:
        """None if the truth is hidden, or its world lacks a variable that is asked about."""
        arguments = self.arguments(method, by) | more
        arguments.pop("adjust", None)
        return _ask(self.truth, method, arguments)

    def arguments(self, method: str, by: str | None = None) -> dict[str, Any]:
        """The keywords with which the learner's `method` answers the document's question."""
        question = self.question  # which refuses one that cannot be put
        given = self.document.asked | {"by": by, "adjust": self.document.adjusted}
        given["horizon"] = question.keywords.get("horizon")
        if (detour := self.document.detour) and method != "effect":
            raise SlemError(f"Nothing to show, as {detour} gives only the total effect.")
        if method in ("response_curve", "risk_curves") and isinstance(given.get("among"), str):
            # A curve has no contrast to say who the treated are.
            arm = question.contrast.values[given["among"] == "treated"]
            given["among"] = {question.treatment.name: arm}
        return _given(
            {name: value for name, value in given.items() if name not in _NOT_TAKEN[method]}
        )


def true_effect(truth: Any, document: Document, variables: dict[str, Variable]) -> float | None:
    """The truth about the document's question, which needs no fit."""
    if not document.asked:
        return None
    return _ask(truth, "effect", document.asked | {"horizon": variables[document.posed[2]].horizon})


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _ask(truth: Any, method: str, arguments: dict[str, Any]) -> Any:
    """What is no instrument in the true world picks nobody out, so the truth is about everyone."""
    found = None if truth is None else unless_refused(lambda: getattr(truth, method)(**arguments))
    if found is None and arguments.get("instrument"):
        return _ask(truth, method, arguments | {"instrument": None})
    return found
