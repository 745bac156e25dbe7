"""The head and foot of a lesson: how far the student is, and the bar that hands the work in."""

from pathlib import Path

from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.coursework.card import Card
from slem_widgets.coursework.contents import begin, current
from slem_widgets.coursework.hand_in import HandIn
from slem_widgets.coursework.hand_in_bar import HandInBar
from slem_widgets.coursework.lesson_box import LessonBox
from slem_widgets.coursework.served_page import served_page
from slem_widgets.present.markup import as_html, fragment
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.view import html


class _BackToTop(Scripted):
    _esm = module(Path(__file__).with_suffix(".js"))


class Lesson(LessonBox):
    """Make one before the first card, and show it wherever a student should hand in or restore.

    `name` files the answers, so it should stay the same from one edition of a notebook to the next.
    """

    def __init__(self, name: str) -> None:
        if not (isinstance(name, str) and name):
            raise SlemError(f'A lesson needs a name, such as "week-1", not {name!r}.')
        super().__init__(begin(name))
        self.name = name
        self.progress = html()
        page = served_page()
        self.bar = page.place_bar() if page else HandInBar(self._contents.workbook, name)
        self.lay_out(self.progress, self.bar, _BackToTop(_dom_classes=["slem-hidden"]))

    @property
    def cards(self) -> dict[str, Card]:
        return dict(self._contents.cards)

    @property
    def challenges(self) -> list[Scenario]:
        return [challenge.given for challenge in self._contents.challenges]

    def draw(self) -> None:
        work, contents = self._contents.workbook.work, self._contents
        done = [bool(card.kept.tries) for card in self.cards.values()]
        words = f"You have answered {sum(done)} of {len(done)} questions."
        if contents.challenges:
            committed = all(challenge.committed for challenge in contents.challenges)
            words += f" The challenge is {'' if committed else 'not yet '}committed."
        self.progress.value = as_html(words)
        self.keep_still(words, fragment("exercises.lesson", work.student, words), work)

    def close(self) -> None:
        if getattr(self, "comm", None) is not None and not self._contents.in_notebook:
            self._contents.close()
        super().close()


def start_afresh() -> None:
    """Forget this notebook's answers. Its file has them until it is saved again."""
    current().workbook.change(lambda _: HandIn())
