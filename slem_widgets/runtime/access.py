"""Names for screen readers."""

from pathlib import Path

from slem_widgets.runtime.scripted import Scripted, module


class AccessibleNames(Scripted):
    """An invisible child that labels the controls and live regions of a view and its parts."""

    _esm = module(Path(__file__).with_suffix(".js"))

    def __init__(self) -> None:
        super().__init__(_dom_classes=["slem-hidden"])
