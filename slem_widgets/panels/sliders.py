"""The controls for do(), and what the simulation makes of them."""

from functools import partial

import ipywidgets as widgets

from slem_widgets.panels.control import Control, LevelControl, SliderControl
from slem_widgets.present.influence import by_influence
from slem_widgets.present.markup import render
from slem_widgets.present.what_if import estimable, readout
from slem_widgets.state.errors import explain
from slem_widgets.view import View, box, html, plain, set_class


class Sliders(View):
    """One control for each variable that can be intervened on. `controls` has them by name."""

    def build(self) -> None:
        self.add_class("slem-sliders")
        self.controls: dict[str, Control] = {}
        self.reset = plain(widgets.Button)(
            description="Reset", tooltip="Leave everything as observed"
        )
        self.on_click(self.reset, lambda: self.state.change(interventions={}))
        self.interval = plain(widgets.Button)(
            description="Interval", tooltip="Estimate this change, with its 95% interval"
        )
        self.on_click(self.interval, self._estimate)
        self._list = box("slem-controls")
        self.readout = html("slem-readout", "slem-live")
        header = box("slem-header", self.readout, self.interval, self.reset)
        self.show(header, self._list)
        self.watch("variables units treatment outcome moderator first_fit", self._list_controls)
        self.watch("interventions snapshot stale outcome level", self._drop_estimate)
        self.watch(
            "reading stale preview outcome level among instrument said estimated_change",
            self._read_out,
        )
        self.watch("interventions reading", self._show_values)

    def _list_controls(self) -> None:
        state = self.state
        variables = {name: v for name, v in state.variables.items() if not (v.constant or v.event)}
        gone = [
            self.controls.pop(name)
            for name, control in list(self.controls.items())
            if name not in variables or not control.serves(variables[name])
        ]
        for name, variable in variables.items():
            if name not in self.controls:
                kind = LevelControl if variable.discrete else SliderControl
                self.controls[name] = kind(self, variable)
                self.controls[name].show()
            self.controls[name].variable = variable
        order = by_influence(state.document, variables, state.first_fit)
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
        ready = not state.stale and state.estimated_change is None
        self.interval.disabled = not (ready and estimable(state.document, state.reading))
        with self.readout.hold_sync():
            set_class(self.readout, "slem-stale", state.waiting)
            if ready or (state.stale and state.preview):
                self.readout.value = readout(state.on_screen(), state.reading, state.said)
            elif not state.stale:
                shown = render("what_if.estimated", state.estimated_change, state.document)
                self.readout.value = shown

    def _estimate(self) -> None:
        if not self.interval.disabled:  # a click may be older than the last edit
            work = self.state.analysis().what_if_effect
            publish = partial(setattr, self.state, "estimated_change")
            self.compute("change", work, publish, fail=self._refuse, dim=self.readout)

    def _refuse(self, error: Exception) -> None:
        self.readout.value = render("what_if.unestimated", explain(error))

    def _drop_estimate(self) -> None:
        self.cancel()
        self.state.estimated_change = None

    def let_go(self) -> None:
        self.state.estimated_change = None
