"""The line under the graph: progress, and the latest error."""

import ipywidgets as widgets

from slem_widgets.present.markup import render
from slem_widgets.view import View, html, plain, set_class


class StatusLine(View):
    def build(self) -> None:
        self.text = html("slem-status", "slem-live")
        self.dismiss = plain(widgets.Button)(description="✕", tooltip="Dismiss").add_class(
            "slem-dismiss"
        )
        self.on_click(self.dismiss, lambda: setattr(self.state, "error", ""))
        self.show(self.text, self.dismiss)
        self.watch("status progress error data design", self._draw_status)

    def _draw_status(self) -> None:
        self.text.value = render("parts.status", self.state)
        set_class(self.dismiss, "slem-hidden", not self.state.error)
