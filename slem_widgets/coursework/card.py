"""What every question has: a prompt, a button, a line of feedback, and a place in the workbook."""

from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.coursework.contents import current
from slem_widgets.coursework.hand_in import Answer, HandIn, Try
from slem_widgets.coursework.lesson_box import LessonBox
from slem_widgets.present.markup import fragment, render
from slem_widgets.runtime.link import Link
from slem_widgets.teaching.attempt import UNTOUCHED, moment_after
from slem_widgets.view import html

UNANSWERED = Answer(at=UNTOUCHED)


@dataclass(frozen=True)
class Mark:
    """Whether an answer is right, and why."""

    correct: bool
    why: str


def right(why: str) -> Mark:
    return Mark(True, why)


def wrong(why: str) -> Mark:
    return Mark(False, why)


@dataclass(frozen=True)
class Reply:
    """What a card says of the answer `given`: a mark, or else only a remark."""

    given: str = ""
    mark: Mark | None = None
    remark: str = ""


def was_checked(answer: Answer) -> bool:
    """Whether a press of the button was the last thing that the student did to it."""
    return bool(answer.tries) and answer.tries[-1].at == answer.at


class Card(LessonBox):
    """A gesture changes the card's `kept` answer, and all that the card shows follows from that.

    `mark` is the marking on screen, or None.
    """

    HEADING, BUTTON = "Question", "Check"

    def __init__(self, question: str, key: str | None) -> None:
        if key is not None and not (isinstance(key, str) and key):
            raise SlemError(f'key must be some text, such as "question-1", not {key!r}.')
        super().__init__(current())
        self.question, self.key = question, key or self._contents.key_for(question)
        self.mark: Mark | None = None
        self._drawn: Answer | None = None
        self._drawing = False
        self.prompt = html(text=render("exercises.question", self.HEADING, question))
        self.button = widgets.Button(description=self.BUTTON)
        self.button.on_click(lambda _: self.check())
        self.feedback = html("slem-reply")
        self._actions = widgets.HBox([self.button]).add_class("slem-card-actions")

    def lay_out(self, *inputs: widgets.Widget) -> None:
        self._enrol()
        link = Link(self._catch_up, "all cells")
        super().lay_out(self.prompt, *inputs, self._actions, self.feedback, link)

    @property
    def kept(self) -> Answer:
        return self._contents.answers.get(self.key, UNANSWERED)

    def check(self) -> None:
        """What the button does."""
        raise NotImplementedError

    def marked(self, attempt: Try) -> Mark:
        """Mark a try afresh. Raises SlemError if it is no answer to the card as it now stands."""
        raise NotImplementedError

    def try_that_counts(self, answer: Answer) -> Try:
        return answer.tries[0]

    def draw(self) -> None:
        if (answer := self.kept) != self._drawn:
            self._drawn, self._drawing = answer, True
            try:
                reply = self._show(answer)
            finally:
                self._drawing = False
            self._say(reply)
            self._leave_still(reply, answer)

    def _show(self, answer: Answer) -> Reply:
        """Set the inputs to the answer, and say what the card makes of it."""
        raise NotImplementedError

    def _record(self, attempt: Try | None = None, **changes: Any) -> None:
        if self._drawing:
            return
        at = moment_after(self.kept.at)
        tries = () if attempt is None else (replace(attempt, at=at),)
        answer = replace(self.kept, tries=tries, at=at, **changes)
        self._contents.workbook.take(self._contents.holding(self.key, answer))

    def _say(self, reply: Reply) -> None:
        self.mark = reply.mark
        self.feedback.value = render("exercises.reply", reply)

    def _leave_still(self, reply: Reply, answer: Answer) -> None:
        said = reply.remark if reply.mark is None else reply.mark.why
        given = reply.given and f"Your answer: “{reply.given}”."
        words = " ".join(filter(None, [self.question, given, said]))
        work = HandIn() if answer is UNANSWERED else self._contents.holding(self.key, answer)
        self.keep_still(words, fragment("exercises.card", self.HEADING, self.question, reply), work)

    def _enrol(self) -> None:
        self._contents.cards[self.key] = self

    def _catch_up(self) -> None:
        for part in (*self.children, *self._actions.children):
            part.send_state([key for key in part.keys if key not in ("_esm", "_css")])

    def _take_down(self) -> None:
        if self._contents.cards.get(self.key) is self:
            del self._contents.cards[self.key]
        super()._take_down()
