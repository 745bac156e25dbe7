"""The story, and the controls for the world behind the data."""

from functools import partial
from typing import Any, ClassVar

import ipywidgets as widgets
import numpy as np

from slem_widgets.present.markup import render
from slem_widgets.teaching.scenario_state import ScenarioState
from slem_widgets.view import View, box, html, set_class

SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000)


class ScenarioView(View):
    """A view that also follows `explorer.scenario`."""

    STYLES: ClassVar[tuple[str, ...]] = ("classroom",)

    def __init__(self, scenario: ScenarioState) -> None:
        self.scenario = scenario
        super().__init__(scenario.state)


class Story(ScenarioView):
    def build(self) -> None:
        self.text = html("slem-story")
        self.show(self.text)
        self.watch("", self._tell, self.scenario)

    def _tell(self) -> None:
        now = self.scenario
        self.text.value = render("teaching.story", now.definition, now.locked, now.revealed)


class ScenarioControls(ScenarioView):
    def build(self) -> None:
        scenario = self.scenario
        self.size = widgets.Dropdown(description="Sample size").add_class("slem-unlabelled")
        self.new_sample = widgets.Button(description="New sample")
        self.experiment = widgets.ToggleButton(description="Run the experiment")
        self.reveal = widgets.ToggleButton(description="Reveal the truth")
        self.commit = widgets.Button(description="Commit", button_style="primary")
        self.on_input(self.size, partial(setattr, scenario, "rows"))
        self.on_input(self.experiment, partial(setattr, scenario, "experiment"))
        self.on_input(self.reveal, partial(setattr, scenario, "revealed"))
        self.on_click(self.new_sample, scenario.new_sample)
        self.on_click(self.commit, scenario.commit)
        buttons = [self.size, self.new_sample, self.experiment, self.reveal]
        self.own(self.commit)
        if scenario.challenge:
            buttons.insert(0, self.commit)
        self.sliders: dict[str, widgets.FloatSlider] = {}
        self.dials = box("slem-dials")
        self.add_class("slem-world")
        self.show(box("slem-actions", *buttons), self.dials)
        self.watch("", self._draw_controls, scenario)

    def _draw_controls(self) -> None:
        scenario = self.scenario
        told = scenario.definition
        sizes = tuple((f"{rows:,} rows", rows) for rows in sorted({*SIZES, scenario.rows}))
        if self.size.options != sizes:
            self.size.options = sizes
        self.size.value = scenario.rows
        for button, on in [
            (self.experiment, scenario.experiment),
            (self.reveal, scenario.revealed),
        ]:
            button.value = on
            set_class(button, "slem-hidden", scenario.locked)
        self.commit.description = "Commit" if scenario.locked else "Commit again"
        # The sliders' labels name true arrows, so they do not reach the page during a challenge.
        if not scenario.locked:
            self.dials.children = [
                self._slider(name, parameter)
                for name, parameter in told.world.parameters.items()
                if scenario.revealed or not parameter.secret
            ]

    def _slider(self, name: str, parameter: Any) -> widgets.FloatSlider:
        if name not in self.sliders:
            span = parameter.high - parameter.low
            step = next((s for s in (1, 0.1, 0.01, 0.001) if span / s >= 15), span / 20)
            self.sliders[name] = widgets.FloatSlider(
                description=parameter.label.replace("$", "＄"),  # a label's $…$ is typeset
                step=step,
                continuous_update=False,
            )
            self.on_input(self.own(self.sliders[name]), partial(self._set_parameter, name))
        slider = self.sliders[name]
        with slider.hold_trait_notifications():
            slider.min = min(parameter.low, parameter.value)
            slider.max = max(parameter.high, parameter.value)
            slider.value = parameter.value
            # A student's own version has strengths between the steps.
            slider.readout_format = f".{max(map(_decimals, (slider.step, parameter.value)))}f"
        return slider

    def _set_parameter(self, name: str, value: float) -> None:
        self.scenario.parameters = {**self.scenario.parameters, name: value}


def _decimals(number: float) -> int:
    written = np.format_float_positional(number, precision=3, fractional=False, trim="-")
    return len(written.partition(".")[2])
