"""The line that says whether edits are being saved, and offers drawings that would be lost."""

from pathlib import Path

import ipywidgets as widgets

from slem_widgets.present.markup import as_html, render
from slem_widgets.runtime.hosts import in_voila
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.files import free_name
from slem_widgets.view import View, html, set_class


class SavingPanel(View):
    STYLES = ("saving",)

    def __init__(self, autosave: Autosave) -> None:
        self.autosave = autosave
        super().__init__(autosave.state)

    def build(self) -> None:
        autosave = self.autosave
        self._news, self._offer = html(), html()
        self.save_button = widgets.Button(description="Save to a new file")
        self.accept_button, self.decline_button = widgets.Button(), widgets.Button()
        self._offer_row = widgets.HBox([self._offer, self.accept_button, self.decline_button])
        self.on_click(self.save_button, self._save_beside)
        self.on_click(self.accept_button, lambda: autosave.accept(autosave.offers[-1]))
        self.on_click(self.decline_button, lambda: autosave.decline(autosave.offers[-1]))
        self.add_class("slem-saving")
        self.show(
            self._offer_row.add_class("slem-offer"), widgets.HBox([self._news, self.save_button])
        )
        self.watch("", self._update, autosave)

    def _update(self) -> None:
        autosave = self.autosave
        urgent = bool(autosave.problem) or autosave.unsaved_drawing
        self._news.value = render("parts.saving", autosave, urgent, in_voila())
        set_class(self.save_button, "slem-hidden", not urgent or in_voila())
        set_class(self._offer_row, "slem-hidden", not autosave.offers)
        if autosave.offers:
            offer = autosave.offers[-1]
            self._offer.value = as_html(offer.text)
            self.accept_button.description = offer.accept_label
            self.decline_button.description = offer.decline_label

    def _save_beside(self) -> None:
        name = free_name(self.autosave.path or Path("study.json").resolve())
        self.autosave.save_as(name.name if name.parent == Path.cwd().resolve() else name)
