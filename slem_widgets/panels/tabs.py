"""Tabs whose views are made when first needed, and work only while they are shown."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.view import View, plain


class _IntoView(Scripted):
    _esm = module(Path(__file__).with_suffix(".js"))


class LazyViews(Mapping[str, View]):
    """Views by title, each made inactive when first asked for, and closed with their owner."""

    def __init__(self, owner: View, makers: Mapping[str, Callable[..., View]]) -> None:
        self._owner, self._makers = owner, makers
        self.made: dict[str, View] = {}

    def __getitem__(self, title: str) -> View:
        if title not in self.made:
            view = self._makers[title](self._owner.state, active=False).embed()
            self.made[title] = self._owner.own(view)
        return self.made[title]

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


class Tabs(View):
    """Takes {title: view class}. `views` has the views by title. None is open at first."""

    def __init__(self, source: Any, makers: Mapping[str, Callable[..., View]]) -> None:
        self.views = LazyViews(self, makers)
        super().__init__(source)

    def build(self) -> None:
        pages = [plain(widgets.VBox)() for _ in self.views]
        self.tab = plain(widgets.Tab)(pages, titles=list(self.views)).add_class("slem-tabs")
        self.tab.selected_index = None
        self.hide = plain(widgets.Button)(description="Hide").add_class("slem-hide")
        self.on_input(self.tab, self._reveal, "selected_index")
        self.on_click(self.hide, self.put_away)
        self.add_class("slem-tabbed")
        self.show(self.tab, self.hide, _IntoView(_dom_classes=["slem-hidden"]))
        self.put_away()

    def put_away(self) -> None:
        self._reveal(None)

    def select(self, title: str) -> None:
        """Show a tab, and wait for its numbers."""
        self.tab.selected_index = list(self.views).index(title)
        self.state.finish()

    def _reveal(self, index: int | None) -> None:
        self.tab.selected_index = index
        # A hidden page is left empty: plots cannot measure themselves where they have no size.
        for at, (title, page) in enumerate(zip(self.views, self.tab.children, strict=True)):
            if at == index or title in self.views.made:
                view = self.views[title]
                view.active = at == index
                page.children = (view,) if view.active else ()
