"""A DAG with data behind it: the source of every fitted mechanism."""

import threading
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial

import networkx as nx
from joblib import Parallel, delayed

from slem.data.table import Table
from slem.data.variables import Variable
from slem.determinism import one_blas_thread
from slem.graph.dag import causal_order
from slem.graph.identification import inputs_of
from slem.model.cache import Cache
from slem.model.mechanism import Mechanism, Options, usable_rows
from slem.progress import checkpoint, monitor, tracked
from slem.questions.subgroup import measured

# Below this, threads spend longer waiting for the interpreter than they save.
_ROWS_FOR_THREADS = 10_000


@dataclass
class Model:
    dag: nx.DiGraph
    table: Table
    options: Options
    cache: Cache = field(default_factory=Cache)
    mechanisms: dict[str, Mechanism] = field(default_factory=dict)

    def variable(self, name: str) -> Variable:
        return measured(self.dag, self.table.variables, name)

    def mechanism(self, child: str, inputs: Sequence[str]) -> Mechanism:
        variable, parents = key = self._key(child, inputs)
        usual = self.mechanisms.get(child)
        if usual and usual.inputs == parents:
            return usual

        def fit() -> Mechanism:
            with one_blas_thread():
                return Mechanism(variable, parents, self.table, self.options)

        return self.cache.get(key, fit, self._numbers(parents))

    def remember(self) -> None:
        """Put this model's mechanisms back in the cache, which may have been emptied since."""
        for fitted in self.mechanisms.values():
            key = fitted.child, fitted.inputs
            self.cache.get(key, partial(self.mechanisms.get, key[0].name), self._numbers(key[1]))

    def fit(self, n_jobs: int | None, verbose: bool = False) -> None:
        """Fit each measured variable that has measured causes."""
        names = [name for name in causal_order(self.dag) if name in self.table.variables]
        inputs = {name: found for name in names if (found := inputs_of(self.dag, name))}
        new = [name for name in inputs if self._key(name, inputs[name]) not in self.cache]
        for name in new:  # refuse before any slow work
            usable_rows(*self._key(name, inputs[name]), self.table.column)
        if n_jobs is None:
            n_jobs = -1 if self.table.size >= _ROWS_FOR_THREADS else 1
        kept = {name: self.mechanism(name, inputs[name]) for name in inputs if name not in new}
        abandoned, caller = threading.Event(), copy_context()

        def relay(fraction: float | None, text: str) -> None:
            if abandoned.is_set():
                raise KeyboardInterrupt
            caller.copy().run(checkpoint, fraction, text)

        def fit_one(name: str) -> Mechanism:
            with monitor(relay):
                return self.mechanism(name, inputs[name])

        pool = Parallel(n_jobs if len(new) > 1 else 1, backend="threading", return_as="generator")
        try:
            fitted = pool(delayed(fit_one)(name) for name in new)
            kept |= zip(new, list(tracked(fitted, len(new), "Fitting", verbose)), strict=True)
        finally:
            abandoned.set()
        self.mechanisms = {name: kept[name] for name in inputs}

    def _numbers(self, inputs: Sequence[Variable]) -> int:
        return self.table.size * (20 + 2 * sum(len(each.levels) or 1 for each in inputs))

    def _key(self, child: str, inputs: Sequence[str]) -> tuple[Variable, tuple[Variable, ...]]:
        variables = self.table.variables
        return variables[child], tuple(variables[name] for name in inputs)


class Derived(Model):
    """A model whose mechanisms are altered copies of another's, each made when first needed."""

    def __init__(self, model: Model, alter: Callable[[Mechanism], Mechanism]) -> None:
        super().__init__(model.dag, model.table, model.options)
        self._original, self._alter = model, alter

    def mechanism(self, child: str, inputs: Sequence[str]) -> Mechanism:
        def make() -> Mechanism:
            with one_blas_thread():
                return self._alter(self._original.mechanism(child, inputs))

        return self.cache.get((child, tuple(inputs)), make, 0)
