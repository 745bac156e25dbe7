"""The Python side of stopwatch.js, which times each gesture inside the page."""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.harness import PATIENCE_MS, App, find_chromium, serve

KERNEL_SECONDS = "__import__('time').process_time()"


def read_command(parser: argparse.ArgumentParser, known: Collection[str]) -> argparse.Namespace:
    """With the `frontend`, and the `names` of what to time."""
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; by default all")
    parser.add_argument("--frontend", default="voila", choices=["voila", "lab", "notebook"])
    given = parser.parse_args()
    if unknown := set(given.names) - set(known):
        parser.error(f"nothing here is called {', '.join(unknown)}")
    given.names = given.names or list(known)
    return given


@contextmanager
def page_with_stopwatch(frontend: str) -> Iterator[App]:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(frontend, folder) as url,
        sync_playwright() as playwright,
    ):
        app = App(playwright.chromium.launch(executable_path=find_chromium()), url)
        app.page.add_script_tag(path=Path(__file__).parents[1] / "stopwatch.js")
        yield app
        assert not app.errors, app.errors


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
