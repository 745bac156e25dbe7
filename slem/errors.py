"""The errors that slem raises, and the hints that go into them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral


class SlemError(ValueError):
    """Input that slem cannot use. The message names the cause and the way out."""


class CycleError(SlemError):
    """The arrows form a loop. `loop` lists its variables in order."""

    def __init__(self, message: str, loop: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.loop = tuple(loop)


class NotIdentifiedError(SlemError):
    """An unmeasured variable would bias the answer. `path` is the path that stays open.

    `instruments` names those that `effect(..., instrument=)` could use instead. `reason` is the
    message without its `advice`, which gives code.
    """

    def __init__(
        self,
        message: str,
        path: Sequence[str] = (),
        instruments: Sequence[str] = (),
        advice: str = "",
    ) -> None:
        super().__init__(f"{message} {advice}".strip())
        self.reason, self.path, self.instruments = message, tuple(path), tuple(instruments)


class ExtrapolationWarning(UserWarning):
    """An intervention lies outside the range of the data."""


def require_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SlemError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def require_choice(name: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise SlemError(f"{name} cannot be {value!r}. {suggestion(value, allowed)}")


def listing(items: Iterable[object], most: int = 12) -> str:
    """Quote items for a message, cutting a long list short."""
    quoted = [repr(item) for item in items]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(wrong: object, allowed: Iterable[object]) -> str:
    """Name the nearest allowed spelling, if one is near, and list what is allowed."""
    options = list(allowed)
    by_spelling = {str(option).casefold(): option for option in options}
    near = get_close_matches(str(wrong).casefold(), by_spelling, n=1)
    guess = f"Did you mean {by_spelling[near[0]]!r}? " if near else ""
    return f"{guess}Choose from: {listing(options)}." if options else "There are none to choose."
