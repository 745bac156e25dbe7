"""What a page shows in place of a view that has been closed under it."""

import ipywidgets as widgets

from slem_widgets.runtime.link import way_back


class StandIn(widgets.VBox):
    """Takes over a box's comm. Closing that would leave a blank, or "model not found" on reload."""

    def __init__(self, box: widgets.VBox) -> None:
        self._notice = widgets.HTML(f"What this showed has been closed. {way_back()}")
        super().__init__([self._notice], comm=box.comm)
        box.comm = box._repr_mimebundle_ = None
        self.send_state()

    def show(self, successor: widgets.Widget) -> None:
        self.children = (successor,)

    def close(self) -> None:
        super().close()
        for part in (self.layout, self._notice, self._notice.layout, self._notice.style):
            part.close()
