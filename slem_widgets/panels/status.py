"""The line under the graph: progress, and the latest error."""

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.present.markup import render
from slem_widgets.view import View, html


class StatusLine(View):
    def build(self) -> None:
        self.text = html("slem-status", "slem-live")
        self.show(self.text, AccessibleNames())
        self.watch("status progress error data", self._draw_status)

    def _draw_status(self) -> None:
        self.text.value = render("parts.status", self.state)
