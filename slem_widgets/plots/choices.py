"""Lists for choosing a level, which appear only for a variable with more than two."""

from collections.abc import Callable

import ipywidgets as widgets

from slem.questions.contrast import Contrast
from slem_widgets.present.wording import versus
from slem_widgets.state.analysis import Analysis
from slem_widgets.view import View, set_class

_LABELS = {"level": "Chance of", "treated": "Compare"}


class LevelChoices(widgets.Box):
    """A list for each named argument of the question: "level" or "treated"."""

    def __init__(self, view: View, changed: Callable[[], None], *names: str) -> None:
        self._state = view.state
        self._lists = {name: widgets.Dropdown(description=_LABELS[name]) for name in names}
        super().__init__(list(self._lists.values()))
        self.add_class("slem-choices")
        for dropdown in self.children:
            view.on_input(dropdown.add_class("slem-hidden"), lambda _: changed())

    def analysis(self) -> Analysis:
        """The state's analysis with these choices, once the lists agree with its question."""
        chosen = {}
        for name, dropdown in self._lists.items():
            role = self._state.outcome if name == "level" else self._state.treatment
            variable = self._state.variables.get(role)
            options, default = [], None
            if variable is not None and len(variable.levels) > 2 and name == "level":
                options = [(variable.label(level), level) for level in variable.levels]
                default = variable.outcome_code()
            elif variable is not None and len(variable.levels) > 2:
                options = [(versus(each), each.values[1]) for each in Contrast.all_of(variable)]
                default = 0
            if tuple(options) != dropdown.options:
                dropdown.options = tuple(options)
                dropdown.index = default
            set_class(dropdown, "slem-hidden", not options)
            if options:
                chosen[name] = dropdown.value
        return self._state.analysis(**chosen)
