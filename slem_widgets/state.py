"""The one model that every view observes."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from slem import SlemError
from slem_widgets.document import Document, History
from slem_widgets.edits import Edits
from slem_widgets.observable import Field, Observable
from slem_widgets.opening import open_document
from slem_widgets.snapshot import Reading, Snapshot
from slem_widgets.source import Source
from slem_widgets.worker import Guard, Job, Priority, Worker

_log = logging.getLogger(__name__)


class _Caller(threading.local):
    in_background = False


class ExplorerState(Observable, Edits):
    """The DAG, the question, the interventions and the numbers that follow from them.

    Takes the arguments of `Explorer`. A change made from Python has finished when it returns,
    or has raised SlemError and changed nothing. Inside `by_mouse()` it returns at once.
    """

    edges = Field([])
    var_types = Field({})  # the types that were given; `variables` has every type
    interventions = Field({})
    treatment = Field()
    outcome = Field()
    moderator = Field()
    adjusted = Field()  # None lets the DAG choose

    data = Field(read_only=True)
    dag = Field(read_only=True)  # frozen, and every node has a `pos`
    variables = Field({}, read_only=True)  # {name: slem.Variable}, without waiting for a fit
    can_undo = Field(False, read_only=True)
    can_redo = Field(False, read_only=True)

    # These two wait for work in progress. Views use `snapshot` and `reading`, which never do.
    learner = Field(read_only=True, awaited=True)
    result = Field(read_only=True, awaited=True)
    snapshot = Field(read_only=True)
    reading = Field(read_only=True)
    stale = Field(True, read_only=True)  # snapshot and reading are missing, or predate the DAG
    rested = Field(0, read_only=True)  # counts the times the interventions came to rest
    status = Field("", read_only=True)
    progress = Field(read_only=True)  # the share of a running fit that is done
    closed = Field(False, read_only=True)

    error = Field("")
    failure = Field(read_only=True)  # the exception behind `error`
    highlight = Field(frozenset())  # arrows to light
    suggestions = Field(())  # arrows that the test of the DAG proposes
    presentation = Field(False)
    truth = Field()  # the world behind simulated data

    def __init__(
        self,
        data: Any,
        dag: Any = None,
        treatment: str | None = None,
        outcome: str | None = None,
        moderator: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self.guard = Guard()
        self._caller = _Caller()
        self._worker = Worker(self.guard, self.report)
        question = {"treatment": treatment, "outcome": outcome, "moderator": moderator}
        self._source, self.document = open_document(data, dag, question, options)
        self._history = History()
        self._last_good: tuple[Document, History] | None = None
        with self.in_background(), self.guard():
            self._apply(self.document, self._history)

    @property
    def options(self) -> dict[str, Any]:
        """The learner's options, and `groups`."""
        return {**self._source.options, "groups": self._source.base.groups_}

    def change(self, **changes: Any) -> None:
        """Change several of dag, var_types, the question, interventions and adjusted as one."""
        with self._changing():
            document = self.document.changed(**changes)
            unchanged = document.same_drawing(self.document)
            history = self._history if unchanged else self._history.after_edit(self.document)
            self._apply(document, history)

    def replace_data(self, data: pd.DataFrame) -> None:
        """Refit the same drawing, question and interventions to other rows."""
        with self._changing():
            source = Source.of(data, self._source.base.groups_, self._source.options)
            self._apply(self.document, self._history, source)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Changes made inside do not wait for their numbers."""
        outer, self._caller.in_background = self._caller.in_background, True
        try:
            yield
        finally:
            self._caller.in_background = outer

    @contextmanager
    def by_mouse(self) -> Iterator[None]:
        """Wraps a gesture: it does not wait for its numbers, and an error goes to the screen."""
        try:
            with self.in_background():
                yield
        except Exception as error:
            self.report(error)

    def compute(
        self,
        key: Hashable,
        work: Callable[[], Any],
        publish: Callable[[Any], None],
        priority: Priority = Priority.CURVE,
        fail: Callable[[Exception], None] | None = None,
    ) -> None:
        """Run `work` on the worker and hand its result to `publish`, unless an edit or a later
        call with the same key comes first. Changes from Python wait for all but BAND work."""
        self._worker.submit(key, Job(work, publish, fail or self.report, priority))
        self.finish()

    def cancel(self, key: Hashable) -> None:
        self._worker.cancel(key)

    def finish(self) -> None:
        """Wait for everything but bands, unless the caller is a gesture."""
        if not self._caller.in_background:
            self._worker.wait(Priority.ESTIMATE)

    def wait(self) -> None:
        """Block until every number is current, bands included."""
        self._worker.wait()

    def report(self, error: Exception) -> None:
        """Show an error in the widget."""
        if not isinstance(error, SlemError):
            _log.error("Unexpected error in the explorer", exc_info=error)
        with self.guard():
            self._publish(error=explain(error), failure=error)

    def close(self) -> None:
        """Stop all work, close every view, and let go of the data and the fitted models."""
        if self.closed:
            return
        self._worker.close()
        with self.guard():
            self._publish(closed=True, status="Closed")
            self.unobserve_all()
            self._publish(data=None, learner=None, result=None, snapshot=None, reading=None)
            self._publish(failure=None, truth=None, stale=True)
            self._history, self._last_good = History(), None
            del self._source

    def _assign(self, name: str, value: Any) -> None:
        if name == "edges":
            self.set_edges(value)
        elif name in self.document.values():
            self.change(**{name: value})
        else:
            with self.guard():
                self._publish(**{name: value})
            self.finish()

    def _await(self, name: str) -> None:
        self._worker.wait(key="fit")
        if name == "result":
            self._worker.wait(key="rest")
        if self.snapshot is None and self.failure is not None and not self.guard.held_here:
            raise self.failure

    @contextmanager
    def _changing(self) -> Iterator[None]:
        if self.closed:
            raise SlemError("This explorer is closed. Run its cell again to open a new one.")
        if not self._caller.in_background:
            self._worker.wait(key="fit")
        with self.guard():
            yield
        self.finish()

    def _apply(self, document: Document, history: History, source: Source | None = None) -> None:
        """Work out all that can fail, and only then replace the document."""
        background = self._caller.in_background
        new_model = source is not None or not document.same_model(self.document)
        source = source or self._source
        values = {
            **document.values(),
            "edges": sorted(document.dag.edges),
            "data": source.data,
            "variables": source.describe(document),
            "can_undo": bool(history.past),
            "can_redo": bool(history.future),
            "error": "",
            "failure": None,
        }
        refit = new_model or self.stale
        moved = document.interventions != self.document.interventions
        if refit and background:
            values.update(stale=True, status="Fitting…")
        elif refit:
            snapshot = Snapshot.fit(source.base, document)
            values.update(self._numbers(snapshot, snapshot.read(document.interventions)))
        elif moved:
            if background:
                self._worker.touch()
            reading = self.snapshot.read(document.interventions, quick=background)
            values.update(self._numbers(self.snapshot, reading, at_rest=not background))

        if source is not self._source:
            self._last_good = None
        self.document, self._history, self._source = document, history, source
        if new_model:
            self._worker.cancel_all()
            values.update(suggestions=(), highlight=frozenset())
        if refit and background:
            if new_model or not self._worker.has("fit"):
                self._fit_later()
        else:
            self._last_good = (document, history)
            self._worker.cancel("fit")
            if moved and background:
                self._worker.touch()
                self._rest_later(self.snapshot, values["reading"])
            elif moved or refit:
                self._worker.cancel("rest")
        self._publish(**values)

    def _numbers(self, snapshot: Snapshot, reading: Reading, at_rest: bool = True) -> dict:
        values = {"snapshot": snapshot, "learner": snapshot.learner, "reading": reading}
        values.update(stale=False, progress=None, rested=self.rested + at_rest, status="Ready")
        if reading.preview:
            values["status"] = f"Preview on {len(reading.rows):,} of {len(self.data):,} rows"
        else:
            values["result"] = reading.simulation.frame()
        return values

    def _fit_later(self) -> None:
        base, document = self._source.base, self.document

        def show_progress(fraction: float | None, text: str) -> None:
            # Whole steps of 5% keep the messages few.
            if fraction is not None and round(fraction * 20) / 20 != self.progress:
                with self.guard():
                    if not job.cancelled:
                        self._publish(progress=round(fraction * 20) / 20)

        def publish(snapshot: Snapshot) -> None:
            try:
                reading = snapshot.read(self.document.interventions, quick=True)
            except Exception as error:
                return self._roll_back(error)
            self._last_good = (self.document, self._history)
            if reading.preview:
                self._rest_later(snapshot, reading)
            return self._publish(**self._numbers(snapshot, reading))

        job = Job(lambda: Snapshot.fit(base, document), publish, self._roll_back, Priority.FIT)
        job.progress = show_progress
        self._worker.submit("fit", job)

    def _rest_later(self, snapshot: Snapshot, reading: Reading) -> None:
        """The worker starts nothing during a drag, so this runs when the slider comes to rest."""

        def use_every_row(full: Reading) -> None:
            self._publish(**self._numbers(snapshot, full, at_rest=False))

        def rest(_: None) -> None:
            if reading.preview:
                job = Job(
                    lambda: snapshot.read(reading.interventions),
                    use_every_row,
                    self.report,
                    Priority.ESTIMATE,
                )
                self._worker.submit("rest", job)
            self._publish(rested=self.rested + 1)

        self._worker.submit("rest", Job(lambda: None, rest, self.report, Priority.FIT))

    def _roll_back(self, error: Exception) -> None:
        """A drawing that cannot be fitted gives way to the last one that could."""
        last_good, self._last_good = self._last_good, None
        self._worker.cancel("fit")
        if last_good:
            with self.in_background():
                self._apply(*last_good)
        else:
            self._publish(status="Not fitted", progress=None)
        self.report(error)


def explain(error: Exception) -> str:
    """An error as plain text for the screen."""
    if isinstance(error, SlemError):
        return str(error)
    return f"Something went wrong inside slem ({type(error).__name__}: {error})."
