"""The line under the graph: progress, and the latest error."""

from typing import Any

import ipywidgets as widgets

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.style import escape
from slem_widgets.view import View


class StatusLine(View):
    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.text = widgets.HTML().add_class("slem-status").add_class("slem-live")
        self.show(self.text, AccessibleNames())
        self.watch("status progress error data", self._draw_status)

    def _draw_status(self) -> None:
        state = self.state
        line = escape(state.status)
        if state.status == "Ready":
            line += f" · {len(state.data):,} rows"
        elif state.stale and state.status != "Not fitted":
            done = f'value="{state.progress}"' if state.progress else ""
            line += f' <progress aria-label="Fitting" {done}></progress>'
        error = f'<div class="slem-error" role="alert">{escape(state.error)}</div>'
        self.text.value = f'{error if state.error else ""}<div class="slem-note">{line}</div>'
