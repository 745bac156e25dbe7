"""Raising a refusal, passing over one, and putting any error into words for the screen."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from slem.errors import NotIdentifiedError, SlemError, suggestion

T = TypeVar("T")


def require(names: Iterable[Any], name: object, where: str = "a variable of the DAG") -> None:
    known = [str(option) for option in names]
    if isinstance(name, str) and name in known:
        return
    way_out = suggestion(name, known) if known else "Add it first."
    raise SlemError(f"{name!r} is not {where}. {way_out}")


def unless_refused(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except SlemError:
        return None


def explain(error: Exception) -> str:
    if isinstance(error, NotIdentifiedError):
        return error.reason  # its advice is code, for which the screen has buttons
    if isinstance(error, SlemError):
        return str(error)
    return f"Something went wrong inside slem ({type(error).__name__}: {error})."
