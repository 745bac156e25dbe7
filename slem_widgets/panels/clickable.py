"""HTML whose parts can be clicked and pointed at."""

from pathlib import Path

from traitlets import Unicode

from slem_widgets.runtime.scripted import Scripted, module


class Clickable(Scripted):
    """`value` comes from a template. Each request has an `action` and a `key`.

    anywidget ignores a change of CSS classes, so to fade one, fade a box around it.
    """

    _esm = module(Path(__file__).with_suffix(".js"))

    value = Unicode().tag(sync=True)
