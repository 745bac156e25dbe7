"""The line that says whether edits are being saved, and offers drawings that would be lost."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets

from slem_widgets.saving.files import free_name
from slem_widgets.saving.keeper import Keeper
from slem_widgets.style import escape
from slem_widgets.view import View, set_class
from slem_widgets.voila import in_voila


class SavingPanel(View):
    def __init__(self, source: Any, keeper: Keeper) -> None:
        super().__init__(source, css=Path(__file__).with_name("panel.css"))
        self.keeper = keeper
        self._news, self._offer = widgets.HTML(), widgets.HTML()
        self.save_button = widgets.Button(description="Save to a new file")
        self.accept_button, self.decline_button = widgets.Button(), widgets.Button()
        self._offer_row = widgets.HBox([self._offer, self.accept_button, self.decline_button])
        self.on_click(self.save_button, self._save_beside)
        self.on_click(self.accept_button, lambda: keeper.accept(keeper.offers[-1]))
        self.on_click(self.decline_button, lambda: keeper.decline(keeper.offers[-1]))
        self.add_class("slem-saving")
        self.show(
            self._offer_row.add_class("slem-offer"), widgets.HBox([self._news, self.save_button])
        )
        keeper.observe(self._update, "revision")
        self._update()

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            self.keeper.unobserve(self._update, "revision")
        super().close()

    def _update(self, _: Any = None) -> None:
        keeper = self.keeper
        urgent = bool(keeper.problem) or keeper.unsaved_drawing
        look = "slem-warning" if urgent else "slem-note"
        self._news.value = f'<span role="status" class="{look}">{escape(self._words())}</span>'
        set_class(self.save_button, "slem-hidden", not urgent or in_voila())
        set_class(self._offer_row, "slem-hidden", not keeper.offers)
        if keeper.offers:
            offer = keeper.offers[-1]
            self._offer.value = escape(offer.text)
            self.accept_button.description = offer.accept_label
            self.decline_button.description = offer.decline_label

    def _words(self) -> str:
        keeper = self.keeper
        if keeper.problem:
            way_out = " The Export tab downloads your version." if in_voila() else ""
            return f"Not saved. {keeper.problem}{way_out}"
        if keeper.path is None:
            lead = "Unsaved edits." if keeper.unsaved_drawing else "Edits are not saved."
            if in_voila():
                return f"{lead} To keep them, download the study under Export."
            return f'{lead} To keep them, open the explorer with path="study.json".'
        left_out = ", ".join(keeper.study.left_out)
        unsaved = [f"Not saved, being Python code: {left_out}."] if left_out else []
        return " ".join([f"Saved in {keeper.path.name}.", *keeper.remarks, *unsaved])

    def _save_beside(self) -> None:
        name = free_name(self.keeper.path or Path("study.json").resolve())
        self.keeper.save_as(name.name if name.parent == Path.cwd().resolve() else name)
