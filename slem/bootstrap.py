"""The paper's bootstrap: every replicate refits every ensemble from scratch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from slem.dag_learner import DAGLearner
from slem.data.frames import respelled
from slem.data.weighting import mean_of_known
from slem.errors import SlemError, require_count
from slem.estimators.arrows import path_effects
from slem.formats.reading import DagLike
from slem.inference.estimates import Estimates
from slem.inference.resampling import Resampler
from slem.model.model import Model
from slem.model.propagation import simulate
from slem.progress import monitor, tracked
from slem.questions.interventions import read_interventions

_ATTEMPTS = 25


class _Run(NamedTuple):
    """What one fit gives, and the numbers that stand for it."""

    frame: pd.DataFrame
    numbers: pd.Series


class BootstrapResult(Mapping[int, pd.DataFrame]):
    """Each replicate's table, by replicate number. `original` is the whole data's."""

    def __init__(
        self, original: _Run, replicates: list[_Run], shrink: float, task: "_Task"
    ) -> None:
        self.original, self._whole = original
        self._replicates = dict(enumerate(replicates))
        self._shrink, self._by_arrow = shrink, not task.interventions
        self._table, self._units = task.model.table, task.resampler.units

    def summary(self, confidence: float = 0.95) -> pd.DataFrame:
        """The whole data's estimates, with intervals from the replicates' spread.

        With a subsample of m out of n rows, the spread is scaled by sqrt(m / n).
        """
        if not 0 < confidence < 1:
            raise SlemError(f"confidence must lie between 0 and 1, not {confidence!r}.")
        whole, runs = self._whole, self._replicates.values()
        values = pd.DataFrame([run.numbers for run in runs], columns=whole.index)
        found = Estimates.of_replicates(
            whole.to_numpy(), self._table, values.to_numpy(), self._units, self._shrink
        )
        table = found.to_frame(1 - confidence).set_axis(whole.index)
        table["replicates"] = values.count()
        if self._by_arrow:
            return self.original[["source", "target", "contrast"]].join(table)
        return table

    def __getitem__(self, number: int) -> pd.DataFrame:
        return self._replicates[number].frame

    def __iter__(self) -> Iterator[int]:
        return iter(self._replicates)

    def __len__(self) -> int:
        return len(self._replicates)

    def __repr__(self) -> str:
        return f"{len(self)} bootstrap replicates\n{self.summary()}"


def bootstrapper(
    num_bootstraps: int,
    subsample_size: int | None = None,
    *,
    data: pd.DataFrame,
    dag: DagLike,
    var_types: Mapping[str, str] | None = None,
    k: int = 5,
    int_nodes_val: Mapping[str, Any] | None = None,
    int_nodes_valb: Mapping[str, Any] | None = None,
    learner_list: Sequence[Any] | None = None,
    baseline: bool = False,
    seed: int = 42,
    n_jobs: int | None = -1,
    missing: str = "allow",
    horizon: Any = None,
    **design: Any,
) -> BootstrapResult:
    """Refit to resamples of `subsample_size` rows (by default, as many as the data have).

    Each replicate gives its path effects; with `int_nodes_val`, its interventional frame; with
    `int_nodes_valb` too, that frame minus the first. Replicates run in processes, or on whatever
    backend `joblib.parallel_config` names. `groups`, `weights` and the rest of the `design` are as
    for `DAGLearner.fit`.
    """
    require_count("num_bootstraps", num_bootstraps, 1)
    if subsample_size is not None:
        require_count("subsample_size", subsample_size, 2)
    if int_nodes_val is None and int_nodes_valb is not None:
        raise SlemError("int_nodes_valb is compared with int_nodes_val, so give that too.")
    learner = DAGLearner(dag, var_types, k, learner_list, baseline, seed, missing=missing)
    learner.fit(data, **design)
    learner = learner if horizon is None else learner.at_horizon(horizon)
    model = learner._model
    if subsample_size is not None and model.table.strata is not None:
        raise SlemError("A resample keeps the size of each stratum. Leave out subsample_size.")
    given = [each for each in (int_nodes_val, int_nodes_valb) if each is not None]
    interventions = [respelled(each, model.dag) for each in given]
    for each in interventions:  # refusals and warnings come now, and once
        for time in model.times.values():
            time.require_horizon()
        learner.infer(data, each)
    resampler = Resampler(model.table, seed)
    share = 1 if subsample_size is None else subsample_size / len(resampler.rows)
    units = max(round(share * resampler.units), 2)
    unfitted = Model(model.dag, model.table, model.options)
    task = _Task(unfitted, resampler, units, interventions)
    # As one array, the task reaches processes through a file: it would fill their pipe, and an
    # interrupt would leave the writer stuck. It is bound to the function because Dask keeps a
    # large argument on one worker, and loses it with that worker.
    packed = np.frombuffer(cloudpickle.dumps(task), dtype=np.uint8)
    jobs = (delayed(partial(_replicate, packed))(number) for number in range(num_bootstraps))
    finished = Parallel(n_jobs, return_as="generator", max_nbytes=1000)(jobs)
    replicates = list(tracked(finished, num_bootstraps, "Bootstrap"))
    return BootstrapResult(task.answer(model), replicates, (units / resampler.units) ** 0.5, task)


def _replicate(packed: np.ndarray, number: int) -> _Run:
    return cloudpickle.loads(packed.tobytes()).replicate(number)


@dataclass(frozen=True)
class _Task:
    model: Model
    resampler: Resampler
    units: int
    interventions: list[Mapping[str, Any]]

    def replicate(self, number: int) -> _Run:
        """Draw again if a resample lacks what the question needs, such as a rare level."""
        for attempt in range(_ATTEMPTS):
            try:
                with monitor(lambda fraction, text: None):
                    table = self.resampler.draw(number, attempt, units=self.units)
                    return self.answer(Model(self.model.dag, table, self.model.options))
            except SlemError as error:
                problem = error
        raise SlemError(f"Resamples keep failing; try a larger subsample_size. {problem}")

    def answer(self, model: Model) -> _Run:
        if not self.interventions:
            arrows = path_effects(model, intervals=False, standardise=False)
            return _Run(arrows, arrows["estimate"])
        frame = self._frame(model)
        numbers = frame.select_dtypes(["number", "bool"]).astype(float)
        return _Run(frame, numbers.apply(mean_of_known, raw=True, args=(model.table.weights,)))

    def _frame(self, model: Model) -> pd.DataFrame:
        runs = [
            simulate(model, model.table, read_interventions(model.variable, each))
            for each in self.interventions
        ]
        if len(runs) == 1:
            return runs[0].frame()
        changes = {}
        for name, variable in model.table.variables.items():
            levels = variable.levels[-len(variable.columns) :] or (None,)
            for column, level in zip(variable.columns, levels, strict=True):
                changes[column] = runs[1].expected(name, level) - runs[0].expected(name, level)
        return pd.DataFrame(changes, index=model.table.data.index)
