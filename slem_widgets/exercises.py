"""Questions that mark themselves, and say why a wrong answer is wrong.

Nothing is marked until the student asks, so a notebook runs through unanswered and gives
nothing away. Text is shown as written, never as HTML.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.present.markup import render, stylesheet
from slem_widgets.present.wording import number
from slem_widgets.view import close_tree, html, set_class

MISSES_BEFORE_ANSWER = 2


@dataclass(frozen=True)
class Mark:
    """Whether an answer is right, and why."""

    correct: bool
    why: str


def right(why: str) -> Mark:
    return Mark(True, why)


def wrong(why: str) -> Mark:
    return Mark(False, why)


class _Card(widgets.VBox):
    """A question, its inputs, and a line of feedback. `mark` is the latest marking, or None."""

    def __init__(self, heading: str, question: str, button: str, *inputs: widgets.Widget) -> None:
        self.mark: Mark | None = None
        self.prompt = html(text=render("exercises.question", heading, question))
        self.button = widgets.Button(description=button)
        self.button.on_click(lambda _: self.check())
        self.feedback = html("slem-reply")
        self._actions = widgets.HBox([self.button]).add_class("slem-card-actions")
        style = html("slem-hidden", text=stylesheet("shared", "exercises"))
        super().__init__([self.prompt, *inputs, self._actions, self.feedback, style])
        self.add_class("slem-view").add_class("slem-card")

    def check(self) -> None:
        """What the button does."""
        raise NotImplementedError

    def close(self) -> None:
        children = getattr(self, "children", ())
        super().close()
        for child in children:
            close_tree(child)

    def _say(self, text: str) -> None:
        self.mark = None
        self.feedback.value = render("exercises.remark", text)

    def _tell(self, mark: Mark, guess: str | None = None) -> None:
        self.mark = mark
        self.feedback.value = render("exercises.marking", mark, guess)


class _Options(_Card):
    def __init__(
        self, heading: str, question: str, button: str, options: Mapping[str, Mark]
    ) -> None:
        marks = list(options.values())
        if not all(isinstance(mark, Mark) for mark in marks) or not any(m.correct for m in marks):
            raise SlemError(
                'Give each option right("why") or wrong("why"), and at least one right("why").'
            )
        self.options = dict(options)
        self.choice = widgets.RadioButtons(options=list(options), value=None)
        self.choice.observe(lambda _: self._say(""), "value")
        super().__init__(heading, question, button, self.choice)


class Choice(_Options):
    """Multiple choice. `options` maps each option's text to `right(why)` or `wrong(why)`."""

    def __init__(self, question: str, options: Mapping[str, Mark]) -> None:
        super().__init__("Question", question, "Check", options)

    def check(self) -> None:
        if self.choice.value is None:
            self._say("Pick an answer first.")
        else:
            self._tell(self.options[self.choice.value])


class Prediction(_Options):
    """A `Choice` that is locked in now, and marked by `review()` after the student has tried."""

    def __init__(self, question: str, options: Mapping[str, Mark]) -> None:
        self.question = question
        super().__init__("Predict", question, "Lock it in", options)

    def check(self) -> None:
        if self.choice.value is None:
            self._say("Pick an answer first. A guess is fine.")
        else:
            self.choice.disabled = self.button.disabled = True
            self._say("Locked in. Read on to find out.")

    def review(self) -> "Review":
        return Review(self)


class Review(_Card):
    """Sets a prediction beside what happened."""

    def __init__(self, prediction: Prediction) -> None:
        self.prediction = prediction
        super().__init__("Look back", prediction.question, "Was I right?")

    def check(self) -> None:
        guess, options = self.prediction.choice.value, self.prediction.options
        if guess is None:
            self._say("You have not made this prediction yet. Scroll up and pick an answer.")
            return
        self.prediction.check()
        mark = options[guess]
        if not mark.correct:
            answer = next(text for text, other in options.items() if other.correct)
            mark = wrong(f"{mark.why} The answer is “{answer}”. {options[answer].why}")
        self._tell(mark, guess)


class Number(_Card):
    """A number to type.

    Parameters
    ----------
    answer, within : the answer, and how far off still counts.
    why, hint : said after a right answer, and after a wrong one.
    slips : likely wrong answers, each with what went wrong.
    """

    def __init__(
        self,
        question: str,
        answer: float,
        *,
        within: float,
        why: str,
        hint: str,
        slips: Mapping[float, str] | None = None,
    ) -> None:
        self.answer, self.within, self.why, self.hint = answer, within, why, hint
        self.slips = dict(slips or {})
        if not (math.isfinite(answer) and within >= 0):
            raise SlemError("The answer must be a finite number, and within must be 0 or more.")
        for slip in self.slips:
            if self._near(slip, answer):
                raise SlemError(f"The slip {slip:g} would count as right. Make within smaller.")
        self._misses: set[float] = set()
        super().__init__("Question", question, "Check")
        self.entry = widgets.Text(description="Your answer", continuous_update=False)
        self.entry.observe(lambda _: self.check(), "value")
        self.give_up = widgets.Button(description="Show the answer").add_class("slem-hidden")
        self.give_up.on_click(lambda _: self._say(f"About {number(answer)}. {why}"))
        self._actions.children = (self.entry, self.button, self.give_up)

    def check(self) -> None:
        value = read_number(self.entry.value)
        if value is None:
            self._say("Type one number, such as 2.5 or -4.")
        elif self._near(value, self.answer):
            self._tell(right(self.why))
        else:
            self._misses.add(value)
            set_class(self.give_up, "slem-hidden", len(self._misses) < MISSES_BEFORE_ANSWER)
            self._tell(wrong(self._diagnose(value)))

    def _diagnose(self, value: float) -> str:
        nearest = min(self.slips, key=lambda slip: abs(slip - value), default=None)
        if nearest is not None and self._near(value, nearest):
            return self.slips[nearest]
        if self._near(-value, self.answer):
            return "The size is right. Check the sign: is it a rise or a fall?"
        return self.hint

    def _near(self, value: float, target: float) -> bool:
        return abs(value - target) <= self.within + 1e-9


class Task(_Card):
    """Something to do in a widget or a cell. `judge()` returns `right(why)` or `wrong(why)`."""

    def __init__(self, instruction: str, judge: Callable[[], Mark]) -> None:
        self.judge = judge
        super().__init__("Your turn", instruction, "Check my work")

    def check(self) -> None:
        try:
            mark = self.judge()
        except Exception as error:  # raised in a button's callback, it would reach no one
            self._say(f"This could not be checked: {error}. Run the cells above, then try again.")
        else:
            self._tell(mark)


def read_number(text: str) -> float | None:
    """A number as people type it: with a unit, a typeset minus, or either use of the comma."""
    text = text.strip().replace("−", "-").replace("–", "-")
    found = re.fullmatch(r"([+-]?) *([\d.,]+)[^\d]*", text)
    if found is None:
        return None
    sign, digits = found.groups()
    thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits)
    try:
        return float(sign + digits.replace(",", "" if thousands else "."))
    except ValueError:
        return None
