"""The cards and challenges of the lesson that is being run, and the workbook that they write in."""

from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

from slem_widgets.coursework.desk import Desk
from slem_widgets.coursework.hand_in import Answer, HandIn
from slem_widgets.coursework.notebook_store import NotebookStore
from slem_widgets.coursework.served_page import served_page
from slem_widgets.runtime.cells import running_cell

_current: "Contents | None" = None


@dataclass(eq=False)
class Contents:
    """`name` is empty in a notebook that has cards and no `Lesson`."""

    name: str = ""
    workbook: Desk = field(default_factory=Desk)
    in_notebook: bool = False
    cards: dict[str, Any] = field(default_factory=dict)
    challenges: list[Any] = field(default_factory=list)

    @property
    def answers(self) -> dict[str, Answer]:
        return self.workbook.work.lessons.get(self.name, {})

    def holding(self, key: str, answer: Answer) -> HandIn:
        return HandIn(lessons={self.name: {key: answer}})

    def key_for(self, question: str) -> str:
        """The question's words, with a number if an earlier card has the same ones."""
        words = " ".join(question.split())
        keys = chain([words], (f"{words} ({number})" for number in count(2)))
        return next(key for key in keys if key not in self.cards)

    def announce(self) -> None:
        """Tell the workbook's listeners that there is more to answer."""
        self.workbook.take(HandIn())

    def close(self) -> None:
        global _current
        for part in [*self.cards.values(), *self.challenges]:
            part.close()
        if _current is self:
            _current = None


def begin(name: str) -> Contents:
    """The cards that are made from now on belong to this lesson."""
    global _current
    run = running_cell()
    if run is None:
        _current = Contents(name)
    elif page := served_page():  # its visitors share one notebook and one account
        _current = Contents(name, page.desk, in_notebook=True)
        if not name:  # or else the Lesson has the bar
            page.show_bar()
    elif _current is None or not _current.in_notebook:
        _current = Contents(name, in_notebook=True)
        NotebookStore(_current.workbook, run)
    elif _current.name != name:
        _current = Contents(name, _current.workbook, in_notebook=True)
    return _current


def current() -> Contents:
    """In a script with no `Lesson`, each card stands alone."""
    return _current or (begin("") if running_cell() else Contents())
