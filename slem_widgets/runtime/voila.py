"""Catching a Voilà page up with what it missed while it was loading.

Voilà runs the notebook, copies the widgets' state, and only then listens to them. A fit that ends
in between would leave the page waiting for ever.
"""

import os
from collections.abc import Callable
from typing import Any

import anywidget


def in_voila() -> bool:
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila")


class PageLoad(anywidget.AnyWidget):
    """An invisible child that calls `catch_up` when the page first shows it."""

    _esm = "export default { render({ model }) { model.send('shown'); } };"
    _happened = False

    def __init__(self, catch_up: Callable[[], None]) -> None:
        super().__init__()
        self.add_class("slem-hidden")
        self._catch_up = catch_up
        self.on_msg(self._on_shown)

    @classmethod
    def awaited(cls) -> bool:
        return in_voila() and not cls._happened

    def _on_shown(self, *_: Any) -> None:
        PageLoad._happened = True
        self.on_msg(self._on_shown, remove=True)
        self._catch_up()
