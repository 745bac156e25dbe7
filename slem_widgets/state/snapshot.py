"""The numbers behind the screen: one fit, and what it says under the current interventions."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from slem.dag_learner import DAGLearner
from slem.data.table import Table
from slem.data.variables import Variable
from slem.data.weighting import mean_of_known
from slem.errors import NotIdentifiedError, SlemError
from slem.model.gaps import Gaps
from slem.questions.interventions import Shift
from slem_widgets.runtime.memory import release_memory
from slem_widgets.state.arrow_table import arrow_strengths, with_displays
from slem_widgets.state.sampling import PREVIEW_ROWS

_TABLES_KEPT = 16


@dataclass(frozen=True, eq=False)
class WhatIf:
    """One simulation of the interventions.

    `changes` holds each descendant's change in mean from the same rows as observed (for a discrete
    one, in the probability of its counted level), or None where that is not identified.
    `preview` means that `rows` is a sample. `undecided` are the descendants that a model of a
    sample cannot simulate, though one of all the rows may.
    """

    interventions: dict[str, Any]
    rows: pd.DataFrame
    simulation: Any
    changes: dict[str, float | None]
    preview: bool
    as_observed: Any
    undecided: frozenset[str] = frozenset()
    _draws: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def change(self, name: str, level: Any = None) -> float:
        """Row by row, since a row that lacks the treatment has no value as observed."""
        change = self.simulation.expected(name, level) - self.as_observed.expected(name, level)
        return mean_of_known(change, self.simulation.weights)

    def draws(self, name: str) -> np.ndarray:
        """The simulation's draws of a continuous variable, made once."""
        if name not in self._draws:
            self._draws[name] = np.asarray(self.simulation.draws(name), dtype=float)
        return self._draws[name]


@dataclass(frozen=True, eq=False)
class Slide:
    """The interventions while the slider of `variable` is moving, ahead of their simulation."""

    interventions: dict[str, Any]
    variable: Variable
    rows: Table  # those that a drag simulates


class Snapshot:
    """A fitted learner with its path effects, and the latest tables that were asked of it.

    A learner of a sample `stands_for` so many rows. It is 0 for a learner of them all.
    """

    def __init__(self, learner: DAGLearner, stands_for: int = 0) -> None:
        self.learner, self.variables, self.stands_for = learner, learner.variables_, stands_for
        self._arrows: pd.DataFrame | None = None
        # Read once, for every slider move.
        self.every_row = as_rows(learner.table_, self.variables)
        self._as_observed: dict[bool, tuple[set[str], Any]] = {}
        self._tables: deque[tuple[object, pd.DataFrame]] = deque(maxlen=_TABLES_KEPT)

    @property
    def has_arrows(self) -> bool:
        return self._arrows is not None

    def arrows(self) -> pd.DataFrame:
        """The path effects. At first they can take longer than the fit, so call it in a job."""
        if self._arrows is None:
            self._arrows = with_displays(self.learner.path_effects(), self.variables)
        return self._arrows

    @property
    def rows_for_a_drag(self) -> Table:
        thinned = self.every_row.size > PREVIEW_ROWS and not self.stands_for
        return self._sample if thinned else self.every_row

    def what_if(self, interventions: dict[str, Any], quick: bool = False) -> WhatIf:
        rows = self.rows_for_a_drag if quick else self.every_row
        preview = rows is not self.every_row or self.stands_for > 0
        simulation = self.learner.simulate(rows, interventions)
        names, as_observed = self._as_observed.get(preview, (None, None))
        if as_observed is None or names != set(interventions):
            as_observed = self.learner.simulate(rows, dict.fromkeys(interventions, Shift(0)))
            self._as_observed[preview] = (set(interventions), as_observed)
        refused = simulation.refused
        changes: dict[str, float | None] = {n: None for n in refused if self.is_sure_of(refused[n])}
        undecided = frozenset(refused.keys() - changes.keys())
        found = WhatIf(
            interventions, rows.data, simulation, changes, preview, as_observed, undecided
        )
        for name in simulation.affected:
            if name not in refused and name not in interventions:
                changes[name] = found.change(name)
        return found

    def is_sure_of(self, refusal: SlemError) -> bool:
        """A sample is sure only of an open path, and not of one that its own gaps suggest."""
        if not self.stands_for:
            return True
        by_path = isinstance(refusal, NotIdentifiedError) and bool(refusal.path)
        return by_path and not Gaps(self.learner.dag, self.every_row, allowed_for=True).reasons

    def table(self, method: str, **keywords: Any) -> pd.DataFrame:
        """Call the learner's `method`. It may fit models, so call it in a job."""
        key = (method, keywords)
        for earlier, table in list(self._tables):
            if earlier == key:
                return table
        release_memory(self.every_row.size)
        table = getattr(self.learner, method)(**keywords)
        release_memory(self.every_row.size)
        self._tables.append((key, table))
        return table

    def few_of(self, inside: np.ndarray, most: int = PREVIEW_ROWS) -> Table:
        """Those rows, or a fixed sample of them that describes the same population."""
        table, rows = self.every_row, pd.Series(np.flatnonzero(inside))
        if len(rows) <= most:
            return table.take(rows.to_numpy())
        if not table.weighted:
            return table.take(rows.sample(most, random_state=0).to_numpy())
        # Drawn by weight, since an even draw could miss the few rows that count the most.
        drawn = rows.sample(most, replace=True, weights=table.weights[rows], random_state=0)
        return table.take(drawn.to_numpy(), weights=np.ones(most))

    @cached_property
    def strengths(self) -> dict[tuple[str, str], float]:
        """Each arrow's rough standardised size, by least squares. It serves only to rank them."""
        return arrow_strengths(self.learner.dag, self._sample)

    @cached_property
    def _sample(self) -> Table:
        return self.few_of(np.ones(self.every_row.size, bool))


def as_rows(table: Table, variables: Mapping[str, Variable]) -> Table:
    """A fitted table as `simulate` would read its frame: with the weights, and without groups."""
    return Table(table.data, variables, weights=table.weights if table.weighted else None)
