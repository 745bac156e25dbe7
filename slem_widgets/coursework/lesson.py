"""The head and foot of a lesson: how far the student is, and the bar that hands the work in."""

from pathlib import Path

import ipywidgets as widgets

from slem.errors import SlemError
from slem.scenarios import Scenario
from slem_widgets.coursework.card import Card
from slem_widgets.coursework.contents import begin, current
from slem_widgets.coursework.hand_in_bar import HandInBar
from slem_widgets.coursework.lesson_box import LessonBox
from slem_widgets.coursework.served_page import served_page
from slem_widgets.present.markup import as_html, fragment, render
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.saving.files import free_name, own_folder, write_atomically
from slem_widgets.view import box, html, set_class

_FROM_DRAFT = "This notebook was blank. These answers were given in it earlier, on this computer."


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
        self.origin = html(text=as_html(_FROM_DRAFT))
        self.disown = widgets.Button(description="They are not mine")
        self.disown.on_click(lambda _: self._set_aside())
        self._doubt = box("slem-card-actions", self.origin, self.disown)
        set_class(self._doubt, "slem-hidden", not self._contents.workbook.from_draft)
        back = _BackToTop(_dom_classes=["slem-hidden"])
        self.lay_out(self.progress, self._doubt, self.bar, back)

    @property
    def cards(self) -> dict[str, Card]:
        return dict(self._contents.cards)

    @property
    def challenges(self) -> list[Scenario]:
        return [challenge.scenario for challenge in self._contents.challenges]

    def draw(self) -> None:
        work, contents = self._contents.workbook.work, self._contents
        done = [bool(card.kept.tries) for card in self.cards.values()]
        words = f"You have answered {sum(done)} of {len(done)} questions."
        if contents.challenges:
            committed = all(challenge.committed for challenge in contents.challenges)
            words += f" The challenge is {'' if committed else 'not yet '}committed."
        self.progress.value = render("exercises.progress", words)
        boxed = [card for card in self.cards.values() if card.kept.tries and not card.has_output]
        self.keep_still(words, fragment("exercises.lesson", work.student, words, boxed), work)

    def close(self) -> None:
        if getattr(self, "comm", None) is not None and not self._contents.in_notebook:
            self._contents.close()
        super().close()

    def _set_aside(self) -> None:
        workbook, file = self._contents.workbook, free_name(own_folder() / "set-aside.json")
        try:
            write_atomically(file, workbook.work.to_text().encode())
        except (SlemError, OSError) as error:
            self.origin.value = as_html(f"No copy can be kept, so nothing was cleared. {error}")
            return
        workbook.forget()
        self.origin.value = as_html(f"Cleared. Their owner can Restore them from {file}")
        self.disown.add_class("slem-hidden")


def start_afresh() -> None:
    """Forget this notebook's answers. Its file has them until it is saved again."""
    current().workbook.forget()
