"""Drawings that are in no file, held for as long as the kernel runs."""

from collections.abc import Iterable
from dataclasses import dataclass

from IPython import get_ipython

from slem_widgets.state.document import Document

MOST_DRAFTS = 50


@dataclass(frozen=True)
class Origin:
    """Where an explorer was made. Not every front end tells the kernel which cell is running."""

    cell: str | None
    columns: frozenset[str]

    @classmethod
    def here(cls, columns: Iterable[object]) -> "Origin":
        request = getattr(get_ipython(), "parent_header", None) or {}
        return cls(request.get("metadata", {}).get("cellId"), frozenset(map(str, columns)))


_drafts: dict[object, tuple[Origin, Document]] = {}


def hold(owner: object, origin: Origin, document: Document) -> None:
    release(owner)
    _drafts[owner] = (origin, document)
    for oldest in list(_drafts)[:-MOST_DRAFTS]:
        release(oldest)


def release(owner: object) -> None:
    _drafts.pop(owner, None)


def left_by_earlier_runs(origin: Origin) -> list[tuple[object, Document]]:
    """The drafts, with their owners, that an explorer made here replaces. The newest is last."""
    return [
        (owner, document)
        for owner, (earlier, document) in list(_drafts.items())
        if set(document.measured) <= origin.columns
        and (earlier.cell == origin.cell if earlier.cell and origin.cell else earlier == origin)
    ]
