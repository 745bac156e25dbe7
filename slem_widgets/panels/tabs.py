"""Tabs whose views work only while they are shown."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets

from slem_widgets.view import View


class Tabs(View):
    """Takes {title: view}, with each view made inactive."""

    def __init__(self, source: Any, views: Mapping[str, View]) -> None:
        super().__init__(source)
        self.views = {title: self.own(view) for title, view in views.items()}
        pages = [widgets.VBox() for _ in views]
        self.tab = widgets.Tab(pages, titles=list(views)).add_class("slem-tabs")
        self.on_input(self.tab, self._reveal, "selected_index")
        self.show(self.tab)
        self._reveal(0)

    def select(self, title: str) -> None:
        """Show a tab, and wait for its numbers."""
        self.tab.selected_index = list(self.views).index(title)
        self.state.finish()

    def _reveal(self, index: int | None) -> None:
        # A hidden page is left empty: plots cannot measure themselves where they have no size.
        for at, (page, view) in enumerate(zip(self.tab.children, self.views.values(), strict=True)):
            view.active = at == index
            page.children = (view,) if view.active else ()
