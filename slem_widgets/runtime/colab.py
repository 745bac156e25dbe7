"""Colab's widget manager lacks the styles that came with ipywidgets 8, and then draws nothing."""

import ipywidgets as widgets

from slem_widgets.runtime.hosts import in_colab

_NEWER_STYLES = {
    f"{name}StyleModel" for name in "Checkbox HTML HTMLMath Label Text ToggleButton".split()
}


def adapt_to_colab() -> None:
    if in_colab():
        widgets.Widget.on_widget_constructed(_use_older_style)


def _use_older_style(widget: widgets.Widget) -> None:
    if widget._model_name in _NEWER_STYLES:
        widget.set_trait("_model_name", "DescriptionStyleModel")
