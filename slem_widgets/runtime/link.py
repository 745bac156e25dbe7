"""The page's line to Python: catching up with what it missed, and saying when Python has gone."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from traitlets import Bool, Dict

from slem_widgets.runtime.hosts import in_voila, served_course
from slem_widgets.runtime.scripted import Scripted, module

# Scripts that several widgets share.
DOWNLOAD, LINE = (Path(__file__).with_name(name) for name in ("download.js", "line.js"))
_SCRIPTS = ("acknowledge", "link", "outputs")


def way_back(cells: str = "this cell") -> str:
    return "Reload the page." if in_voila() else f"Run {cells} again."


class Link(Scripted):
    """A child that stays invisible while all is well. It marks its parent with `data-link`.

    A page that loads later than the widgets were made first copies their state, and only then
    listens. It calls `catch_up`, or a fit that ended in between would never be shown.
    """

    _esm = module(LINE, *(Path(__file__).with_name(f"{name}.js") for name in _SCRIPTS))
    _css = Path(__file__).with_suffix(".css").read_text("utf-8")

    notices = Dict().tag(sync=True)
    acknowledges = Bool().tag(sync=True)  # our own server holds no reply back, and needs none
    # False in the message that makes the widget, and True in any later copy of its state.
    copied = Bool().tag(sync=True, to_json=lambda _, link: link.comm is not None)

    def __init__(
        self, catch_up: Callable[[], None] = lambda: None, cells: str = "this cell"
    ) -> None:
        advice = way_back(cells)
        notices = {
            "gone": f"Python has stopped, so this is only a picture. {advice}",
            "silent": f"Python is not answering. Wait if it is busy. Has it stopped? {advice}",
        }
        super().__init__(
            notices=notices, acknowledges=not served_course(), _dom_classes=["slem-link"]
        )
        self.shown = False  # on any page, so far
        self._catch_up = catch_up
        self.on_msg(self._answer)

    def _answer(self, _: Any, request: str, buffers: Any) -> None:
        self.shown = True
        if request == "catch up":
            self._catch_up()
        if request != "heard":
            self.send({})
