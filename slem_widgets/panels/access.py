"""Names for screen readers, and labels that keep users' text as text."""

from pathlib import Path

import anywidget

from slem_widgets.style import escape


class AccessibleNames(anywidget.AnyWidget):
    """An invisible child that labels the controls and live regions of the view it is in."""

    _esm = Path(__file__).with_name("access.js").read_text("utf-8")

    def __init__(self) -> None:
        super().__init__()
        self.add_class("slem-hidden")


def description(text: str) -> str:
    """A description for `description_allow_html=True`. MathJax cannot pair up split marks."""
    marks = {ord(mark): f"<span>&#{ord(mark)};</span>" for mark in "$\\"}
    return escape(text).translate(marks)
