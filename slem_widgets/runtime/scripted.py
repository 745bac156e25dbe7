"""Widgets with JavaScript of their own, which keep working after a slow start."""

from pathlib import Path
from typing import Any
from uuid import uuid4

import anywidget
from traitlets import Unicode


def module(*scripts: Path) -> str:
    """Scripts joined into one module. One of them defines `function render({ model, el })`.

    `function whenMade(model)`, if there is one, runs once on each page, with or without a view.
    """
    files = (Path(__file__).with_suffix(".js"), *scripts)
    texts = [file.read_text("utf-8") for file in files]
    return "\n".join([*texts, "export default { initialize, render };"])


class Scripted(anywidget.AnyWidget):
    """A subclass sets `_esm = module(...)`."""

    _id = Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        name = uuid4().hex
        super().__init__(model_id=name, _id=name, **traits)
