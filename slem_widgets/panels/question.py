"""The bar that asks: the effect of what, on what, varying with what?"""

from functools import partial

import ipywidgets as widgets

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.state.document import ROLES
from slem_widgets.view import View

_WORDS = {"treatment": "Effect of", "outcome": "on", "moderator": "varying with"}
_PROMPTS = {"treatment": "a treatment…", "outcome": "an outcome…", "moderator": "nothing"}


class QuestionBar(View):
    """Lists for the treatment, outcome and moderator."""

    def build(self) -> None:
        self.add_class("slem-question")
        self.lists = {
            role: widgets.Dropdown(description=_WORDS[role], tooltip=f"The {role}")
            for role in ROLES
        }
        for role, choices in self.lists.items():
            self.on_input(choices.add_class(f"slem-{role}"), partial(self._choose, role))
        self.large = widgets.Checkbox(description="Large type", indent=False)
        self.on_input(self.large, partial(setattr, self.state, "presentation"))
        self.show(*self.lists.values(), self.large.add_class("slem-size"), AccessibleNames())
        self.watch("dag columns presentation treatment outcome moderator", self._draw_lists)

    def _draw_lists(self) -> None:
        state = self.state
        for role, choices in self.lists.items():
            taken = (state.treatment, state.outcome) if role == "moderator" else ()
            names = [name for name in state.columns if name not in taken]
            options = ((_PROMPTS[role], None), *((name, name) for name in names))
            if options != choices.options:
                choices.options = options
            choices.index = [None, *names].index(getattr(state, role))
        self.large.value = state.presentation

    def _choose(self, role: str, name: str | None) -> None:
        try:
            self.state.choose(role, name)
        finally:  # a refused choice must not stay in its list
            self._draw_lists()
