"""What differs between the programs that show widgets."""

import os
import sys

import ipywidgets as widgets

# These came with ipywidgets 8. Colab's widget manager lacks them, and then draws nothing at all.
_NEWER_STYLES = {
    f"{name}StyleModel" for name in "Checkbox HTML HTMLMath Label Text ToggleButton".split()
}


def in_voila() -> bool:
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila")


def in_colab() -> bool:
    return "google.colab" in sys.modules


def has_threads() -> bool:
    """Pyodide cannot start a thread, and Colab drops the updates that one sends."""
    return not (sys.platform == "emscripten" or in_colab() or os.environ.get("SLEM_THREADS") == "0")


def adapt_to_host() -> None:
    if in_colab():
        widgets.Widget.on_widget_constructed(_use_older_style)


def _use_older_style(widget: widgets.Widget) -> None:
    if widget._model_name in _NEWER_STYLES:
        widget.set_trait("_model_name", "DescriptionStyleModel")
