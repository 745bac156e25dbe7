"""Progress reports from long work, which also let the caller pause or cancel it."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Callback = Callable[[float | None, str], None]
Item = TypeVar("Item")

_callback: ContextVar[Callback | None] = ContextVar("slem_monitor", default=None)
_awaited: list[int] = []
_SECONDS_BEFORE_BAR = 2.0


class _Bar(tqdm):
    """A text bar: it needs no widget library, and leaves no thread behind."""

    monitor_interval = 0


@contextmanager
def monitor(callback: Callback) -> Iterator[None]:
    """Send progress to `callback(fraction, text)` instead of a progress bar.

    It is called between small units of work, with `fraction` None when there is no news.
    It may sleep, to give way to other work, or raise, to cancel.
    """
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)


@contextmanager
def awaiting(thread: int) -> Iterator[None]:
    """Mark that the caller waits for another thread's work, which must then not give way to it."""
    _awaited.append(thread)
    try:
        yield
    finally:
        _awaited.remove(thread)


def is_awaited() -> bool:
    return threading.get_ident() in _awaited


def checkpoint(fraction: float | None = None, text: str = "") -> None:
    if (callback := _callback.get()) and not is_awaited():
        callback(fraction, text)


def tracked(items: Iterable[Item], total: int, text: str, at_once: bool = False) -> Iterator[Item]:
    """Yield `items`, telling the monitor or, once the work proves long, drawing a bar."""
    if _callback.get():
        checkpoint(0.0, text)
        for done, item in enumerate(items, start=1):
            yield item
            checkpoint(done / total, text)
        return
    delay = 0 if at_once else _SECONDS_BEFORE_BAR
    # A kernel's stdout is no terminal, yet someone is watching it, unlike a pipe or a file.
    watched = sys.stdout and (sys.stdout.isatty() or hasattr(_shell(), "kernel"))
    # Jupyter paints stderr red, which reads as a fault.
    yield from _Bar(
        items, text, total, leave=at_once, file=sys.stdout, delay=delay, disable=not watched
    )


def _shell() -> object:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
