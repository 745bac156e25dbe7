"""How a change to the document becomes new numbers, at once or in the background."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import slem
from slem import SlemError
from slem_widgets.document import Document, History
from slem_widgets.fields import Fields
from slem_widgets.observable import same
from slem_widgets.snapshot import Reading, Snapshot
from slem_widgets.source import Source
from slem_widgets.worker import Guard, Job, Priority, Worker

_log = logging.getLogger(__name__)


class _Caller(threading.local):
    in_background = False


class Updates(Fields):
    """The part of ExplorerState that keeps the numbers in step with the document."""

    def __init__(self, source: Source, document: Document) -> None:
        super().__init__()
        self.guard = Guard()
        self.document = document
        self._source = source
        self._history = History()
        self._last_good: tuple[Document, History] | None = None
        self._caller = _Caller()
        self._worker = Worker(self.guard, self.report)
        with self.in_background(), self.guard():
            self._apply(document, self._history)

    def change(self, **changes: Any) -> None:
        """Change several of dag, var_types, the question, interventions and adjusted as one."""
        with self._changing():
            document = self.document.changed(**changes)
            self._apply(document, self._history_after(document))

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Changes made inside do not wait for their numbers."""
        outer, self._caller.in_background = self._caller.in_background, True
        try:
            yield
        finally:
            self._caller.in_background = outer

    def finish(self) -> None:
        """Wait for everything but bands, unless a gesture or the opening fit is under way."""
        if not self._caller.in_background and not self.stale:
            self._worker.wait(Priority.ESTIMATE)

    def report(self, error: Exception) -> None:
        """Show an error in the widget."""
        if not isinstance(error, SlemError):
            _log.error("Unexpected error in the explorer", exc_info=error)
        with self.guard():
            self._publish(error=explain(error), failure=error)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        if self.closed:
            raise SlemError("This explorer is closed. Run its cell again to open a new one.")
        if not self._caller.in_background:
            self._worker.wait(key="fit")
        with self.guard():
            yield
        self.finish()

    def _history_after(self, document: Document) -> History:
        if document.same_drawing(self.document):
            return self._history
        return self._history.after_edit(self.document)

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
        moved = not same(document.interventions, self.document.interventions)
        if refit and background:
            values.update(stale=True, status="Fitting…")
        elif refit:
            with slem.monitor(lambda *_: None):  # or each assignment would leave a progress bar
                snapshot = source.fit(document)
            values.update(self._numbers(snapshot, snapshot.read(document.interventions)))
        elif moved:
            if background:
                self._worker.touch()
            reading = self.snapshot.read(document.interventions, quick=background)
            values.update(self._numbers(self.snapshot, reading, at_rest=not background))

        asked = refit or not document.same_question(self.document)
        if asked:
            values.update(estimate=None, refusal=None)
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
            if asked:
                self._answer_later(values.get("snapshot", self.snapshot))
            if moved and background:
                self._worker.touch()
                self._rest_later(self.snapshot, values["reading"])
            elif moved or refit:
                self._worker.cancel("rest")
        self._publish(**values)

    def _numbers(
        self, snapshot: Snapshot, reading: Reading, at_rest: bool = True
    ) -> dict[str, Any]:
        values = {"snapshot": snapshot, "learner": snapshot.learner, "reading": reading}
        values.update(stale=False, progress=None, rested=self.rested + at_rest, status="Ready")
        if reading.preview:
            values["status"] = f"Preview on {len(reading.rows):,} of {len(self.data):,} rows"
        else:
            values["result"] = reading.simulation.frame()
        return values

    def _fit_later(self) -> None:
        source, document = self._source, self.document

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
            self._answer_later(snapshot)
            if reading.preview:
                self._rest_later(snapshot, reading)
            return self._publish(**self._numbers(snapshot, reading))

        job = Job(lambda: source.fit(document), publish, self._roll_back, Priority.FIT)
        job.progress = show_progress
        self._worker.submit("fit", job)

    def _answer_later(self, snapshot: Snapshot) -> None:
        document = self.document
        if document.treatment is None or document.outcome is None:
            self._worker.cancel("answer")
            return
        job = Job(
            lambda: snapshot.effect(document),
            lambda estimate: self._publish(estimate=estimate),
            lambda error: self._publish(refusal=error),
            Priority.ESTIMATE,
        )
        self._worker.submit("answer", job)

    def _rest_later(self, snapshot: Snapshot, reading: Reading) -> None:
        """The worker starts nothing during a drag, so this runs when the slider comes to rest."""

        def read_every_row() -> Reading:
            full, outcome = snapshot.read(reading.interventions), self.document.outcome
            # Left to the plot, these draws would be made under the guard, and hold up the slider.
            moved = [name for name, change in full.changes.items() if change is not None]
            if outcome in moved and not snapshot.learner.variables_[outcome].discrete:
                full.draws(outcome)
            return full

        def use_every_row(full: Reading) -> None:
            self._publish(**self._numbers(snapshot, full, at_rest=False))

        def rest(_: None) -> None:
            if reading.preview:
                job = Job(read_every_row, use_every_row, self.report, Priority.CURVE)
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
