"""The line that says where edits are kept, and the card for whatever needs a decision."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets

from slem_widgets.present.markup import as_html, as_label, render
from slem_widgets.runtime.hosts import in_voila
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.files import free_name
from slem_widgets.saving.study import Study
from slem_widgets.view import View, box, close_tree, html, plain, set_class

Action = tuple[str, Callable[[], None]] | None  # a button's words, and what it does


class SavingPanel(View):
    STYLES = ("saving",)

    def __init__(self, autosave: Autosave) -> None:
        self.autosave = autosave
        super().__init__(autosave.state)

    def build(self) -> None:
        self.line, self.text = html("slem-saving-line"), html()
        self.lists: dict[str, widgets.Dropdown] = {}
        self._listed: Study | None = None
        self._read: set[object] = set()  # what the user has seen and put away
        self._actions: dict[widgets.Button, Action] = {}
        self.button, self.later_button = self._button(), self._button()
        self.accept_button, self.decline_button = self._button(), self._button()
        self._list_box = box("slem-matches")
        buttons = box("slem-decisions", self.later_button, self.decline_button, self.accept_button)
        self._card = box("slem-saving-card", self.text, self._list_box, buttons)
        self.accept_button.add_class("slem-accept")
        self.add_class("slem-saving")
        self.show(self.line, self.button, self._card)
        self.watch("", self._update, self.autosave)

    def _button(self) -> widgets.Button:
        button = plain(widgets.Button)()
        self.on_click(button, lambda: (action := self._actions[button]) and action[1]())
        return button

    def _update(self) -> None:
        self.line.value = render("saving.line", self.autosave, in_voila())
        self._list_columns()
        text, accept, decline, later = self._decision()
        self.text.value = as_html(text)
        set_class(self._card, "slem-hidden", not text)
        self._actions = {
            self.button: self._next_step(),
            self.accept_button: accept,
            self.decline_button: decline,
            self.later_button: later,
        }
        for button, action in self._actions.items():
            button.description = action[0] if action else ""
            set_class(button, "slem-hidden", action is None)

    def _next_step(self) -> Action:
        autosave = self.autosave
        if autosave.unmatched:
            return "Match columns", partial(self._mark, autosave.unmatched, read=False)
        if autosave.restored:
            return "Start afresh", autosave.start_afresh
        wants_a_file = autosave.problem or (autosave.edited and not autosave.file)
        return (
            ("Save to a new file", self._save_beside) if wants_a_file and not in_voila() else None
        )

    def _decision(self) -> tuple[str, Action, Action, Action]:
        """The most pressing thing to say, with its answers: yes, no, and later."""
        autosave = self.autosave
        if autosave.unmatched and autosave.unmatched not in self._read:
            ask = "The saved work has variables that these data lack. Which column is each now?"
            text = " ".join([*autosave.cell.columns.obstacles(autosave.unmatched.document), ask])
            later = partial(self._mark, autosave.unmatched)
            return text, ("Match", self._match), ("Not now", later), None
        if unread := [offer for offer in autosave.offers if offer not in self._read]:
            offer = unread[-1]
            accept = offer.accept_label, partial(autosave.accept, offer)
            decline = offer.decline_label, partial(autosave.decline, offer)
            return offer.text, accept, decline, ("Not now", partial(self._mark, offer))
        news = [
            text
            for text in (autosave.problem, *autosave.remarks)
            if text and text not in self._read
        ]
        return " ".join(news), None, ("OK", partial(self._mark, *news)), None

    def _mark(self, *things: object, read: bool = True) -> None:
        self._read = self._read | set(things) if read else self._read - set(things)
        self._update()

    def _list_columns(self) -> None:
        unmatched, columns = self.autosave.unmatched, self.autosave.cell.columns
        if unmatched is not self._listed:
            old, self._listed, self.lists = self.lists, unmatched, {}
            if unmatched:
                options: list[tuple[str, str | None]] = [("none: it is unmeasured", None)]
                options += [(name, name) for name in columns.unused(unmatched.document)]
                for name, guess in columns.guesses(unmatched.document).items():
                    label = {"description": as_label(name), "description_allow_html": True}
                    index = [value for _, value in options].index(guess)
                    self.lists[name] = plain(widgets.Dropdown)(
                        options=options, index=index, **label
                    )
            self._list_box.children = tuple(self.lists.values())
            for dropdown in old.values():
                close_tree(dropdown)
        set_class(self._list_box, "slem-hidden", not unmatched or unmatched in self._read)

    def _match(self) -> None:
        self.autosave.match({name: dropdown.value for name, dropdown in self.lists.items()})

    def _save_beside(self) -> None:
        self.autosave.save_as(free_name(self.autosave.path or Path("study.json").resolve()))
