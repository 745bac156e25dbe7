"""A card whose answer is a number to type."""

import math
import re
from collections.abc import Mapping

import ipywidgets as widgets

from slem.errors import SlemError
from slem_widgets.coursework.card import Card, Mark, Reply, right, was_checked, wrong
from slem_widgets.coursework.hand_in import Answer, Try
from slem_widgets.present.wording import number
from slem_widgets.view import set_class

MISSES_BEFORE_ANSWER = 2
LONGEST_ENTRY = 100
_HOW_TO_TYPE = "Type one number, such as 2.5 or -4."


class Number(Card):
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
        key: str | None = None,
    ) -> None:
        self.answer, self.within, self.why, self.hint = answer, within, why, hint
        self.slips = dict(slips or {})
        if not (math.isfinite(answer) and within >= 0):
            raise SlemError("The answer must be a finite number, and within must be 0 or more.")
        for slip in self.slips:
            if self._near(slip, answer):
                raise SlemError(f"The slip {slip:g} would count as right. Make within smaller.")
        super().__init__(question, key)
        self.entry = widgets.Text(description="Your answer", continuous_update=False)
        self.entry.observe(lambda _: self.check(), "value")
        self.give_up = widgets.Button(description="Show the answer")
        self.give_up.on_click(lambda _: self._record(shown=True))
        self._actions.children = (self.entry, self.button, self.give_up)
        self.lay_out()

    def check(self) -> None:
        typed, kept = self.entry.value[:LONGEST_ENTRY], self.kept
        if read_number(typed) is None:
            self._record(current=typed)
            self._say(Reply(typed, remark=_HOW_TO_TYPE))
        elif typed != kept.current or not was_checked(
            kept
        ):  # leaving the box has checked it already
            self._record(Try(typed), current=typed)

    def marked(self, attempt: Try) -> Mark:
        value = read_number(attempt.text)
        if value is None:
            raise SlemError(f"“{attempt.text}” is not a number.")
        return right(self.why) if self._near(value, self.answer) else wrong(self._diagnose(value))

    def _show(self, kept: Answer) -> Reply:
        typed = self.entry.value = kept.current
        tried = {read_number(each.text) for each in kept.tries}
        misses = [
            value for value in tried if value is not None and not self._near(value, self.answer)
        ]
        set_class(self.give_up, "slem-hidden", len(misses) < MISSES_BEFORE_ANSWER)
        if read_number(typed) is None:
            return Reply(typed, remark=_HOW_TO_TYPE if typed else "")
        if kept.shown and not was_checked(kept):
            return Reply(typed, remark=f"About {number(self.answer)}. {self.why}")
        return Reply(typed, self.marked(Try(typed)))

    def _diagnose(self, value: float) -> str:
        nearest = min(self.slips, key=lambda slip: abs(slip - value), default=None)
        if nearest is not None and self._near(value, nearest):
            return self.slips[nearest]
        if self._near(-value, self.answer):
            return "The size is right. Check the sign: is it a rise or a fall?"
        return self.hint

    def _near(self, value: float, target: float) -> bool:
        return abs(value - target) <= self.within + 1e-9


def read_number(text: str) -> float | None:
    """A number as people type it: with a unit, a typeset minus, or either use of the comma."""
    text = re.sub("[−‐-―－]", "-", text.strip().lower()).replace("．", ".")
    found = re.fullmatch(r"(?:about|[≈~])?\s*([+-]?)\s*([\d.,]+)\D*", text)
    if found is None or text.endswith("-"):  # which may or may not be a minus
        return None
    sign, digits = found.groups()
    thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits)
    try:
        return float(sign + digits.replace(",", "" if thousands else "."))
    except ValueError:
        return None
