"""The classroom: pick a scenario, then explore it or take it as a challenge."""

from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets

from slem.errors import SlemError
from slem.scenarios import Scenario, catalogue
from slem_widgets.explorer import Explorer
from slem_widgets.present.markup import render, stylesheet
from slem_widgets.runtime.hosts import served_with
from slem_widgets.view import box, close_tree, html


class Classroom(widgets.VBox):
    """A menu of scenarios above an explorer.

    Parameters
    ----------
    scenarios : what to offer; by default `slem.scenarios.catalogue()`.
    challenge : True for challenges only, False for none; by default the student may switch.
    presentation : start in large type.
    **learner_options : passed to each `Explorer`.

    On a served page, `--challenge` and `--presentation` turn those two on.

    Attributes
    ----------
    explorer : the one on screen. A drawing is kept when the student leaves it and comes back.
    """

    def __init__(
        self,
        scenarios: Iterable[Scenario] | Scenario | None = None,
        *,
        challenge: bool | None = None,
        presentation: bool = False,
        **learner_options: Any,
    ) -> None:
        self.scenarios = _checked(catalogue() if scenarios is None else scenarios)
        challenge = served_with("challenge") or challenge
        presentation = served_with("presentation") or presentation
        self._options = learner_options
        self._drawings: dict[tuple[int, bool], Any] = {}
        self._showing = (0, bool(challenge))
        self._redrawing = False
        self.explorer = self._open(*self._showing, presentation)
        super().__init__()
        self.menu = widgets.Dropdown(options=self._titles(), description="Scenario")
        self.challenge = widgets.Checkbox(
            bool(challenge),
            description="Challenge: draw the DAG yourself",
            indent=False,
            layout={"display": None if challenge is None else "none"},
        )
        self._problem = html()
        self._bar = box("slem-menu", self.menu, self.challenge, self._problem)
        self._css = html(text=stylesheet("classroom"))
        self._css.layout.display = "none"
        self.children = (self._bar, self.explorer, self._css)
        self.menu.observe(self._switch, "index")
        self.challenge.observe(self._switch, "value")

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            self.explorer.close()
            super().close()
            for part in (self._bar, self._css, self.layout):
                close_tree(part)

    def _titles(self) -> list[str]:
        """A topic such as "A collider" would give a challenge away."""
        hide_topic = self._showing[1]
        return [
            f"{number}. {s.title}" + ("" if hide_topic or not s.topic else f" ({s.topic})")
            for number, s in enumerate(self.scenarios, start=1)
        ]

    def _open(self, index: int, challenge: bool, presentation: bool) -> Explorer:
        drawing = self._drawings.get((index, challenge))
        options = {"challenge": challenge, "presentation": presentation, **self._options}
        return Explorer(self.scenarios[index], drawing, **options)

    def _switch(self, _: Any) -> None:
        wanted, old = (self.menu.index, self.challenge.value), self.explorer
        if wanted == self._showing or self._redrawing:
            return
        try:
            self.explorer = self._open(*wanted, old.state.presentation)
        except Exception as error:  # an error in a callback would never reach the page
            # Anything but a refusal is most likely a slip in a lecturer's own scenario.
            cause = error if isinstance(error, SlemError) else f"{type(error).__name__}: {error}"
            problem = f"Scenario {wanted[0] + 1} could not be opened. {cause}"
            self._problem.value = render("parts.alert", problem)
        else:
            self._problem.value = ""
            question = {old.scenario.definition.treatment, old.scenario.definition.outcome}
            if question <= set(old.state.dag):
                self._drawings[self._showing] = old.state.dag
            self._showing = wanted
            self.children = (self._bar, self.explorer, self._css)
            old.close()
        self._show_choice()

    def _show_choice(self) -> None:
        self._redrawing = True
        with self.menu.hold_sync():
            self.menu.options = self._titles()
            self.menu.index, self.challenge.value = self._showing
        self._redrawing = False


def _checked(scenarios: Any) -> list[Scenario]:
    listed = list(scenarios) if isinstance(scenarios, Iterable) else [scenarios]
    if not listed or not all(isinstance(scenario, Scenario) for scenario in listed):
        raise SlemError(
            "Classroom takes a list of one or more scenarios, such as "
            "[slem.scenarios.confounding(), slem.scenarios.collider()]."
        )
    return listed
