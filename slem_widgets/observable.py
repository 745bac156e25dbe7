"""Traits that change together: every value is in place before any observer hears of one."""

from typing import Any

from traitlets import HasTraits, TraitError, TraitType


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
        value = obj._trait_values.get(self.name, self.default_value)
        # A copy, so that `explorer.edges += [...]` is an assignment and not a hidden edit.
        return value.copy() if type(value) in (list, dict) else value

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
    """`batch` is notified once after each group of changes, with the names that changed."""

    batch = Field(frozenset(), read_only=True)

    def _publish(self, **values: Any) -> None:
        fields = type(self)
        before = {
            name: self._trait_values.get(name, getattr(fields, name).default_value)
            for name in values
        }
        changed = [name for name, value in values.items() if not same(before[name], value)]
        self._trait_values.update(values)
        if not changed:
            return
        # Views first: a user's observer that raises must not leave the screen behind the model.
        try:
            self._notify_trait("batch", frozenset(), frozenset(changed))
        except KeyboardInterrupt:  # nor may an interrupt
            self._notify_trait("batch", frozenset(), frozenset(changed))
            raise
        for name in changed:
            if self._trait_values[name] is values[name]:  # else an observer has since replaced it
                value = values[name]
                value = value.copy() if type(value) in (list, dict) else value
                self._notify_trait(name, before[name], value)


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
