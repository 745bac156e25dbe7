"""What a lesson is written with: questions that mark themselves, a challenge, and a hand-in.

Nothing is marked until the student asks, so a notebook runs through unanswered and gives
nothing away. Answers last, under each card's `key`, or else under the words of its question.
Text is shown as written, never as HTML.
"""

from typing import Any

from slem.scenarios import Scenario
from slem_widgets.coursework.card import Mark, right, wrong
from slem_widgets.coursework.choices import Choice, Prediction, Review
from slem_widgets.coursework.lesson import Lesson, start_afresh
from slem_widgets.coursework.number_card import Number, read_number
from slem_widgets.coursework.task import Task
from slem_widgets.explorer import Explorer

__all__ = [
    "Challenge",
    "Choice",
    "Lesson",
    "Mark",
    "Number",
    "Prediction",
    "Review",
    "Task",
    "read_number",
    "right",
    "start_afresh",
    "wrong",
]


class Challenge(Explorer):
    """`Explorer(scenario, challenge=True)`.

    With `own_versions`, the name that a student types in the `Lesson` gives them their own.
    """

    def __init__(
        self, scenario: Scenario, dag: Any = None, *, own_versions: bool = False, **options: Any
    ) -> None:
        self._own_versions = own_versions
        options["challenge"] = True
        super().__init__(scenario, dag, **options)
