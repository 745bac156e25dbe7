"""The numbers behind the screen: one fit, and what it says under the current interventions."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import slem
from slem_widgets.document import Document

PREVIEW_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Reading:
    """One simulation of the interventions, beside the same rows left as observed.

    `changes` holds each descendant's change in mean (for a discrete one, in the probability of
    its last level), or None where that is not identified. `preview` means `rows` is a sample.
    """

    interventions: dict[str, Any]
    rows: pd.DataFrame
    simulation: Any
    baseline: Any
    changes: dict[str, float | None]
    preview: bool
    _draws: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def draws(self, name: str) -> np.ndarray:
        """The simulation's draws of a continuous variable, made once."""
        if name not in self._draws:
            self._draws[name] = np.asarray(self.simulation.draws(name), dtype=float)
        return self._draws[name]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A fitted learner and its path effects, without intervals."""

    learner: Any
    path_effects: pd.DataFrame
    _baselines: dict[bool, tuple[set[str], Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, learner: Any) -> "Snapshot":
        return cls(learner, learner.path_effects(intervals=False))

    @cached_property
    def _sample(self) -> pd.DataFrame:
        return self.learner.data_.sample(PREVIEW_ROWS, random_state=0)

    def effect(self, document: Document, **options: Any) -> Any:
        adjust = None if document.adjusted is None else set(document.adjusted)
        options = {"adjust": adjust, **options}
        return self.learner.effect(document.treatment, document.outcome, **options)

    def read(self, interventions: dict[str, Any], quick: bool = False) -> Reading:
        preview = quick and len(self.learner.data_) > PREVIEW_ROWS
        rows = self._sample if preview else self.learner.data_
        simulation = self.learner.simulate(rows, interventions)
        names, baseline = self._baselines.get(preview, (None, None))
        if baseline is None or names != set(interventions):
            baseline = self.learner.simulate(rows, dict.fromkeys(interventions, slem.Shift(0)))
            self._baselines[preview] = (set(interventions), baseline)
        changes: dict[str, float | None] = dict.fromkeys(simulation.refused)
        for name in simulation.affected:
            if name not in changes and name not in interventions:
                # Row by row, since a row that lacks the treatment has no baseline.
                change = simulation.expected(name) - baseline.expected(name)
                known = change[~np.isnan(change)]
                changes[name] = float(known.mean()) if len(known) else np.nan
        return Reading(interventions, rows, simulation, baseline, changes, preview)
