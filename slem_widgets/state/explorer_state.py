"""The one model that every view observes: gesture -> document -> job -> snapshot."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from slem.drawing.boxes import Point
from slem.errors import SlemError
from slem.formats.reading import as_dag
from slem.graph.moderated_paths import moderators_of
from slem.graph.stated_moderators import Moderated, set_moderators, stated_moderators
from slem.questions.interventions import Setting
from slem_widgets.runtime.jobs import Job, Priority
from slem_widgets.runtime.scheduler import Scheduler
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.errors import explain, require
from slem_widgets.state.first_document import DOCUMENT_KEYWORDS, first_revision, fitter_for
from slem_widgets.state.fitter import Fitter
from slem_widgets.state.history import History, redrawn_as
from slem_widgets.state.observable import Field, Observable
from slem_widgets.state.parts import DESIGN
from slem_widgets.state.pipeline import Phase, Pipeline
from slem_widgets.state.revision import Revision


class _Choice(NamedTuple):
    part: str
    before: Revision
    after: Revision


class ExplorerState(Observable):
    """The DAG, the question, the interventions and the numbers that follow from them.

    Takes the arguments of `Explorer`. A change made from Python has finished when it returns,
    or has raised SlemError and changed nothing. Inside `by_mouse()` it returns at once.
    """

    edges = Field([])
    var_types = Field({})  # the types that were given; `variables` has every type
    units = Field({})  # likewise
    design = Field({})  # the keywords of `DAGLearner.fit`
    interventions = Field({})
    treatment = Field()
    outcome = Field()
    control = Field()  # these seven are the keywords of `DAGLearner.effect`
    treated = Field()
    level = Field()
    among = Field()
    scale = Field("difference")
    instrument = Field()
    horizon = Field()
    waves = Field()  # with the first of them as the treatment, all are set together
    moderator = Field()
    adjusted = Field()  # None lets the DAG choose
    pins = Field({})  # {name: DAG} to compare the drawing with. Undo leaves them alone.

    document = Field(read_only=True)  # all of the above, as one value
    dag = Field(read_only=True)  # frozen, and every node has a `pos`
    asked = Field({}, read_only=True)  # changes with any part of the question; empty without one
    data = Field(read_only=True)
    columns = Field([], read_only=True)  # the names that can be placed as measured variables
    variables = Field({}, read_only=True)  # {name: Variable}, without waiting for a fit
    can_undo = Field(False, read_only=True)
    can_redo = Field(False, read_only=True)

    # These two wait for work in progress. Views use `snapshot` and `reading`, which never do.
    learner = Field(read_only=True, awaited=True)
    result = Field(read_only=True, awaited=True)
    snapshot = Field(read_only=True)
    reading = Field(read_only=True)  # the WhatIf of the interventions
    slide = Field(read_only=True)  # a Slide while a slider moves. `reading` then lags a little.
    estimate = Field(read_only=True)  # the question's Estimate, under `adjusted`; None until known
    refusal = Field(read_only=True)  # the error that stands in place of an estimate
    arrows = Field(read_only=True)  # the numbers on the arrows, as in `Analysis.arrows`
    # With many rows, a Preview of this drawing and question. Only views that mark it may use it.
    # While the state is `stale`, `reading` and `arrows` are then the preview's.
    preview = Field(read_only=True)
    first_fit = Field(read_only=True)  # the snapshot or, if it came first, the preview's
    phase = Field(Phase.NO_DATA, read_only=True)
    status = Field("", read_only=True)
    stale = Field(True, read_only=True)  # snapshot and reading are missing, or predate the DAG
    progress = Field(read_only=True)  # the share of a running fit that is done
    rested = Field(0, read_only=True)  # counts the times the interventions came to rest
    closed = Field(False, read_only=True)

    error = Field("")
    failure = Field(read_only=True)  # the exception behind `error`
    highlight = Field(frozenset())  # arrows to light
    suggestions = Field(())  # arrows that the test of the DAG proposes
    doubts = Field(())  # the single changes that are marked on the graph
    doubt = Field()  # the one of them that is pointed at
    said = Field(())  # the notes or refusal that a headline shows, which other views leave out
    estimated_change = Field()  # the Estimate of the interventions, once it has been asked for
    presentation = Field(False)
    comparisons = Field({})  # {label: Estimate} to show beside the answer
    truth = Field()  # the world behind simulated data
    sample = Field({})  # how a scenario's rows were drawn, for the study file

    def __init__(
        self,
        data: Any,
        dag: Any = None,
        treatment: str | None = None,
        outcome: str | None = None,
        moderator: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(Scheduler(self._show_error))
        question = {"treatment": treatment, "outcome": outcome, "moderator": moderator}
        fitter = fitter_for(data, options)
        given = {name: options[name] for name in DOCUMENT_KEYWORDS if name in options}
        first = first_revision(fitter, data, dag, question, **given)
        self._pipeline = Pipeline(first, self.scheduler, self._publish)
        self._last_choice: _Choice | None = None
        with self.in_background():
            self._commit(first)

    # Reading

    @property
    def options(self) -> dict[str, Any]:
        """The learner's options, and those of its `fit`."""
        return self._revision.fitter.options | dict.fromkeys(DESIGN) | self.design

    @property
    def unusable(self) -> dict[str, str]:
        """The columns that cannot be placed, such as identifiers, each with the reason."""
        return self._revision.fitter.unusable(self.document)

    @property
    def arms(self) -> dict[str, Any]:
        """The control and treated values in force, also where they were left to their defaults."""
        return self._revision.arms

    @property
    def settings(self) -> dict[str, Setting]:
        """The interventions, each as the kind that the engine takes it for."""
        return self._revision.settings

    @property
    def adjustment(self) -> Adjustment:
        """The adjustment in force. Raises SlemError while there is no question."""
        return self._revision.adjustment

    @property
    def estimating(self) -> bool:
        """Whether there is a question whose answer, or refusal, has yet to come."""
        return bool(self.asked) and (self.stale or (self.estimate is None and self.refusal is None))

    def analysis(self) -> Analysis:
        """This moment, for a job or an export to work on. Waits for a fit that is under way."""
        self.require_open()
        self._await("learner")
        with self.in_background():
            if self.stale:
                raise SlemError(f"There are no numbers to export yet. {self.error}".strip())
            return Analysis(self.document, self.snapshot, self.truth, self.sample)

    @property
    def waiting(self) -> bool:
        """Whether the drawing has no numbers yet, not even a preview's."""
        return self.stale and self.preview is None

    def on_screen(self, preview: bool = False) -> Analysis:
        """As `analysis`, but the preview's if there is no other yet, or if it is asked for."""
        if self.preview and (preview or self.stale):
            return Analysis(self.document, self.preview.snapshot, self.truth)
        return self.analysis()

    def require_open(self) -> None:
        if self.closed:
            raise SlemError("This explorer is closed. Run its cell again to open a new one.")

    # Editing

    def change(self, **changes: Any) -> None:
        """Change several parts of the document as one."""
        with self._editing():
            if isinstance(changes.get("dag"), str):
                changes["dag"] = as_dag(changes["dag"], self.columns)
            self._commit(self._revision.changed(**changes))

    def choose(self, part: str, value: Any) -> None:
        """Choose the treatment, outcome or moderator, placing it if need be, or one of the arms.

        A choice straight after one of the same part takes its place, so what is passed on the way
        down a list leaves no trace.
        """
        with self._editing():
            start = self._revision
            if (last := self._last_choice) and (last.part, last.after) == (part, start):
                start = last.before
            self._commit(start.choosing(part, value))
            self._last_choice = _Choice(part, start, self._revision)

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

    def set_edges(self, edges: Any) -> None:
        """Replace the arrows. Variables keep their places, and arrows their moderators."""
        with self._redrawing() as dag:
            new = as_dag(edges, self.columns)
            dag.remove_edges_from(set(dag.edges) - set(new.edges))
            kept = stated_moderators(dag)
            dag.update(new)
            set_moderators(dag, [*kept, *stated_moderators(new)])

    def moderate(self, source: str, target: str, by: str, on: bool = True) -> None:
        """State that `by` moderates an arrow, or take that back. The first is also chosen."""
        with self._editing():
            dag, statement = nx.DiGraph(self.dag), Moderated(source, target, by)
            require(dag, by)
            _require_arrow(dag, source, target)
            others = set(stated_moderators(dag)) - {statement}
            set_moderators(dag, [*others, statement] if on else others)
            first = self.asked and self.moderator is None
            chosen = first and by in moderators_of(dag, self.treatment, self.outcome)
            self.change(dag=dag, **({"moderator": by} if chosen and on else {}))

    def add_variable(self, name: str, latent: bool = False, pos: Point | None = None) -> None:
        with self._redrawing() as dag:
            if name in dag:
                raise SlemError(f"{name!r} is already in the graph.")
            if latent and name in self.columns:
                raise SlemError(f"{name!r} is a column. Give the unmeasured variable another name.")
            dag.add_node(name, pos=pos, **({"latent": True} if latent else {}))

    def remove_variable(self, name: str) -> None:
        with self._redrawing() as dag:
            require(dag, name)
            dag.remove_node(name)

    def move(self, positions: Mapping[str, Point]) -> None:
        with self._redrawing() as dag:
            for name, position in positions.items():
                require(dag, name)
                dag.nodes[name]["pos"] = position

    def set_type(self, name: str, kind: str) -> None:
        with self._editing():
            require(self.document.measured, name, "a measured variable of the DAG")
            self.change(var_types={**self.var_types, name: kind})

    def set_unit(self, name: str, unit: str) -> None:
        with self._editing():
            self.change(units={**self.units, name: unit})

    def adjust_for(self, name: str, on: bool) -> None:
        """Add a variable to the adjustment in force, or take it out."""
        with self._editing():
            chosen = self.adjustment.names
            self.change(adjusted=chosen | {name} if on else chosen - {name})

    def intervene(self, name: str, value: Any) -> None:
        with self._editing():
            self.change(interventions={**self.interventions, name: value})

    def release(self, name: str) -> None:
        """Leave a variable as observed."""
        with self._editing():
            held = self.interventions
            self.change(interventions={key: held[key] for key in held if key != name})

    def undo(self) -> None:
        with self._editing():
            if (history := self._revision.history).past:
                self._go_to(history.past[-1], history.after_undo(self.document))

    def redo(self) -> None:
        with self._editing():
            if (history := self._revision.history).future:
                self._go_to(history.future[-1], history.after_redo(self.document))

    def replace_data(self, data: pd.DataFrame) -> None:
        """Refit the same drawing, question and interventions to other rows."""
        with self._editing():
            fitter = Fitter.of(data, self._revision.fitter.options)
            self._commit(Revision(fitter, self.document, self._revision.history))

    # Waiting, or not

    @contextmanager
    def as_one(self) -> Iterator[None]:
        """No job's result comes between the changes made inside. Their numbers are waited for."""
        with self.scheduler.turn():
            yield
        self.finish()

    def in_background(self) -> AbstractContextManager[None]:
        """Like `as_one`, but nothing inside waits, and the numbers come later."""
        return self.scheduler.turn(background=True)

    @contextmanager
    def by_mouse(self) -> Iterator[None]:
        """Wraps a gesture: it runs in the background, and an error goes to the screen."""
        try:
            with self.in_background():
                yield
        except Exception as error:
            self.scheduler.report(error)

    def compute(
        self,
        key: Hashable,
        work: Callable[[], Any],
        publish: Callable[[Any], None],
        priority: Priority = Priority.CURVE,
        fail: Callable[[Exception], None] | None = None,
    ) -> None:
        """Run `work` as a job and hand its result to `publish`, unless an edit or a later call
        with the same key comes first. Changes from Python wait for all but IDLE work."""
        with self.as_one():
            self.scheduler.submit(Job(key, priority, work, publish, fail or self.scheduler.report))

    def finish(self) -> None:
        """Wait for all but IDLE work, unless a fit is under way."""
        if not self.stale:
            self.scheduler.wait(Priority.REFINE)

    def wait(self) -> None:
        """Block until all work is done."""
        self.scheduler.wait()

    def close(self) -> None:
        """Stop all work, close every view, and let go of the data and the fitted models."""
        self.scheduler.close()
        with self.in_background():
            if self.closed:
                return
            self._publish(closed=True, **Phase.CLOSED.traits())
        self.unobserve_all()
        with self.in_background():
            self._listeners.clear()
            self._publish(data=None, learner=None, result=None, snapshot=None, reading=None)
            self._publish(failure=None, truth=None, estimate=None, refusal=None, arrows=None)
            self._publish(preview=None, first_fit=None, slide=None)
            del self._pipeline, self._last_choice

    # What the edits and the traits share

    @property
    def _revision(self) -> Revision:
        return self._pipeline.revision

    def _commit(self, revision: Revision) -> None:
        self._pipeline.commit(revision)

    def _show_error(self, error: Exception) -> None:
        self._publish(error=explain(error), failure=error)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        self.require_open()
        self.scheduler.wait(key="fit")
        with self.as_one():
            yield

    @contextmanager
    def _redrawing(self) -> Iterator[nx.DiGraph]:
        with self._editing():
            dag = nx.DiGraph(self.dag)
            yield dag
            self.change(dag=dag)

    def _go_to(self, drawing: Document, history: History) -> None:
        self._commit(Revision(self._revision.fitter, redrawn_as(self.document, drawing), history))

    def _assign(self, name: str, value: Any) -> None:
        if name == "edges":
            self.set_edges(value)
        elif name in self.document.values():
            self.change(**{name: value})
        else:
            with self.as_one():
                self._publish(**{name: value})

    def _await(self, name: str) -> None:
        self.scheduler.wait(key="fit")
        if name == "result":
            self.scheduler.wait(key="follow")
            if self.phase is Phase.PREVIEW:
                self.scheduler.wait(key="rest")
        if self.snapshot is None and self.failure is not None and not self.scheduler.in_turn:
            raise self.failure


def _require_arrow(dag: nx.DiGraph, source: str, target: str) -> None:
    if not dag.has_edge(source, target):
        raise SlemError(f"There is no arrow from {source!r} to {target!r}.")


def _remove_arrow(dag: nx.DiGraph, source: str, target: str) -> None:
    _require_arrow(dag, source, target)
    dag.remove_edge(source, target)
