"""Everything on screen at one moment, frozen so that an export cannot mix two drawings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import slem
from slem import SlemError
from slem_widgets.document import Document
from slem_widgets.plots.query import Query
from slem_widgets.snapshot import Reading, Snapshot
from slem_widgets.state import ExplorerState


@dataclass(frozen=True, eq=False)
class Scene:
    document: Document
    snapshot: Snapshot
    options: dict[str, Any]
    truth: Any

    @classmethod
    def of(cls, state: ExplorerState) -> "Scene":
        """Waits for a fit that is under way."""
        if state.closed:
            raise SlemError("This explorer is closed. Run its cell again to open a new one.")
        state.learner  # noqa: B018 - reading it waits
        with state.guard():
            if state.stale:
                raise SlemError(f"There are no numbers to export yet. {state.error}".strip())
            return cls(state.document, state.snapshot, state.options, state.truth)

    @property
    def learner(self) -> slem.DAGLearner:
        return self.snapshot.learner

    @property
    def asked(self) -> tuple[str, ...]:
        """The treatment and the outcome, or nothing while either is missing."""
        treatment, outcome = self.document.treatment, self.document.outcome
        return () if treatment is None or outcome is None else (treatment, outcome)

    @cached_property
    def estimate(self) -> Any:
        """The headline's Estimate. None if there is no question, or slem refuses it."""
        try:
            return self.snapshot.effect(self.document) if self.asked else None
        except SlemError:
            return None

    def query(self, but: str | None = None) -> Query:
        return Query.about(self.document, self.snapshot, self.truth, but)

    @cached_property
    def reading(self) -> Reading:
        return self.snapshot.read(self.document.interventions)
