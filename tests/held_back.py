"""Keeps an explorer's work on all its rows from starting, so that its preview can be looked at."""

import threading
from contextlib import contextmanager
from unittest.mock import patch

from slem.progress import checkpoint
from slem_widgets.runtime.jobs import Priority
from slem_widgets.runtime.scheduler import Scheduler


@contextmanager
def held_back():
    released, submit = threading.Event(), Scheduler.submit

    def submit_held(scheduler, job):
        def wait_and_work(work=job.work):
            while not released.wait(0.01):
                checkpoint()
            return work()

        if job.priority is Priority.REFINE:
            job.work = wait_and_work
        submit(scheduler, job)

    try:
        with patch.object(Scheduler, "submit", submit_held):
            yield
    finally:
        released.set()


def previewed(explorer):
    """Wait for all that does not need every row."""
    explorer.state.scheduler.wait(Priority.CURVE)
    return explorer
