"""The controls for do(), and what the simulation makes of them."""

import ipywidgets as widgets
import networkx as nx

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.panels.control import Control, LevelControl, SliderControl
from slem_widgets.present.markup import render
from slem_widgets.view import View, html, set_class


class Sliders(View):
    """One control for each variable that can be intervened on. `controls` has them by name."""

    def build(self) -> None:
        self.add_class("slem-sliders")
        self.controls: dict[str, Control] = {}
        title = html(text=render("what_if.title"))
        self.reset = widgets.Button(description="Reset", tooltip="Leave everything as observed")
        self.on_click(self.reset, lambda: self.state.change(interventions={}))
        self._list = widgets.VBox().add_class("slem-controls")
        self.readout = html("slem-readout", "slem-live")
        header = widgets.HBox([title, self.reset]).add_class("slem-header")
        self.show(header, self._list, self.readout, AccessibleNames())
        self.watch("variables treatment outcome", self._list_controls)
        self.watch("reading stale outcome said", self._read_out)
        self.watch("interventions", self._show_values)

    def _list_controls(self) -> None:
        state = self.state
        variables = {name: found for name, found in state.variables.items() if not found.constant}
        gone = [
            self.controls.pop(name)
            for name, control in list(self.controls.items())
            if variables.get(name) is not control.variable
        ]
        for name, variable in variables.items():
            if name not in self.controls:
                kind = LevelControl if variable.discrete else SliderControl
                self.controls[name] = kind(self, variable)
                self.controls[name].show()
        causes = nx.ancestors(state.dag, state.outcome) if state.outcome else set()
        order = sorted(
            variables, key=lambda n: (n != state.treatment, n == state.outcome, n not in causes)
        )
        self._list.children = [self.controls[name].box for name in order]
        for control in gone:
            control.close()

    def _show_values(self) -> None:
        interventions = self.state.interventions
        for name, control in self.controls.items():
            if name in interventions or control.shown_on:
                control.show()
        self.reset.disabled = not interventions

    def _read_out(self) -> None:
        state = self.state
        with self.readout.hold_sync():
            set_class(self.readout, "slem-stale", state.stale)
            if not state.stale:
                outcome, controls = state.variables.get(state.outcome), bool(self.controls)
                self.readout.value = render(
                    "what_if.readout", state.reading, outcome, controls, state.said
                )
