"""The controls for do(), and what the simulation makes of them."""

from typing import Any

import ipywidgets as widgets
import networkx as nx

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.panels.control import Control, LevelControl, SliderControl
from slem_widgets.panels.help import term
from slem_widgets.panels.wording import simulated_sentence
from slem_widgets.style import escape
from slem_widgets.view import View, set_class


class Sliders(View):
    """One control for each variable that can be intervened on. `controls` has them by name."""

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.add_class("slem-sliders")
        self.controls: dict[str, Control] = {}
        title = widgets.HTML(
            f"<b>{term('do', 'What if…')}</b> "
            f"<span class='slem-note'>{term('shift', 'set or shift')} any variable</span>"
        )
        self.reset = widgets.Button(description="Reset", tooltip="Leave everything as observed")
        self.on_click(self.reset, lambda: self.state.change(interventions={}))
        self._list = widgets.VBox().add_class("slem-controls")
        self.readout = widgets.HTML().add_class("slem-readout").add_class("slem-live")
        self._simulated = term("simulation", "Simulated")
        header = widgets.HBox([title, self.reset]).add_class("slem-header")
        self.show(header, self._list, self.readout, AccessibleNames())
        self.watch("variables treatment outcome", self._list_controls)
        self.watch("reading stale outcome", self._read_out)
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
                self.readout.value = self._describe(state.reading)

    def _describe(self, reading: Any) -> str:
        outcome, note = self.state.outcome, ""
        if not self.controls:
            return "<span class='slem-note'>Each variable in the graph gets a control here.</span>"
        if not reading.interventions:
            return "<span class='slem-note'>Everything is as observed. Try a control.</span>"
        if outcome is None:
            text = "the graph shows each change. Choose an outcome to read one here"
        elif outcome in reading.interventions:
            text = f"{escape(outcome)} is itself set, so nothing else can change it"
        elif outcome not in reading.changes:
            text = f"{escape(outcome)} does not change, as no open chain of arrows leads to it"
        elif reading.changes[outcome] is None:
            text = f"the change in {escape(outcome)} is {term('not identified')}"
        else:
            text = simulated_sentence(reading, self.state.variables[outcome])
            note = "Counted from the data as observed, and without the answer's bias correction."
        if reading.preview:
            note = f"Preview on a sample of {len(reading.rows):,} rows."
        html = f"{self._simulated}: {text}.<div class='slem-note slem-small'>{note}</div>"
        if warnings := reading.simulation.extrapolated:
            html += f"<div class='slem-warning slem-small'>{escape(' '.join(warnings))}</div>"
        return html
