"""The one place that owns the lock, schedules work, and decides when users' observers run.

Every change is made in a turn, which holds the lock, and in which the views redraw. Users'
observers run after it, without the lock, so they can wait for numbers as any other code does.
"""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from slem.errors import SlemError
from slem.progress import monitor
from slem_widgets.runtime.executors import executor_for_host
from slem_widgets.runtime.jobs import Cancelled, Job, JobList, Priority

_log = logging.getLogger(__name__)


class _Caller(threading.local):
    """What the calling thread is in the middle of."""

    in_turn = in_background = in_job = in_report = in_observer = False

    def __init__(self) -> None:
        self.news: list[Callable[[], None]] = []

    @contextmanager
    def marked(self, **flags: bool) -> Iterator[None]:
        before = {name: getattr(self, name) for name in flags}
        try:
            vars(self).update(flags)
            yield
        finally:
            vars(self).update(before)


# Observers run one at a time. These serve all schedulers, since an observer can link two explorers.
_observers_lock, _any_caller = threading.RLock(), _Caller()


class Scheduler:
    """`show_error` is called, in a turn, with each error that has no caller to go to."""

    def __init__(self, show_error: Callable[[Exception], None]) -> None:
        self._show_error = show_error
        self._lock = threading.RLock()
        self._caller = _Caller()
        self._jobs = JobList()
        self._executor = executor_for_host()(self._jobs, self._perform, self._conclude)
        self._closed = False

    @property
    def in_turn(self) -> bool:
        return self._caller.in_turn

    @property
    def in_background(self) -> bool:
        """Whether the turn is one that leaves slow work to jobs, as a gesture does."""
        return self._caller.in_background

    @contextmanager
    def turn(self, background: bool = False) -> Iterator[None]:
        background |= self.in_background
        try:
            with self._lock, self._caller.marked(in_turn=True, in_background=background):
                yield
        finally:
            if not self._busy:
                try:
                    self._tell_observers(raising=not background)
                finally:
                    self._executor.catch_up()

    def after_turn(self, tell: Callable[[], None]) -> None:
        self._caller.news.append(tell)

    def submit(self, job: Job) -> None:
        if not self._closed:
            self._jobs.add(job)
            self._executor.start(job.priority)

    def has(self, key: Hashable) -> bool:
        return key in self._jobs.waiting

    def cancel(self, key: Hashable) -> None:
        self._jobs.cancel(key)

    def cancel_all(self) -> None:
        self._jobs.cancel(*self._jobs.waiting)

    def touch(self) -> None:
        """Note that a slider moved. Work gives way until it rests, counted from the turn's end."""
        self._executor.touch()
        self.after_turn(self._executor.touch)

    def wait(self, through: Priority = Priority.IDLE, key: Hashable = None) -> None:
        """Block until the job under `key`, or else all work up to a priority, is published."""
        if self._busy:
            return  # the work could not be published until the caller returned
        jobs = self._jobs

        def pending() -> bool:
            unheard = () if _any_caller.in_observer else list(jobs.unheard)
            listed = [*jobs.waiting.values(), *unheard]
            return any(job.key == key if key else job.priority <= through for job in listed)

        while True:
            self._executor.catch_up()
            with jobs.changed:
                if pending():
                    jobs.changed.wait(0.1)
                    continue
            # A job that replaces itself is off the list for a moment while it publishes.
            with self._lock, jobs.changed:
                if not pending():
                    return

    def attempt(self, call: Callable[..., None], *arguments: Any) -> None:
        """Report an error and carry on, so that one part's trouble does not stop the others."""
        try:
            call(*arguments)
        except Exception as error:
            self.report(error)

    def report(self, error: Exception) -> None:
        """Show an error. One that arises from showing it is only logged."""
        if not isinstance(error, SlemError) or self._caller.in_report:
            _log.error("Unexpected error in the explorer", exc_info=error)
        if not self._caller.in_report:
            with self._caller.marked(in_report=True):
                with self._lock, self._caller.marked(in_turn=True):
                    self._show_error(error)
                if not self._busy:
                    self._tell_observers(raising=False)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.cancel_all()
        if not self._busy and not _any_caller.in_observer:
            self._executor.join()

    @property
    def _busy(self) -> bool:
        return self._caller.in_turn or self._caller.in_job

    def _perform(self, job: Job, pause: Callable[[], None]) -> None:
        def checkpoint(fraction: float | None, text: str) -> None:
            pause()
            if job.progress and fraction is not None:
                with self.turn():
                    if not job.cancelled:
                        job.progress(fraction)

        with self._caller.marked(in_job=True):
            try:
                with self._lock:  # so that the turn that asked for it has the processor to itself
                    pass
                pause()
                with monitor(checkpoint):
                    deliver, outcome = job.publish, job.work()
            except Cancelled:
                return
            except Exception as error:
                deliver, outcome = job.fail, error
            with self.turn():
                if not job.cancelled:
                    self._jobs.unheard.add(job)
                    self.attempt(deliver, outcome)
                    self._jobs.remove(job)

    def _conclude(self, job: Job) -> None:
        try:
            self._tell_observers(raising=False)
        finally:
            self._jobs.mark_heard(job)

    def _tell_observers(self, raising: bool) -> None:
        """One observer's error stops neither the news of other traits, nor any job."""
        news, self._caller.news = self._caller.news, []
        if not news:
            return
        errors = []
        with _observers_lock, _any_caller.marked(in_observer=True):
            for tell in news:
                try:
                    tell()
                except Exception as error:
                    errors.append(error)
        if errors and raising:
            raise errors[0]
        for failure in errors:
            _log.error("An observer of the explorer raised an error", exc_info=failure)
            if not self._caller.in_report:
                self.report(SlemError(f"One of your observers raised {failure!r}."))
