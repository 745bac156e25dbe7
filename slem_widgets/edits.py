"""The editor's gestures, each as one checked change to the document."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import networkx as nx

import slem
from slem import SlemError
from slem_widgets.document import require
from slem_widgets.updates import Updates

Position = tuple[float, float]


class Edits(Updates):
    """The part of ExplorerState that turns gestures into changes."""

    @contextmanager
    def _redrawing(self) -> Iterator[nx.DiGraph]:
        with self._changing():
            dag = nx.DiGraph(self.document.dag)
            yield dag
            self.change(dag=dag)

    def add_arrow(self, source: str, target: str) -> None:
        with self._redrawing() as dag:
            dag.add_edge(source, target)

    def remove_arrow(self, source: str, target: str) -> None:
        with self._redrawing() as dag:
            _remove_arrow(dag, source, target)

    def reverse_arrow(self, source: str, target: str) -> None:
        with self._redrawing() as dag:
            _remove_arrow(dag, source, target)
            dag.add_edge(target, source)

    def add_variable(self, name: str, latent: bool = False, pos: Position | None = None) -> None:
        with self._redrawing() as dag:
            if name in dag:
                raise SlemError(f"{name!r} is already in the graph.")
            if latent and name in self.data.columns:
                raise SlemError(f"{name!r} is a column. Give the unmeasured variable another name.")
            dag.add_node(name, pos=pos, **({"latent": True} if latent else {}))

    def remove_variable(self, name: str) -> None:
        with self._redrawing() as dag:
            require(dag, name)
            dag.remove_node(name)

    def move(self, positions: Mapping[str, Position]) -> None:
        with self._redrawing() as dag:
            for name, position in positions.items():
                require(dag, name)
                dag.nodes[name]["pos"] = position

    def set_type(self, name: str, kind: str) -> None:
        with self._changing():
            require(self.document.measured, name, "a measured variable of the DAG")
            self.change(var_types={**self.document.var_types, name: kind})

    def set_edges(self, edges: Any) -> None:
        """Replace the arrows. Variables keep their places, also when left unconnected."""
        given = slem.as_dag(edges)
        with self._redrawing() as dag:
            dag.clear_edges()
            dag.update(given)

    def intervene(self, name: str, value: Any) -> None:
        with self._changing():
            self.change(interventions={**self.document.interventions, name: value})

    def release(self, name: str) -> None:
        """Leave a variable as observed."""
        with self._changing():
            held = self.document.interventions
            self.change(interventions={key: held[key] for key in held if key != name})

    def undo(self) -> None:
        with self._changing():
            if self._history.past:
                document = self.document.redrawn_as(self._history.past[-1])
                self._apply(document, self._history.after_undo(self.document))

    def redo(self) -> None:
        with self._changing():
            if self._history.future:
                document = self.document.redrawn_as(self._history.future[-1])
                self._apply(document, self._history.after_redo(self.document))


def _remove_arrow(dag: nx.DiGraph, source: str, target: str) -> None:
    if not dag.has_edge(source, target):
        raise SlemError(f"There is no arrow from {source!r} to {target!r}.")
    dag.remove_edge(source, target)
