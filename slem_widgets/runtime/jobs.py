"""Slow work that is waiting to be done. The latest request under each key wins."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Priority(IntEnum):
    """Work pauses while anything earlier in this list is under way."""

    HAND = 0  # the numbers that follow a slider, and the only work that goes on during a drag
    FIT = 1
    SIMULATION = 2
    ESTIMATE = 3
    CURVE = 4
    REFINE = 5  # the work on all rows that a preview stands in for
    IDLE = 6  # checks, repeated samples and the report, which no assignment waits for


class Cancelled(BaseException):
    """Unwinds superseded work. Not an Exception, so that no learner's fallback swallows it."""


@dataclass(eq=False)
class Job:
    """`work` runs without the lock. The others run with it, and never once `cancelled`."""

    key: Hashable
    priority: Priority
    work: Callable[[], Any]
    publish: Callable[[Any], None]
    fail: Callable[[Exception], None]
    progress: Callable[[float], None] | None = None
    cancelled: bool = False


class JobList:
    """`unheard` holds the jobs that are done, until users' observers have been told of them."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.waiting: dict[Hashable, Job] = {}
        self.unheard: set[Job] = set()

    def add(self, job: Job) -> None:
        with self.changed:
            self.cancel(job.key)
            self.waiting[job.key] = job

    def cancel(self, *keys: Hashable) -> None:
        with self.changed:
            for key in keys:
                if job := self.waiting.pop(key, None):
                    job.cancelled = True
            self.changed.notify_all()

    def remove(self, job: Job) -> None:
        with self.changed:
            if not job.cancelled:
                self.cancel(job.key)

    def mark_heard(self, job: Job) -> None:
        with self.changed:
            self.unheard.discard(job)
            self.changed.notify_all()

    def first(self, wanted: Callable[[Job], bool] = lambda job: True) -> Job | None:
        """The most urgent of the wanted jobs, and of those the oldest."""
        with self.changed:
            jobs = filter(wanted, self.waiting.values())
            return min(jobs, key=lambda job: job.priority, default=None)
