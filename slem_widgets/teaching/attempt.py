"""A scenario as it stood on screen, as a value that can be kept, restored and marked."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from slem.inference.estimate import Estimate
from slem.scenarios import Feedback, Scenario
from slem_widgets.saving.study import Study
from slem_widgets.state.document import Document

UNTOUCHED = datetime.fromtimestamp(0, UTC)  # so that a fresh page never passes for newer work


def moment_after(*earlier: datetime) -> datetime:
    """The time of new work, which must outrank the old even if that came from a fast clock."""
    return max([datetime.now(UTC), *(at + timedelta(microseconds=1) for at in earlier)])


@dataclass(frozen=True)
class Attempt:
    """The drawing and question, and the sample behind them.

    `parameters` has only those that the student moved, so it gives no secret away. `estimate` is
    their answer to the scenario's own question, if they had one.
    """

    document: Document
    rows: int
    seed: int = 0
    parameters: dict[str, float] = field(default_factory=dict)
    revealed: bool = False
    estimate: float | None = None
    at: datetime = field(default_factory=partial(datetime.now, UTC))

    @property
    def work(self) -> tuple[Any, ...]:
        """All that the student chose."""
        return Study(self.document).to_json(), self.rows, self.seed, self.parameters, self.revealed

    def feedback(self, scenario: Scenario) -> Feedback:
        """The mark, in the world as it then was."""
        return self._world(scenario).feedback(self.document.dag, *self._choices(scenario))

    def estimated(self, scenario: Scenario, **learner_options: Any) -> Estimate:
        """What the drawing makes of the scenario's question, worked out afresh."""
        world, dag = self._world(scenario), self.document.dag
        data = world.sample(self.rows, self.seed)
        return world.estimate(data, dag, *self._choices(scenario), **learner_options)

    def completed_by(self, later: "Attempt") -> "Attempt":
        """With the estimate that was still on its way, if `later` has it for the same analysis."""
        ours, theirs = ((each.rows, each.seed, each.parameters) for each in (self, later))
        document = later.document
        same = self.document.same_assumptions(document) and self.document.same_question(document)
        if self.estimate is None and same and ours == theirs:
            return replace(self, estimate=later.estimate)
        return self

    def _world(self, scenario: Scenario) -> Scenario:
        return scenario.with_parameters(**self.parameters) if self.parameters else scenario

    def _choices(self, scenario: Scenario) -> tuple[Any, Any]:
        """The adjustment and the instrument. Those chosen for another question do not count."""
        document = self.document
        outcomes = document.outcome, document.follow_up_of(document.outcome)
        own = document.treatments == scenario.treatments and scenario.outcome in outcomes
        return (document.adjusted, document.instrument) if own else (None, None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Attempt):
            return NotImplemented
        return (self.work, self.estimate, self.at) == (other.work, other.estimate, other.at)
