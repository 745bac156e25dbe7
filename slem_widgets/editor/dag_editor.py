"""The editor as a view: it redraws from the state, and turns the browser's requests into edits."""

from collections.abc import Callable
from itertools import chain, count
from typing import Any

import networkx as nx
from traitlets import Bool

import slem
from slem.drawing.layout import free_position
from slem.drawing.picture import Picture
from slem_widgets.editor import scene
from slem_widgets.editor.canvas import Controller, Surface
from slem_widgets.state import ExplorerState
from slem_widgets.view import View


class DAGEditor(View):
    """Draw and edit a DAG, with each arrow's effect on it.

    Parameters
    ----------
    source : Explorer, ExplorerState, DataFrame or fitted DAGLearner
        What to edit. Given data, the editor makes its own `state`, and closes it when closed.
    dag, **options
        With data only: the starting graph, and any other argument of `Explorer`.

    Examples
    --------
    >>> editor = DAGEditor(data, "X -> Y")
    >>> editor.state.edges
    [('X', 'Y')]
    """

    show_paths = Bool(False, help="Colour the question's paths in place of the effects.")

    def __init__(self, source: Any, dag: Any = None, *, active: bool = True, **options: Any):
        self._owns_state = not isinstance(getattr(source, "state", source), ExplorerState)
        if not self._owns_state and (dag is not None or options):
            raise slem.SlemError(
                "An editor shows the DAG and options of the explorer that it is given. "
                "Use DAGEditor(explorer), or DAGEditor(data, dag) for one that stands alone."
            )
        state = ExplorerState(source, dag, **options) if self._owns_state else source
        super().__init__(state, active=active)
        self._shows_errors = True
        self._picture: Picture | None = None
        self._controller = Controller()
        self._controller.on_msg(self._on_request)
        self.add_class("slem-editor")
        self.show(Surface(), self._controller)
        self.observe(self._on_view_change, "show_paths")
        self.watch("adjusted", self._follow_adjustment)
        self.watch("data", self._draw_columns)
        self.watch("presentation", self._draw_size)
        self.watch(
            "dag variables snapshot stale treatment outcome adjusted highlight suggestions "
            "can_undo can_redo",
            self._draw_scene,
        )
        self.watch("interventions reading stale", self._draw_doing)
        self.watch("error failure", self._draw_problem)

    def embed(self) -> None:
        """Leave the stylesheet, and the text of errors, to the explorer around this editor."""
        super().embed()
        self._shows_errors = False

    def tidy(self) -> None:
        """Lay the graph out afresh, as one step that can be undone."""
        self.state.move(slem.tidy_positions(self.state.document.marked_dag()))

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            super().close()
            if self._owns_state:
                self.state.close()

    def _draw_scene(self) -> None:
        described, self._picture = scene.describe_scene(self.state, self.show_paths, self._picture)
        self._controller.scene = described

    def _draw_doing(self) -> None:
        self._controller.doing = scene.describe_doing(self.state)

    def _draw_problem(self) -> None:
        self._controller.problem = scene.describe_problem(self.state, self._shows_errors)

    def _draw_columns(self) -> None:
        self._controller.columns = [name for name in self.state.data if isinstance(name, str)]

    def _draw_size(self) -> None:
        self._controller.presentation = self.state.presentation

    def _follow_adjustment(self) -> None:
        # Whoever chooses their own adjustment wants to see the paths open and close.
        if self.state.adjusted is not None:
            self.show_paths = True

    def _on_view_change(self, _: Any) -> None:
        with self.state.guard():
            self._draw(self._draw_scene)

    def _on_request(self, _: Any, request: dict[str, Any], __: Any) -> None:
        state = self.state
        actions: dict[str, Callable[..., None]] = {
            "add_arrow": state.add_arrow,
            "remove_arrow": state.remove_arrow,
            "reverse_arrow": state.reverse_arrow,
            "remove_variable": state.remove_variable,
            "set_type": state.set_type,
            "undo": state.undo,
            "redo": state.redo,
            "tidy": self.tidy,
            "add_columns": self._add_columns,
            "add_unmeasured": self._add_unmeasured,
            "move": self._move,
            "adjust": self._adjust,
            "show_paths": lambda on: setattr(self, "show_paths", on),
            "dismiss": lambda: setattr(state, "error", ""),
        }
        if not state.closed:
            with state.by_mouse(), state.guard():
                actions[request["action"]](*request["arguments"])
            self._controller.send({"answered": request["action"]})

    def _add(self, names: list[str], near: list[float] | None, **attributes: Any) -> None:
        dag = nx.DiGraph(self.state.dag)
        for name in names:
            placed = dict(dag.nodes(data="pos"))
            pos = free_position(placed, name, (near[0], near[1]) if near else None)
            dag.add_node(name, pos=pos, **attributes)
        self.state.change(dag=dag)

    def _add_columns(self, names: list[str], near: list[float] | None) -> None:
        self._add([name for name in names if name not in self.state.dag], near)

    def _add_unmeasured(self, name: str, near: list[float] | None) -> None:
        taken = {*self.state.dag, *self.state.data.columns}
        if name in taken:
            raise slem.SlemError(f"{name!r} is taken. Give the unmeasured variable another name.")
        defaults = chain(["U"], (f"U{number}" for number in count(2)))
        self._add([name or next(n for n in defaults if n not in taken)], near, latent=True)

    def _move(self, name: str, x: float, y: float) -> None:
        others = {other: at for other, at in self.state.dag.nodes(data="pos") if other != name}
        self.state.move({name: free_position(others, name, (x, y), snug=True)})

    def _adjust(self, name: str, on: bool) -> None:
        adjusted = scene.find_paths(self.state).adjusted
        self.state.change(adjusted=adjusted | {name} if on else adjusted - {name})
