"""Traits that change together: every value is in place before any observer hears of one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from traitlets import HasTraits, TraitError, TraitType

from slem_widgets.runtime.scheduler import Scheduler


class Field(TraitType[Any, Any]):
    """A trait whose owner decides what assigning to it means, in `_assign(name, value)`.

    Reading an `awaited` field first calls the owner's `_await(name)`.
    """

    def __init__(self, default: Any = None, read_only: bool = False, awaited: bool = False) -> None:
        super().__init__(default_value=default, allow_none=True, read_only=read_only)
        self.awaited = awaited

    def get(self, obj: Any, cls: Any = None) -> Any:
        if self.awaited:
            obj._await(self.name)
        return _detached(obj._trait_values.get(self.name, self.default_value))

    def set(self, obj: Any, value: Any) -> None:
        if self.read_only:
            raise TraitError(f'The "{self.name}" trait is read-only.')
        obj._assign(self.name, value)


class Forwarded(TraitType[Any, Any]):
    """A trait that lives on the owner's `state`."""

    def __init__(self, read_only: bool = False) -> None:
        super().__init__(allow_none=True, read_only=read_only)

    def get(self, obj: Any, cls: Any = None) -> Any:
        return getattr(obj.state, str(self.name))

    def set(self, obj: Any, value: Any) -> None:
        setattr(obj.state, str(self.name), value)


class Observable(HasTraits):
    """Views `listen`, and hear of a change within its turn. Users `observe`, and hear after it."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self.scheduler = scheduler
        self._listeners: dict[Callable[[], None], frozenset[str]] = {}

    def listen(
        self, listener: Callable[[], None], names: str | None = None, first: bool = False
    ) -> None:
        """Call `listener` once for each change to any of the named traits, by default all."""
        entry = {listener: frozenset(self.traits() if names is None else names.split())}
        self._listeners = entry | self._listeners if first else self._listeners | entry

    def ignore(self, listener: Callable[[], None]) -> None:
        self._listeners.pop(listener, None)

    def _publish(self, **values: Any) -> None:
        changed = set()
        for name, new in values.items():
            old = self._trait_values.get(name, getattr(type(self), name).default_value)
            if not same(old, new):
                changed.add(name)
                self.scheduler.after_turn(partial(self._tell_observers, name, old, new))
        self._trait_values.update(values)
        try:
            self._tell_listeners(changed)
        except KeyboardInterrupt:  # an interrupt must not leave the screen behind the model
            self._tell_listeners(changed)
            raise

    def _tell_listeners(self, changed: set[str]) -> None:
        for listener, names in list(self._listeners.items()):
            if names & changed and listener in self._listeners:
                self.scheduler.attempt(listener)

    def _tell_observers(self, name: str, old: Any, new: Any) -> None:
        if same(self._trait_values[name], new):  # else newer news of it has been or will be told
            self._notify_trait(name, old, _detached(new))


def _detached(value: Any) -> Any:
    """A copy, so that `explorer.edges += [...]` is an assignment and not a hidden edit."""
    return value.copy() if type(value) in (list, dict) else value


def same(first: Any, second: Any) -> bool:
    """Equality that counts frames and arrays as equal only when they are one object."""
    if first is second:
        return True
    if getattr(first, "ndim", 0) or getattr(second, "ndim", 0):
        return False
    try:
        return bool(first == second)
    except (TypeError, ValueError):
        return False
