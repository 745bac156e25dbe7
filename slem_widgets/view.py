"""The base of every view: observing the state, background work, input and clean-up."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as widgets
from traitlets import Bool, observe

from slem import SlemError
from slem_widgets.state import ExplorerState
from slem_widgets.style import SHARED_CSS
from slem_widgets.voila import PageLoad
from slem_widgets.worker import Priority


class _Request(NamedTuple):
    submit: Callable[[], None]
    snapshot: object
    dim: widgets.DOMWidget | None


class View(widgets.VBox):
    """A part of the screen. A subclass builds its widgets, then calls `show` and `watch`.

    While `active` is False, as in a hidden tab, it neither draws nor computes.
    """

    active = Bool(True)

    def __init__(self, source: Any, *, active: bool = True, css: Path | None = None) -> None:
        state = getattr(source, "state", source)
        if not isinstance(state, ExplorerState):
            raise SlemError(
                f"{type(self).__name__} takes an Explorer or an ExplorerState, not "
                f"{type(source).__name__}. Make one with ExplorerState(data, dag)."
            )
        if state.closed:
            raise SlemError("This explorer is closed. Run its cell again to open a new one.")
        self.state = state
        self._watches: list[tuple[frozenset[str], Callable[[], None]]] = []
        self._missed: list[Callable[[], None]] = []
        self._pending: dict[str, _Request] = {}
        self._owned: list[widgets.Widget] = []
        self._own_css = css.read_text("utf-8") if css else ""
        super().__init__(active=active)
        self._stylesheet = widgets.HTML(
            f"<style>{SHARED_CSS.read_text('utf-8')}{self._own_css}</style>"
        ).add_class("slem-hidden")
        self._page_load = [self.own(PageLoad(self._send_again))] if PageLoad.awaited() else []
        self.add_class("slem-view")
        state.observe(self._on_batch, "batch")
        set_class(self, "slem-large", state.presentation)

    def show(self, *children: widgets.Widget) -> None:
        """Set the children. Use this and not `children =`, which would drop the stylesheet."""
        self.children = (*children, *self._page_load, self._stylesheet)

    def embed(self) -> None:
        """Leave the shared stylesheet, and catching up, to the view that contains this one."""
        self.children = tuple(child for child in self.children if child not in self._page_load)
        self._page_load = []
        self._stylesheet.value = f"<style>{self._own_css}</style>"

    def own(self, widget: Any) -> Any:
        """Close `widget` with this view, even if it is not among the children by then."""
        self._owned.append(widget)
        return widget

    def watch(self, names: str | Iterable[str], draw: Callable[[], None]) -> None:
        """Call `draw` now, and once for each change to any of the state's named traits."""
        watched = frozenset(names.split() if isinstance(names, str) else names)
        with self.state.guard():
            self._watches.append((watched, draw))
            self._draw(draw)
        self.state.finish()

    def on_input(
        self, widget: widgets.Widget, handle: Callable[[Any], None], name: str = "value"
    ) -> None:
        """Run `handle(new value)` as a gesture. Values that views write while drawing are not."""

        def changed(change: Any) -> None:
            if not self.state.guard.held_here and not self.state.closed:
                with self.state.by_mouse(), self.state.guard():
                    handle(change["new"])

        widget.observe(changed, name)

    def on_click(self, button: widgets.Button, handle: Callable[[], None]) -> None:
        def clicked(_: widgets.Button) -> None:
            with self.state.by_mouse(), self.state.guard():
                handle()

        button.on_click(clicked)

    def compute(
        self,
        name: str,
        work: Callable[[], Any],
        publish: Callable[[Any], None],
        priority: Priority = Priority.CURVE,
        *,
        fail: Callable[[Exception], None] | None = None,
        dim: widgets.DOMWidget | None = None,
    ) -> None:
        """`state.compute` under this view's own key, with `dim` faded until the work is done.

        `work` runs on another thread, so read the state before the call and not inside it.
        """

        def then(deliver: Callable[[Any], None]) -> Callable[[Any], None]:
            def finish(outcome: Any) -> None:
                self._pending.pop(name, None)
                deliver(outcome)
                self._brighten(dim)

            return finish

        def submit() -> None:
            failed = then(fail or self.state.report)
            self.state.compute((id(self), name), work, then(publish), priority, failed)

        self._pending[name] = _Request(submit, self.state.snapshot, dim)
        if dim is not None:
            dim.add_class("slem-stale")
        submit()

    def cancel(self, *names: str) -> None:
        """Drop the named work, or all of this view's."""
        for name in names or list(self._pending):
            self.state.cancel((id(self), name))
            if request := self._pending.pop(name, None):
                self._brighten(request.dim)

    def close(self) -> None:
        if getattr(self, "comm", None) is None:
            return
        with self.state.guard():
            self.cancel()
            self.state.unobserve(self._on_batch, "batch")
            self._watches, self._missed = [], []
            parts = [*_parts(self), self._stylesheet, *self._owned]
            self._owned = []
            super().close()
            for part in parts:
                close_tree(part)

    def _send_again(self) -> None:
        with self.state.guard():
            waiting, sent = [self], set()
            while waiting:
                widget = waiting.pop()
                if widget.comm is not None and widget not in sent:
                    sent.add(widget)
                    widget.send_state([key for key in widget.keys if key not in ("_esm", "_css")])
                    waiting += _parts(widget)

    def _brighten(self, dim: widgets.DOMWidget | None) -> None:
        if dim is not None and all(other.dim is not dim for other in self._pending.values()):
            dim.remove_class("slem-stale")

    def _on_batch(self, change: Any) -> None:
        names = change["new"]
        if "closed" in names:
            self.close()
        elif "presentation" in names:
            set_class(self, "slem-large", self.state.presentation)
        for watched, draw in list(self._watches):
            if watched & names:
                self._draw(draw)

    def _draw(self, draw: Callable[[], None]) -> None:
        if not self.active:
            if draw not in self._missed:
                self._missed.append(draw)
            return
        try:
            draw()
        except Exception as error:  # one view's trouble must not stop the others
            if str(error) != str(self.state.failure):
                self.state.report(error)

    @observe("active")
    def _pause_or_resume(self, _: Any) -> None:
        with self.state.guard():
            for name, request in list(self._pending.items()):
                if not self.active:
                    self.state.cancel((id(self), name))
                elif request.snapshot is self.state.snapshot and not self.state.stale:
                    request.submit()
            missed, self._missed = self._missed, []
            for draw in missed:
                self._draw(draw)


def set_class(widget: widgets.DOMWidget, name: str, on: bool) -> None:
    if on:
        widget.add_class(name)
    else:
        widget.remove_class(name)


def close_tree(widget: widgets.Widget) -> None:
    """Close a widget and all that it refers to: children, layouts, styles, marks and scales."""
    if widget.comm is not None:
        parts = _parts(widget)
        widget.close()
        for part in parts:
            close_tree(part)


def _parts(widget: widgets.Widget) -> list[widgets.Widget]:
    found, values = [], list(widget._trait_values.values())
    while values:
        value = values.pop()
        if isinstance(value, widgets.Widget):
            found.append(value)
        elif isinstance(value, dict):
            values.extend(value.values())
        elif isinstance(value, list | tuple):
            values.extend(value)
    return found
