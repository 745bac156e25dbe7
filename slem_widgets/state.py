"""The one model that every view observes."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from slem_widgets.updates import explain

__all__ = ["ExplorerState", "explain"]

from slem_widgets.document import History
from slem_widgets.edits import Edits
from slem_widgets.opening import open_document
from slem_widgets.source import Source
from slem_widgets.worker import Job, Priority


class ExplorerState(Edits):
    """The DAG, the question, the interventions and the numbers that follow from them.

    Takes the arguments of `Explorer`; fields.py lists the traits.

    A change made from Python has finished when it returns,
    or has raised SlemError and changed nothing. Inside `by_mouse()` it returns at once.
    """

    def __init__(
        self,
        data: Any,
        dag: Any = None,
        treatment: str | None = None,
        outcome: str | None = None,
        moderator: str | None = None,
        **options: Any,
    ) -> None:
        question = {"treatment": treatment, "outcome": outcome, "moderator": moderator}
        super().__init__(*open_document(data, dag, question, options))

    @property
    def options(self) -> dict[str, Any]:
        """The learner's options, and `groups`."""
        return {**self._source.options, "groups": self._source.base.groups_}

    def replace_data(self, data: pd.DataFrame) -> None:
        """Refit the same drawing, question and interventions to other rows."""
        with self._changing():
            source = Source.of(data, self._source.base.groups_, self._source.options)
            self._apply(self.document, self._history, source)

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

    def wait(self) -> None:
        """Block until every number is current, bands included."""
        self._worker.wait()

    def close(self) -> None:
        """Stop all work, close every view, and let go of the data and the fitted models."""
        if self.closed:
            return
        self._worker.close()
        with self.guard():
            self._publish(closed=True, status="Closed")
            self.unobserve_all()
            self._publish(data=None, learner=None, result=None, snapshot=None, reading=None)
            self._publish(failure=None, truth=None, estimate=None, refusal=None, stale=True)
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
