"""The Python side of stopwatch.js, which times each gesture inside the page."""

import random
import time
from collections.abc import Callable

from tests.browser.harness import PATIENCE_MS, App

KERNEL_SECONDS = "__import__('time').process_time()"


def timed(app: App, trigger: str | None, gesture: Callable[[], object], *goals: str) -> list[float]:
    """Milliseconds from the gesture's last `trigger` event until each goal has been painted."""
    app.page.evaluate("given => stopwatch.arm(...given)", [trigger, goals, PATIENCE_MS])
    time.sleep(random.uniform(0, 1 / 60))  # a hand does not keep time with the screen's frames
    gesture()
    return app.page.evaluate("stopwatch.times")


def changed(selector: str) -> str:
    return f"changed({selector!r})"


def cleared(selector: str) -> str:
    return f"cleared({selector!r})"
