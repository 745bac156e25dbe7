"""The same analyses on sample after sample, so that bias can be told from chance."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.observable import Field, Observable

ANALYSES = ("naive", "yours", "experiment")
MOST_KEPT = 200
_FIRST_SEED = 1_000_000  # far from the seeds that "New sample" steps through


class Repeats(Observable):
    """Estimates under one setting. Another world, size, DAG or question starts a new pile."""

    updates = Field(0, read_only=True)  # counts the times that there was news

    def __init__(self, state: ExplorerState) -> None:
        super().__init__(state.scheduler)
        self.state = state
        self.waiting: list[int] = []
        self._estimates: dict[int, list[float]] = {}
        self._next_seed = _FIRST_SEED
        self._setting: Any = None
        self._document = state.document
        self._scenario: Scenario | None = None
        self._rows = 0

    @property
    def table(self) -> pd.DataFrame:
        """A row for each sample's seed and a column for each analysis; NaN where it refused."""
        rows = dict(self._estimates)
        return pd.DataFrame(list(rows.values()), list(rows), list(ANALYSES), dtype=float)

    def follow(self, scenario: Scenario | None, rows: int, seed: int) -> None:
        """Take note of the sample on screen."""
        document, setting = self.state.document, scenario and (scenario.world.parameters, rows)
        before = self._document
        same_analysis = document.same_assumptions(before) and document.same_question(before)
        if setting != self._setting or not same_analysis:
            self._estimates, self.waiting = {}, []
        self._setting, self._document = setting, document
        self._scenario, self._rows = scenario, rows
        if scenario and seed not in self._estimates and seed not in self.waiting:
            self.waiting.insert(0, seed)
        self._continue()

    def request(self, samples: int) -> None:
        if self._scenario is None:
            raise SlemError("Choose a treatment and an outcome first.")
        samples = max(0, min(samples, MOST_KEPT - len(self.waiting)))
        self.waiting += range(self._next_seed, self._next_seed + samples)
        self._next_seed += samples
        self._continue()

    def stop(self) -> None:
        with self.state.as_one():
            self.waiting = []
            self._continue()

    def _continue(self) -> None:
        state = self.state
        if self._scenario and self.waiting and not state.stale:
            seed = self.waiting[0]
            work = partial(_analyse, self._scenario, state.analysis(), self._rows, seed)
            state.compute("repeats", work, partial(self._add, seed), Priority.IDLE)
        else:
            self.scheduler.cancel("repeats")
        self._publish(updates=self.updates + 1)

    def _add(self, seed: int, estimates: list[float]) -> None:
        self.waiting.remove(seed)
        self._estimates[seed] = estimates
        if len(self._estimates) > MOST_KEPT:
            del self._estimates[next(iter(self._estimates))]
        self._continue()


def _analyse(scenario: Scenario, analysis: Analysis, rows: int, seed: int) -> list[float]:
    data, learner = scenario.sample(rows, seed), analysis.learner

    def yours() -> Any:
        on_screen = analysis.effect()
        if data.equals(learner.data_) or on_screen.assumed:
            return on_screen
        asked, options = analysis.arguments("effect"), learner.get_params()
        whole = data.notna().all(axis=None) and not learner.design_.events
        if analysis.by_adjustment and whole:  # given its set, that needs no model of any arrow
            options["dag"] = nx.create_empty_copy(learner.dag)
            asked["adjust"] = on_screen.adjusted_for
        return DAGLearner(**options).fit(data, **learner.design_.keywords).effect(**asked)

    naive, trial = partial(scenario.naive_estimate, data), partial(scenario.experiment, rows, seed)
    return [_number(way, analysis) for way in (naive, yours, trial)]


def _number(way: Callable[[], Any], analysis: Analysis) -> float:
    """NaN also for an analysis that answers another question than the one on screen."""
    try:
        asked, found = analysis.question, way()
    except SlemError:  # a refused question, or a small sample with an empty arm
        return np.nan
    own, wanted = (replace(each, instrument=()).keywords for each in (found.question, asked))
    return float(found.estimate) if own == wanted else np.nan
