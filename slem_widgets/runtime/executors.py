"""Two ways to get jobs done: on threads, or by the caller where a host has none."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from slem_widgets.runtime.hosts import has_threads
from slem_widgets.runtime.jobs import Cancelled, Job, JobList, Priority

# A slider that has been still for this long has come to rest. Moves can be 65 ms apart on an idle
# machine, and work that starts between two of them holds up the next.
REST_SECONDS = 0.12
_LONGEST_PAUSE = 1.0  # paused work may hold a lock that the more urgent work needs
_POLL_SECONDS = 0.01
_TURN_SECONDS = 0.001


class Executor:
    """Calls `perform(job, pause)` for each job, and then `conclude(job)`, which may wait for
    other jobs. The work calls `pause()` every few milliseconds."""

    def __init__(
        self,
        jobs: JobList,
        perform: Callable[[Job, Callable[[], None]], None],
        conclude: Callable[[Job], None],
    ) -> None:
        self._jobs, self._perform, self._conclude = jobs, perform, conclude
        self._touched = -REST_SECONDS

    def touch(self) -> None:
        """Note that a slider moved."""
        self._touched = time.monotonic()

    def start(self, priority: Priority) -> None:
        """A job has been added."""

    def catch_up(self) -> None:
        """The calling thread has nothing else to do."""

    def join(self) -> None:
        """Every job has been cancelled."""


class NoThreads(Executor):
    """Does all the work, most urgent first, as soon as the change that asked for it is made."""

    def catch_up(self) -> None:
        while job := self._jobs.first():
            try:
                self._perform(job, lambda: None)
            finally:  # an interrupted job stays on the list, and is taken up after the next change
                self._conclude(job)


class Threads(Executor):
    """One thread at a time for each priority. Work gives way to a slider until it rests."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._serving: set[Priority] = set()
        self._threads: WeakSet[threading.Thread] = WeakSet()

    def start(self, priority: Priority) -> None:
        with self._jobs.changed:
            if priority not in self._serving and self._next(priority):
                name = f"slem-{priority.name.lower()}"
                thread = threading.Thread(None, self._serve, name, (priority,), daemon=True)
                self._serving.add(priority)
                self._threads.add(thread)
                thread.start()

    def join(self) -> None:
        with self._jobs.changed:
            threads = list(self._threads)
        for thread in threads:
            thread.join(timeout=2)

    def _next(self, priority: Priority) -> Job | None:
        return self._jobs.first(lambda job: job.priority == priority)

    def _serve(self, priority: Priority) -> None:
        job = None
        try:
            while job := self._next(priority):
                self._perform(job, self._pauses(job))
                if job in self._jobs.unheard:
                    break
        finally:
            # Hand over before any observer runs, since it may wait for the next job in this line.
            with self._jobs.changed:
                if job:
                    self._jobs.remove(job)
                self._serving.remove(priority)
                self.start(priority)
            if job:
                self._conclude(job)

    def _pauses(self, job: Job) -> Callable[[], None]:
        longest, turn_began = math.inf, time.monotonic()

        def pause() -> None:
            nonlocal longest, turn_began
            # NumPy lets go of the interpreter too briefly for the kernel's threads to take it, and
            # a slider's message passes through several of them before it can pause this work.
            awaited = job.priority in (Priority.FIT, Priority.SIMULATION)
            if not awaited and time.monotonic() > turn_began + _TURN_SECONDS:
                time.sleep(_TURN_SECONDS / 20)
                turn_began = time.monotonic()
            self._give_way(job, longest)
            longest = _LONGEST_PAUSE  # only work that has not begun can wait for ever

        return pause

    def _give_way(self, job: Job, longest: float) -> None:
        start = time.monotonic()
        with self._jobs.changed:
            while not job.cancelled:
                now = time.monotonic()
                dragging = job.priority > Priority.HAND and now - self._touched < REST_SECONDS
                outranked = self._jobs.first(lambda other: other.priority < job.priority)
                if now - start > longest or not (dragging or outranked):
                    return
                self._jobs.changed.wait(_POLL_SECONDS if dragging else 0.1)
        raise Cancelled


def executor_for_host() -> type[Executor]:
    return Threads if has_threads() else NoThreads
