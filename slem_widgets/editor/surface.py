"""The two widgets behind the editor: ipycytoscape's drawing surface and its controller.

ipycytoscape's own Node and Edge widgets cannot be removed safely, and each is one more live
widget. So its graph stays empty in Python, and the controller fills it in the browser.
"""

from pathlib import Path
from typing import Any

import ipycytoscape
from traitlets import Bool, Dict, Int, List, Unicode, observe

from slem_widgets.runtime.scripted import Scripted, module

_STATIC = Path(__file__).with_name("static")
# With no build step, the scripts are joined into one module. Each uses only those before it.
_SCRIPTS = (
    "dom",
    "geometry",
    "theme",
    "names",
    "stage",
    "marks",
    "picture",
    "bars",
    "palette",
    "pointer",
    "keys",
    "editor",
)


class Controller(Scripted):
    """Draws what Python describes and sends back requests. It decides nothing about the DAG."""

    _esm = module(*(_STATIC / f"{name}.js" for name in _SCRIPTS))
    _css = (_STATIC / "editor.css").read_text("utf-8")

    scene = Dict().tag(sync=True)
    doing = Dict().tag(sync=True)  # apart from the scene, as it changes on every slider move
    lit_mark = Int(0).tag(sync=True)  # the number of the suggested change that is pointed at
    problem = Dict().tag(sync=True)
    pending = Unicode().tag(sync=True)  # says what a request is waiting for
    columns: List[str] = List().tag(sync=True)
    unusable: List[str] = List().tag(sync=True)
    presentation = Bool(False).tag(sync=True)


class Surface(ipycytoscape.CytoscapeWidget):
    """An empty Cytoscape that neither lays out nor styles anything by itself."""

    def __init__(self) -> None:
        super().__init__(cytoscape_layout={"name": "preset", "fit": False}, cytoscape_style=[])

    @observe("graph")
    def _close_replaced_graph(self, change: Any) -> None:
        # ipycytoscape's constructor makes two Graph widgets and drops the first without closing it.
        if isinstance(change["old"], ipycytoscape.Graph):
            change["old"].close()
