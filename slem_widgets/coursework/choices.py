"""Cards with options. An answer is the option's text, so a new order changes nobody's answer."""

from collections.abc import Mapping

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.coursework.card import Card, Mark, Reply, was_checked, wrong
from slem_widgets.coursework.hand_in import Answer, Try
from slem_widgets.present.markup import render


class _Options(Card):
    def __init__(
        self, question: str, options: Mapping[str, Mark], *, key: str | None = None
    ) -> None:
        marks = list(options.values())
        if not all(isinstance(mark, Mark) for mark in marks) or not any(m.correct for m in marks):
            raise SlemError(
                'Give each option right("why") or wrong("why"), and at least one right("why").'
            )
        super().__init__(question, key)
        self.options = dict(options)
        self._by_text = {str(option): option for option in options}  # an option may be a number
        self.choice = widgets.RadioButtons(options=list(options), value=None)
        self.choice.observe(lambda _: self._record(current=self._chosen), "value")
        self.lay_out(self.choice)

    def marked(self, attempt: Try) -> Mark:
        if attempt.text not in self._by_text:
            raise SlemError(f"“{attempt.text}” is not among the options.")
        return self.options[self._by_text[attempt.text]]

    def try_that_counts(self, answer: Answer) -> Try:
        """The student is asked again if their option has gone, so then it is the next."""
        return self._first_of(answer) or answer.tries[0]

    def _first_of(self, answer: Answer) -> Try | None:
        return next((each for each in answer.tries if each.text in self._by_text), None)

    @property
    def _chosen(self) -> str:
        return "" if self.choice.value is None else str(self.choice.value)

    def _select(self, text: str) -> Reply:
        self.choice.value = self._by_text.get(text)
        if text and text not in self._by_text:
            return Reply(text, remark=f"“{text}” is no longer an option. Please choose again.")
        return Reply(text)


class Choice(_Options):
    """Multiple choice. `options` maps each option's text to `right(why)` or `wrong(why)`."""

    def check(self) -> None:
        if self.choice.value is None:
            self._say(Reply(remark="Pick an answer first."))
        elif not was_checked(self.kept):
            self._record(Try(self._chosen))

    def _show(self, answer: Answer) -> Reply:
        reply = self._select(answer.current)
        if was_checked(answer) and self._chosen:
            return Reply(self._chosen, self.marked(Try(self._chosen)))
        return reply


class Prediction(_Options):
    """A `Choice` that is locked in now, and marked by `review()` after the student has tried."""

    HEADING, BUTTON = "Predict", "Lock it in"

    def check(self) -> None:
        if self.choice.value is None:
            self._say(Reply(remark="Pick an answer first. A guess is fine."))
        elif self.locked is None:
            self._record(Try(self._chosen))

    def review(self) -> "Review":
        return Review(self)

    @property
    def locked(self) -> Try | None:
        """The first guess, of those that are still options."""
        return self._first_of(self.kept)

    def _show(self, answer: Answer) -> Reply:
        locked = self.locked
        self.choice.disabled = self.button.disabled = locked is not None
        if locked is None:
            return self._select(answer.current)
        self._select(locked.text)
        return Reply(locked.text, remark="Locked in. Read on to find out.")


class Review(Card):
    """Sets a prediction beside what happened. It shares the prediction's answer."""

    HEADING, BUTTON = "Look back", "Was I right?"

    def __init__(self, prediction: Prediction) -> None:
        super().__init__(prediction.question, prediction.key)
        self.prediction, self._contents = prediction, prediction._contents
        self.lay_out()

    def check(self) -> None:
        guess = self.kept.current
        if self.prediction.locked is not None:
            self._record(shown=True)
        elif guess in self.prediction._by_text:
            self._record(Try(guess), shown=True)
        else:
            remark = "You have not made this prediction yet. Scroll up and pick an answer."
            self._say(Reply(remark=remark))

    def _show(self, answer: Answer) -> Reply:
        guess, options = self.prediction.locked, self.prediction.options
        if guess is None or not answer.shown:
            return Reply()
        mark = self.prediction.marked(guess)
        if not mark.correct:
            best = next(text for text, other in options.items() if other.correct)
            mark = wrong(f"{mark.why} The answer is “{best}”. {options[best].why}")
        return Reply(guess.text, mark)

    def _say(self, reply: Reply) -> None:
        self.mark = reply.mark
        self.feedback.value = render("exercises.reply", reply, quoting=True)

    def _enrol(self) -> None:
        """The prediction is the card that counts."""
