"""Names for screen readers."""

from pathlib import Path

import anywidget


class AccessibleNames(anywidget.AnyWidget):
    """An invisible child that labels the controls and live regions of the view it is in."""

    _esm = Path(__file__).with_name("access.js").read_text("utf-8")

    def __init__(self) -> None:
        super().__init__()
        self.add_class("slem-hidden")
