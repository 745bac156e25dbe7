"""The marks of all the plots in one message, so that the page paints a move in one frame."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bqplot as bq

from slem_widgets.runtime.scripted import Scripted, module

_waiting: deque["Carried"] = deque()


class Carried(bq.Mark):
    held = False  # its coordinates wait for a courier
    unconfirmed = False  # they last went by courier, which a page that is still loading misses

    def send_state(self, key: Any = None) -> None:
        if not self.held:
            super().send_state(key)
        elif key:
            self.unconfirmed = True
            _waiting.append(self)


class Courier(Scripted):
    """An invisible neighbour of a figure. Its script also keeps the ticks apart."""

    _esm = module(*(Path(__file__).with_name(name) for name in ("courier.js", "ticks.js")))

    def __init__(self, marks: Iterable[Carried]) -> None:
        super().__init__(_dom_classes=["slem-hidden"])
        self._marks = list(marks)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            for mark in self._marks:
                mark.held = True
            yield
        finally:
            for mark in self._marks:
                mark.held = False

    def deliver(self) -> None:
        """All that any courier has collected."""
        if marks := [_waiting.popleft() for _ in range(len(_waiting))]:
            buffers = [values.tobytes() for mark in marks for values in (mark.x, mark.y)]
            self.send([mark.model_id for mark in marks], buffers)

    def confirm(self) -> None:
        for mark in self._marks:
            if mark.unconfirmed:
                mark.unconfirmed = False
                mark.send_state(["x", "y"])
