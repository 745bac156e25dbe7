"""The editor as a view: it redraws from the state, and turns the browser's requests into edits."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import networkx as nx
from traitlets import Bool

from slem.drawing.boxes import Point
from slem.drawing.layout import FRAME, free_position, rows_below, tidy_positions
from slem.drawing.picture import Picture
from slem.errors import SlemError
from slem.graph.changes import unmeasured_name
from slem_widgets.editor.surface import Controller, Surface
from slem_widgets.present import scene
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.pipeline import Phase
from slem_widgets.state.rivals import try_change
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
    >>> from slem.datasets import linear
    >>> editor = DAGEditor(linear(200).data, "X -> Y")
    >>> editor.state.edges
    [('X', 'Y')]
    >>> editor.close()
    """

    show_paths = Bool(False, help="Colour the question's paths in place of the effects.")

    def __init__(self, source: Any, dag: Any = None, *, active: bool = True, **options: Any):
        self._owns_state = not isinstance(getattr(source, "state", source), ExplorerState)
        if not self._owns_state and (dag is not None or options):
            raise SlemError(
                "An editor shows the DAG and options of the explorer that it is given. "
                "Use DAGEditor(explorer), or DAGEditor(data, dag) for one that stands alone."
            )
        state = ExplorerState(source, dag, **options) if self._owns_state else source
        super().__init__(state, active=active)

    def build(self) -> None:
        self._shows_errors, self._picture_wanted = True, False
        self._picture: Picture | None = None
        self._controller = Controller()
        self.on_request(self._controller, self._carry_out)
        self.add_class("slem-editor")
        self.show(Surface(), self._controller)
        self.observe(lambda _: self.redraw(self._draw_scene), "show_paths")
        self.watch("adjusted", self._follow_adjustment)
        self.watch("data columns var_types design variables", self._draw_columns)
        self.watch("presentation", self._draw_size)
        self.watch(
            "dag variables units arrows stale preview asked treatment outcome adjusted highlight "
            "suggestions doubts data can_undo can_redo",
            self._draw_scene,
        )
        self.watch("reading stale preview outcome level", self._draw_doing)
        self.watch("interventions", self._drop_notes)
        self.watch("doubts doubt", self._light_mark)
        self.watch("error failure", self._draw_problem)
        self.watch("phase asked estimate refusal arrows", self._send_picture)

    def embed(self) -> Self:
        """Leave the stylesheet, and the text of errors, to the explorer around this editor."""
        self._shows_errors = False
        return super().embed()

    def tidy(self, frame: Point = FRAME) -> None:
        """Lay the graph out afresh to fill a frame, as one step that can be undone."""
        self.state.move(tidy_positions(self.state.document.marked_dag(), frame))

    def _draw_scene(self) -> None:
        described, self._picture = scene.describe_scene(self.state, self.show_paths, self._picture)
        self._controller.scene = described

    def _draw_doing(self) -> None:
        if self.state.waiting:  # the last notes stay, faded, until there are new ones
            self._controller.doing = self._controller.doing | {"stale": True}
        else:
            self._controller.doing = scene.describe_doing(self.state)

    def _drop_notes(self) -> None:
        if not self.state.interventions:
            self._controller.doing = {"notes": []}

    def _light_mark(self) -> None:
        doubts, doubt = self.state.doubts, self.state.doubt
        self._controller.lit_mark = doubts.index(doubt) + 1 if doubt in doubts else 0

    def _draw_problem(self) -> None:
        self._controller.problem = scene.describe_problem(self.state, self._shows_errors)

    def _draw_columns(self) -> None:
        self._controller.unusable = list(self.state.unusable)
        document = self.state.document
        # The weights, and the other half of a time that is drawn, are in use already.
        used = {document.design.get("weights"), *map(document.follow_up_of, document.dag)}
        spare = used - set(document.dag)
        self._controller.columns = [name for name in self.state.columns if name not in spare]

    def _draw_size(self) -> None:
        self._controller.presentation = self.state.presentation

    def _follow_adjustment(self) -> None:
        # Whoever chooses their own adjustment wants to see the paths open and close.
        if self.state.adjusted is not None:
            self.show_paths = True

    def _carry_out(self, request: dict[str, Any]) -> None:
        state = self.state
        actions: dict[str, Callable[..., None]] = {
            "add_arrow": state.add_arrow,
            "remove_arrow": state.remove_arrow,
            "reverse_arrow": state.reverse_arrow,
            "moderate": state.moderate,
            "remove_variable": state.remove_variable,
            "set_type": state.set_type,
            "set_unit": lambda name, unit: state.set_unit(name, unit.strip()),
            "try_change": partial(try_change, state),
            "picture": self._want_picture,
            "undo": state.undo,
            "redo": state.redo,
            "tidy": self.tidy,
            "add_column": self._add_column,
            "add_columns": self._add_columns,
            "add_unmeasured": self._add_unmeasured,
            "move": self._move,
            "adjust": state.adjust_for,
            "show_paths": lambda on: setattr(self, "show_paths", on),
            "dismiss": lambda: setattr(state, "error", ""),
        }
        with state.by_mouse():  # a refused request is answered too
            actions[request["action"]](*request["arguments"])
        self._controller.send({"answered": request["action"]})

    def _want_picture(self) -> None:
        self._picture_wanted = True
        self._send_picture()

    def _send_picture(self) -> None:
        """It waits for the numbers of this drawing and of all the rows."""
        phase = self.state.phase
        answering = phase is Phase.READY and (self.state.estimating or self.state.arrows is None)
        if self._picture_wanted and (answering or phase in (Phase.FITTING, Phase.PREVIEW)):
            self._controller.pending = "The picture will be saved once its numbers are ready."
        elif self._picture_wanted:
            self._picture_wanted, self._controller.pending = False, ""
            self._controller.send({"picture": scene.scene_svg(self.state, self.show_paths)})

    def _place(self, name: str, near: Point | None) -> Point:
        return free_position(dict(self.state.dag.nodes(data="pos")), name, near)

    def _add_column(self, name: str, near: Point | None) -> None:
        if name not in self.state.dag:  # a double click asks twice
            self.state.add_variable(name, pos=self._place(name, near))

    def _add_columns(self, names: list[str]) -> None:
        state = self.state
        added = [name for name in names if name not in state.dag]
        dag = nx.DiGraph(state.dag)
        for name, pos in rows_below(dict(dag.nodes(data="pos")), added).items():
            dag.add_node(name, pos=pos)
        state.change(dag=dag)

    def _add_unmeasured(self, name: str, near: Point | None) -> None:
        taken = {*self.state.dag, *self.state.columns}
        if name in taken:
            raise SlemError(f"{name!r} is taken. Give the unmeasured variable another name.")
        name = name or unmeasured_name(taken)
        self.state.add_variable(name, latent=True, pos=self._place(name, near))

    def _move(self, name: str, x: float, y: float) -> None:
        others = {other: at for other, at in self.state.dag.nodes(data="pos") if other != name}
        self.state.move({name: free_position(others, name, (x, y), snug=True)})
