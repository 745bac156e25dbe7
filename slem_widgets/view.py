"""The base of every view: observing the state, background work, input and clean-up."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, ClassVar, NamedTuple, Self

import ipywidgets as widgets
from traitlets import Bool, observe

from slem.errors import SlemError
from slem_widgets.present.markup import stylesheet
from slem_widgets.runtime.access import AccessibleNames
from slem_widgets.runtime.jobs import Priority
from slem_widgets.runtime.link import Link
from slem_widgets.runtime.sent_late import SentLate
from slem_widgets.runtime.stand_in import StandIn
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.observable import Observable


class _Request(NamedTuple):
    submit: Callable[[], None]
    snapshot: object
    dim: widgets.DOMWidget | None


class View(SentLate, widgets.VBox):
    """A part of the screen. A subclass makes its widgets in `build`, and calls `show` and `watch`.

    All that it hands to this class is called in a turn, so a view never deals with threads.
    While `active` is False, as in a hidden tab, it neither draws nor computes.
    """

    STYLES: ClassVar[tuple[str, ...]] = ()
    active = Bool(True)
    _owns_state = False  # it opened the state, so it waits for no numbers, and closes it

    def __init__(self, source: Any, *, active: bool = True) -> None:
        state = getattr(source, "state", source)
        if not isinstance(state, ExplorerState):
            raise SlemError(
                f"{type(self).__name__} takes an Explorer or an ExplorerState, not "
                f"{type(source).__name__}. Make one with ExplorerState(data, dag)."
            )
        state.require_open()
        self.state = state
        self._listening: list[tuple[Observable, Callable[[], None]]] = []
        self._missed: list[Callable[[], None]] = []
        self._pending: dict[str, _Request] = {}
        self._owned: list[widgets.Widget] = []
        outermost = not state.scheduler.in_turn  # or else another view is making this one
        try:
            with state.in_background() if self._owns_state else state.as_one():
                super().__init__(active=active, _dom_classes=["slem-view"])
                shared = ["shared", "touch"] if outermost else []
                self._stylesheet = html("slem-hidden", text=stylesheet(*shared, *self.STYLES))
                self._scripts = [Link(self._resend), AccessibleNames()] if outermost else []
                self._owned += self._scripts
                self._listen(state, self._close_with_state, "closed")
                self._listen(state, self._set_type_size, "presentation")
                self._set_type_size()
                try:
                    self.build()
                finally:
                    self.send_whole()
        except BaseException:
            if self._owns_state:
                state.close()
            raise

    def build(self) -> None:
        raise NotImplementedError

    def show(self, *children: widgets.Widget) -> None:
        """Set the children. Use this and not `children =`, which would drop the stylesheet."""
        styles = [self._stylesheet] if self.STYLES or self._scripts else []
        self.children = (*children, *self._scripts, *styles)

    def embed(self) -> Self:
        """Leave the shared stylesheet, and the scripts, to the view that contains this one."""
        self.children = tuple(child for child in self.children if child not in self._scripts)
        self._scripts = []
        self._stylesheet.value = stylesheet(*self.STYLES)
        return self

    def own(self, widget: Any) -> Any:
        """Close `widget` with this view, even if it is not among the children by then."""
        self._owned.append(widget)
        return widget

    def watch(
        self, names: str, draw: Callable[[], None], *others: Observable, first: bool = False
    ) -> None:
        """Call `draw` now, and on each change to the state's named traits or to `others`.

        With `first`, it comes before the views that are watching already.
        """
        self._listen(self.state, partial(self._draw, draw), names, first)
        for other in others:
            self._listen(other, partial(self._draw, draw))
        self._draw(draw)

    def redraw(self, draw: Callable[[], None]) -> None:
        """Call `draw` for a change to one of the view's own traits."""
        with self.state.in_background():
            self._draw(draw)

    def on_input(
        self, widget: widgets.Widget, handle: Callable[[Any], None], name: str = "value"
    ) -> None:
        """Run `handle(new value)` as a gesture. Values that views write while drawing are not."""
        widget.observe(lambda change: self._gesture(handle, change["new"]), name)

    def on_click(self, button: widgets.Button, handle: Callable[[], None]) -> None:
        button.on_click(lambda _: self._gesture(handle))

    def on_request(self, widget: widgets.Widget, handle: Callable[[dict[str, Any]], None]) -> None:
        """Run `handle(message)` as a gesture, for each message from the widget's JavaScript."""
        widget.on_msg(lambda _, request, buffers: self._gesture(handle, request))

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

        `work` runs outside any turn, so give it `state.analysis()` and not the state.
        """

        def finish(deliver: Callable[[Any], None], outcome: Any) -> None:
            self._pending.pop(name, None)
            deliver(outcome)
            self._brighten(dim)

        done = partial(finish, publish)
        failed = partial(finish, fail or self.state.scheduler.report)
        submit = partial(self.state.compute, (id(self), name), work, done, priority, failed)
        self._pending[name] = _Request(submit, self.state.snapshot, dim)
        if dim is not None:
            dim.add_class("slem-stale")
        submit()

    def cancel(self, *names: str) -> None:
        """Drop the named work, or all of this view's."""
        for name in names or list(self._pending):
            self.state.scheduler.cancel((id(self), name))
            if request := self._pending.pop(name, None):
                self._brighten(request.dim)

    def let_go(self) -> None:
        """Drop the models and tables that the view holds, as it closes."""

    @property
    def in_gesture(self) -> bool:
        """Whether the change being drawn is one that nobody waits for, as the mouse's are."""
        return self.state.scheduler.in_background

    @property
    def model_id(self) -> str:
        # A user's box may still hold a closed view. If asking for its id failed, a page that
        # reloads would get none of the notebook's widgets.
        return super().model_id if self.comm or self.unsent else self._model_id

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            self._take_down()

    def retire(self) -> StandIn:
        """Close, and leave something in this view's place on every page that shows it."""
        stand_in = StandIn(self)
        self._take_down()
        return stand_in

    def _close_with_state(self) -> None:
        if any(script.shown for script in self._scripts if isinstance(script, Link)):
            self.retire()
        self.close()

    def _take_down(self) -> None:
        with self.state.in_background():
            self.cancel()
            for source, listener in self._listening:
                source.ignore(listener)
            parts = [*_parts(self), self._stylesheet, *self._owned]
            self._listening, self._missed, self._owned, self._scripts = [], [], [], []
            super().close()
            for part in parts:
                close_tree(part)
            self.let_go()
        if self._owns_state:
            self.state.close()

    def _listen(
        self,
        source: Observable,
        listener: Callable[[], None],
        names: str | None = None,
        first: bool = False,
    ) -> None:
        self._listening.append((source, listener))
        source.listen(listener, names, first)

    def _gesture(self, handle: Callable[..., None], *arguments: Any) -> None:
        if not self.state.scheduler.in_turn and not self.state.closed:
            with self.state.by_mouse():
                handle(*arguments)

    def _draw(self, draw: Callable[[], None]) -> None:
        if self.active:
            self.state.scheduler.attempt(draw)
        elif draw not in self._missed:
            self._missed.append(draw)

    def _set_type_size(self) -> None:
        set_class(self, "slem-large", self.state.presentation)

    def _brighten(self, dim: widgets.DOMWidget | None) -> None:
        if dim is not None and all(other.dim is not dim for other in self._pending.values()):
            dim.remove_class("slem-stale")

    def _resend(self) -> None:
        with self.state.in_background():
            waiting, sent = [self], set()
            while waiting:
                widget = waiting.pop()
                if widget.comm is not None and widget not in sent:
                    sent.add(widget)
                    widget.send_state([key for key in widget.keys if key not in ("_esm", "_css")])
                    waiting += _parts(widget)

    @observe("active")
    def _on_active(self, _: Any) -> None:
        with self.state.in_background():
            self._pause_or_resume()

    def _pause_or_resume(self) -> None:
        for name, request in list(self._pending.items()):
            if not self.active:
                self.state.scheduler.cancel((id(self), name))
            elif request.snapshot is self.state.snapshot and not self.state.stale:
                request.submit()
        missed, self._missed = self._missed, []
        for draw in missed:
            self._draw(draw)


@cache
def plain(kind: type[widgets.DOMWidget]) -> type[widgets.DOMWidget]:
    """The same widget without its Layout and Style, for one that only our stylesheets dress.

    Each of those is a widget too, so they are two thirds of what a page has to receive and build.
    """
    return type(kind.__name__, (SentLate, kind), {"layout": None, "style": None})


def html(*classes: str, text: str = "") -> widgets.HTML:
    return plain(widgets.HTML)(text, _dom_classes=classes)


def box(name: str, *children: widgets.Widget) -> widgets.Box:
    return plain(widgets.Box)(children, _dom_classes=[name])


def set_class(widget: widgets.DOMWidget, name: str, on: bool) -> None:
    if on:
        widget.add_class(name)
    else:
        widget.remove_class(name)


def close_tree(widget: widgets.Widget) -> None:
    """Close a widget and all that it refers to: children, layouts, styles, marks and scales."""
    if widget.comm is not None or getattr(widget, "unsent", False):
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
