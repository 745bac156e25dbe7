"""Lists for choosing a level, which appear only for a variable with more than two."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from slem_widgets.view import View, set_class


class LevelChoices(widgets.Box):
    """Chooses the outcome's counted level and, with `contrast`, the treated level."""

    def __init__(self, view: View, changed: Callable[[], None], contrast: bool = True) -> None:
        self._state = view.state
        self._lists = {"level": widgets.Dropdown(description="Chance of")}
        if contrast:
            self._lists["treated"] = widgets.Dropdown(description="Compare")
        super().__init__(list(self._lists.values()))
        self.add_class("slem-choices")
        for dropdown in self.children:
            dropdown.add_class("slem-hidden")
            view.on_input(dropdown, lambda _: changed())

    def chosen(self) -> dict[str, Any]:
        """Bring the lists in line with the question, and give the choices as Query's fields."""
        picked = {}
        for field, dropdown in self._lists.items():
            counting = field == "level"
            name = self._state.outcome if counting else self._state.treatment
            variable = self._state.variables.get(name)
            levels = variable.levels if variable and len(variable.levels) > 2 else ()
            options = tuple(
                (variable.label(level) if counting else _against_reference(variable, level), at)
                for at, level in enumerate(levels)
                if counting or at
            )
            if options != dropdown.options:
                dropdown.options = options
                dropdown.index = (len(options) - 1 if counting else 0) if options else None
            set_class(dropdown, "slem-hidden", not options)
            picked[field] = levels[dropdown.value] if options else None
        return picked


def _against_reference(variable: Any, level: Any) -> str:
    return f"{variable.label(level)} against {variable.label(variable.levels[0])}"
