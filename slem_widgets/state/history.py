"""The drawings that undo and redo go back to."""

from dataclasses import dataclass

from slem_widgets.state.document import Document

UNDO_STEPS = 200


@dataclass(frozen=True)
class History:
    past: tuple[Document, ...] = ()
    future: tuple[Document, ...] = ()

    def after_edit(self, left: Document) -> "History":
        return History((*self.past, left)[-UNDO_STEPS:])

    def after_undo(self, left: Document) -> "History":
        return History(self.past[:-1], (*self.future, left))

    def after_redo(self, left: Document) -> "History":
        return History((*self.past, left), self.future[:-1])
