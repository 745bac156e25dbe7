"""Slow work off the interface's thread. The latest request under each key wins."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import slem

REST_SECONDS = 0.08  # a slider that has been still for this long has come to rest
_LONGEST_PAUSE = 1.0  # paused work may hold a lock that the more urgent work needs
_POLL_SECONDS = 0.01
_TURN_SECONDS = 0.001


class Priority(IntEnum):
    """Work pauses while anything earlier in this list is under way."""

    FIT = 0
    CURVE = 1
    ESTIMATE = 2
    BAND = 3


class Cancelled(BaseException):
    """Unwinds superseded work. Not an Exception, so that no learner's fallback swallows it."""


class Guard:
    """A re-entrant lock that knows whether the calling thread holds it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holder: int | None = None

    @property
    def held_here(self) -> bool:
        return self._holder == threading.get_ident()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            outer = self._holder
            try:
                self._holder = threading.get_ident()
                yield
            finally:
                self._holder = outer


@dataclass(eq=False)
class Job:
    work: Callable[[], Any]
    publish: Callable[[Any], None]
    fail: Callable[[Exception], None]
    priority: Priority
    progress: Callable[[float | None, str], None] | None = None
    cancelled: bool = False


class Worker:
    """Runs jobs on one thread per priority. A thread ends when it has nothing left to do.

    `publish` and `fail` run under `guard`, and never for a job that has been superseded.
    """

    def __init__(self, guard: Guard, report: Callable[[Exception], None]) -> None:
        self._guard = guard
        self._report = report
        self._changed = threading.Condition()
        self._jobs: dict[Hashable, Job] = {}
        self._threads: dict[Priority, threading.Thread] = {}
        self._touched = -REST_SECONDS
        self._closed = False

    def submit(self, key: Hashable, job: Job) -> None:
        with self._changed:
            if self._closed:
                return
            self.cancel(key)
            self._jobs[key] = job
            if job.priority not in self._threads:
                name = f"slem-{job.priority.name.lower()}"
                thread = threading.Thread(None, self._serve, name, (job.priority,), daemon=True)
                self._threads[job.priority] = thread
                thread.start()

    def cancel(self, key: Hashable) -> None:
        with self._changed:
            if job := self._jobs.pop(key, None):
                job.cancelled = True
                self._changed.notify_all()

    def cancel_all(self) -> None:
        with self._changed:
            for key in list(self._jobs):
                self.cancel(key)

    def has(self, key: Hashable) -> bool:
        return key in self._jobs

    def touch(self) -> None:
        """Note that a slider moved. All work gives way until it rests."""
        self._touched = time.monotonic()

    def wait(self, through: Priority = Priority.BAND, key: Hashable = None) -> None:
        """Block until the job under `key`, or else all work up to a priority, is published."""
        if self._guard.held_here or threading.current_thread() in list(self._threads.values()):
            return  # the work could not be published until the caller returned

        def busy() -> bool:
            return key in self._jobs if key else self._has_work_before(through + 1)

        while True:
            with self._changed:
                while busy():
                    self._changed.wait(0.1)
            # A job that replaces itself is off the list for a moment while it publishes.
            with self._guard(), self._changed:
                if not busy():
                    return

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.cancel_all()
            threads = list(self._threads.values())
        if not self._guard.held_here:
            for thread in threads:
                if thread is not threading.current_thread():
                    thread.join(timeout=2)

    def _has_work_before(self, priority: int) -> bool:
        return any(job.priority < priority for job in self._jobs.values())

    def _serve(self, priority: Priority) -> None:
        while True:
            with self._changed:
                queued = [item for item in self._jobs.items() if item[1].priority == priority]
                if not queued:
                    del self._threads[priority]
                    return
                key, job = queued[0]
            try:
                self._run(job)
            except Cancelled:
                pass
            except Exception as error:
                self._report(error)
            finally:
                with self._changed:
                    if self._jobs.get(key) is job:
                        del self._jobs[key]
                    self._changed.notify_all()

    def _run(self, job: Job) -> None:
        turn_began = time.monotonic()

        def checkpoint(fraction: float | None, text: str) -> None:
            nonlocal turn_began
            # NumPy lets go of the interpreter too briefly for the kernel's threads to take it, and
            # a slider's message passes through several of them before it can pause this work.
            if job.priority >= Priority.ESTIMATE and time.monotonic() > turn_began + _TURN_SECONDS:
                time.sleep(_TURN_SECONDS / 20)
                turn_began = time.monotonic()
            self._give_way(job, _LONGEST_PAUSE)
            if job.progress:
                job.progress(fraction, text)

        self._give_way(job, float("inf"))
        try:
            with slem.monitor(checkpoint):
                outcome, deliver = job.work(), job.publish
        except Exception as error:
            outcome, deliver = error, job.fail
        with self._guard():
            if not job.cancelled:
                deliver(outcome)

    def _give_way(self, job: Job, longest: float) -> None:
        start = time.monotonic()
        with self._changed:
            while not job.cancelled:
                now = time.monotonic()
                dragging = now - self._touched < REST_SECONDS
                if now - start > longest or not (dragging or self._has_work_before(job.priority)):
                    return
                self._changed.wait(_POLL_SECONDS if dragging else 0.1)
        raise Cancelled
