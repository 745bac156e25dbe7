"""Widgets that reach the page in one message each. Many messages make it slow to open."""

from typing import Any

import ipywidgets as widgets


class SentLate(widgets.Widget):
    """Goes to the page when it is first displayed or referred to, with all that was set by then."""

    unsent = True

    def open(self) -> None:
        """Every widget calls this as it is made."""

    def send_whole(self) -> None:
        if self.unsent:
            self.unsent = False
            super().open()

    @property
    def model_id(self) -> str:
        self.send_whole()
        return super().model_id

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self.send_whole()
        return super()._repr_mimebundle_(**options)

    def close(self) -> None:
        self.unsent = False
        super().close()
