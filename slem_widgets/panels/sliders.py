"""The controls for do(), and what the simulation makes of them."""

import ipywidgets as widgets

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.panels.control import Control, LevelControl, SliderControl
from slem_widgets.present.influence import by_influence
from slem_widgets.present.what_if import readout
from slem_widgets.view import View, box, html, set_class


class Sliders(View):
    """One control for each variable that can be intervened on. `controls` has them by name."""

    def build(self) -> None:
        self.add_class("slem-sliders")
        self.controls: dict[str, Control] = {}
        self.reset = widgets.Button(description="Reset", tooltip="Leave everything as observed")
        self.on_click(self.reset, lambda: self.state.change(interventions={}))
        self._list = box("slem-controls")
        self.readout = html("slem-readout", "slem-live")
        self.show(box("slem-header", self.readout, self.reset), self._list, AccessibleNames())
        self.watch("variables units treatment outcome moderator snapshot", self._list_controls)
        self.watch("reading stale outcome level among said", self._read_out)
        self.watch("interventions", self._show_values)

    def _list_controls(self) -> None:
        state = self.state
        variables = {name: found for name, found in state.variables.items() if not found.constant}
        gone = [
            self.controls.pop(name)
            for name, control in list(self.controls.items())
            if (now := variables.get(name)) != control.variable or now.unit != control.variable.unit
        ]
        for name, variable in variables.items():
            if name not in self.controls:
                kind = LevelControl if variable.discrete else SliderControl
                self.controls[name] = kind(self, variable)
                self.controls[name].show()
        order = by_influence(state.document, variables, state.snapshot)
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
                self.readout.value = readout(state.analysis(), state.reading, state.said)
