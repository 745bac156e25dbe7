"""The one model that every view observes: gesture -> document -> job -> snapshot."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from slem.drawing.boxes import Point
from slem.errors import SlemError
from slem.formats.reading import as_dag
from slem.inference.estimate import Estimate
from slem.progress import monitor
from slem.questions.interventions import Setting
from slem.questions.question import Question
from slem_widgets.runtime.jobs import Job, Priority
from slem_widgets.runtime.scheduler import Scheduler
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.errors import explain, require
from slem_widgets.state.first_document import DOCUMENT_KEYWORDS, fitter_for, open_document
from slem_widgets.state.fitter import Fitter
from slem_widgets.state.history import History
from slem_widgets.state.observable import Field, Observable, same
from slem_widgets.state.revision import Revision
from slem_widgets.state.snapshot import Snapshot, WhatIf

Traits = dict[str, Any]


class Phase(Enum):
    """How far the numbers have come. The values are the words for `status`."""

    NO_DATA = ""
    FITTING = "Fitting…"
    PREVIEW = "Preview on {:,} of {:,} rows"
    READY = "Ready"
    FAILED = "Not fitted"
    CLOSED = "Closed"

    def traits(self, *counts: int) -> Traits:
        stale = self not in (Phase.PREVIEW, Phase.READY)
        return {"phase": self, "status": self.value.format(*counts), "stale": stale}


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
    interventions = Field({})
    treatment = Field()
    outcome = Field()
    control = Field()  # these five are the keywords of `DAGLearner.effect`
    treated = Field()
    level = Field()
    among = Field()
    scale = Field("difference")
    moderator = Field()
    adjusted = Field()  # None lets the DAG choose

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
    estimate = Field(read_only=True)  # the question's Estimate, under `adjusted`; None until known
    refusal = Field(read_only=True)  # the error that stands in place of an estimate
    arrows = Field(read_only=True)  # the numbers on the arrows, as in `Analysis.arrows`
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
    said = Field(())  # the notes or refusal that a headline shows, which other views leave out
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
        given = {name: options.get(name) for name in DOCUMENT_KEYWORDS}
        self.document = open_document(fitter, data, dag, question, **given)
        self._revision = Revision(fitter, self.document, History())
        self._last_fitted: Revision | None = None
        self._last_choice: _Choice | None = None
        with self.in_background():
            self._commit(self._revision)

    # Reading

    @property
    def options(self) -> dict[str, Any]:
        """The learner's options, and `groups`."""
        return self._revision.fitter.options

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

    def require_open(self) -> None:
        if self.closed:
            raise SlemError("This explorer is closed. Run its cell again to open a new one.")

    # Editing

    def change(self, **changes: Any) -> None:
        """Change several of dag, types, units, the question, interventions and adjusted as one."""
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
        """Replace the arrows. Variables keep their places, also when left unconnected."""
        with self._redrawing() as dag:
            dag.clear_edges()
            dag.update(as_dag(edges, self.columns))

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
            fitter = Fitter.of(data, self.options)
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
            self.scheduler.wait(Priority.CURVE)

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
            del self._revision, self._last_fitted, self._last_choice

    # From a revision to its numbers

    def _commit(self, revision: Revision) -> None:
        """Each route works out all that can fail before it touches a job or a trait."""
        if revision.fitter.data is None:
            numbers = {}
        elif not self.stale and revision.same_fit(self._revision):
            numbers = self._keep_fit(revision.document)
        elif self.scheduler.in_background:
            numbers = self._fit_later(revision)
        else:
            numbers = self._fit_now(revision)
        self._revision, self.document = revision, revision.document
        if not numbers.get("stale", self.stale):
            self._last_fitted = revision
        self._publish(**revision.traits(), **numbers, error="", failure=None)

    def _keep_fit(self, document: Document) -> Traits:
        numbers: Traits = {}
        if not same(document.interventions, self.document.interventions):
            simulate = self._follow_drag if self.scheduler.in_background else self._simulate_now
            numbers |= simulate(document.interventions)
        if not document.same_question(self.document):
            numbers |= self._answer_later(document, self.snapshot)
        return numbers

    def _fit_now(self, revision: Revision) -> Traits:
        with monitor(lambda *_: None):  # or each assignment would leave a progress bar
            snapshot = revision.fitter.fit(revision.document)
        numbers = self._numbers(snapshot, snapshot.what_if(revision.document.interventions))
        numbers |= self._drop_work_on_other_fit(revision)
        self.scheduler.cancel("fit")
        return numbers | self._answer_later(revision.document, snapshot) | self._at_rest()

    def _fit_later(self, revision: Revision) -> Traits:
        dropped = self._drop_work_on_other_fit(revision)
        if not self.scheduler.has("fit"):
            work = partial(revision.fitter.fit, revision.document)
            self.scheduler.submit(
                Job("fit", Priority.FIT, work, self._use_fit, self._roll_back, self._show_progress)
            )
        return {**dropped, **Phase.FITTING.traits(), "estimate": None, "refusal": None}

    def _use_fit(self, snapshot: Snapshot) -> None:
        try:
            what_if = snapshot.what_if(self.interventions, quick=True)
            numbers = self._numbers(snapshot, what_if)
        except Exception as error:
            self._roll_back(error)
            return
        self._last_fitted = self._revision
        if what_if.preview:
            self._rest_later(snapshot, what_if)
        self._publish(**numbers, **self._answer_later(self.document, snapshot), **self._at_rest())

    def _roll_back(self, error: Exception) -> None:
        """A drawing that cannot be fitted gives way to the last one that could."""
        earlier, self._last_fitted = self._last_fitted, None
        self.scheduler.cancel("fit")
        if earlier and earlier.fitter is self._revision.fitter:
            with self.in_background():
                self._commit(earlier)
        else:
            self._publish(**Phase.FAILED.traits(), progress=None)
        self.scheduler.report(error)

    def _drop_work_on_other_fit(self, revision: Revision) -> Traits:
        if revision.same_fit(self._revision):
            return {}
        self.scheduler.cancel_all()
        return {"suggestions": (), "highlight": frozenset()}

    def _answer_later(self, document: Document, snapshot: Snapshot) -> Traits:
        analysis = Analysis(document, snapshot)
        self.scheduler.cancel("answer")
        if document.asked:
            self.compute(
                "answer",
                lambda: (analysis.effect(), analysis.arrows),
                lambda answer: self._use_answer(analysis.question, *answer),
                Priority.ESTIMATE,
                lambda error: self._publish(refusal=error),
            )
        return {"estimate": None, "refusal": None, "arrows": analysis.arrows_as_asked}

    def _use_answer(self, asked: Question, estimate: Estimate, arrows: pd.DataFrame) -> None:
        if estimate.question == asked:
            self._publish(estimate=estimate, arrows=arrows)
        else:  # the engine passed over an arm that it cannot compare, and every view must follow
            with self.in_background():
                self.change(treated=estimate.question.contrast.values[1])

    def _simulate_now(self, interventions: dict[str, Any]) -> Traits:
        numbers = self._numbers(self.snapshot, self.snapshot.what_if(interventions))
        self.scheduler.cancel("rest")
        return numbers | self._at_rest()

    def _follow_drag(self, interventions: dict[str, Any]) -> Traits:
        self.scheduler.touch()  # so that jobs leave the processor to this
        what_if = self.snapshot.what_if(interventions, quick=True)
        numbers = self._numbers(self.snapshot, what_if)
        self.scheduler.touch()  # the rest is counted from now
        self._rest_later(self.snapshot, what_if)
        return numbers

    def _rest_later(self, snapshot: Snapshot, what_if: WhatIf) -> None:
        """No job starts during a drag, so this one runs when the slider comes to rest."""

        def simulate_every_row() -> WhatIf:
            full, outcome = snapshot.what_if(what_if.interventions), self.outcome
            # Left to the plot, these draws would be made in a turn, and hold up the slider.
            if full.changes.get(outcome) is not None and not self.variables[outcome].discrete:
                full.draws(outcome)
            return full

        def use_every_row(full: WhatIf) -> None:
            self._publish(**self._numbers(snapshot, full))

        def rest(_: None) -> None:
            if what_if.preview:
                self.compute("rest", simulate_every_row, use_every_row, Priority.SIMULATION)
            self._publish(**self._at_rest())

        self.compute("rest", lambda: None, rest, Priority.FIT)

    def _at_rest(self) -> Traits:
        return {"rested": self.rested + 1}

    def _numbers(self, snapshot: Snapshot, what_if: WhatIf) -> Traits:
        learner = snapshot.learner
        numbers = {"snapshot": snapshot, "learner": learner, "reading": what_if, "progress": None}
        if what_if.preview:
            return numbers | Phase.PREVIEW.traits(len(what_if.rows), len(learner.data_))
        return numbers | Phase.READY.traits() | {"result": what_if.simulation.frame()}

    def _show_progress(self, fraction: float) -> None:
        self._publish(progress=round(fraction * 20) / 20)  # whole steps keep the messages few

    def _show_error(self, error: Exception) -> None:
        self._publish(error=explain(error), failure=error)

    # What the edits and the traits share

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
        self._commit(Revision(self._revision.fitter, self.document.redrawn_as(drawing), history))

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
        if name == "result" and self.phase is Phase.PREVIEW:
            self.scheduler.wait(key="rest")
        if self.snapshot is None and self.failure is not None and not self.scheduler.in_turn:
            raise self.failure


def _remove_arrow(dag: nx.DiGraph, source: str, target: str) -> None:
    if not dag.has_edge(source, target):
        raise SlemError(f"There is no arrow from {source!r} to {target!r}.")
    dag.remove_edge(source, target)
