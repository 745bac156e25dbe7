"""The story, and the controls for the world behind the data."""

from collections.abc import Callable
from functools import partial
from math import ceil, log10
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from slem_widgets.classroom.model import ScenarioState
from slem_widgets.panels.access import AccessibleNames
from slem_widgets.style import escape
from slem_widgets.view import View, set_class

CSS = Path(__file__).with_name("classroom.css")
SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000)
CHALLENGE = "Draw the story's arrows, with any unmeasured variable it needs. Then commit."


class ScenarioView(View):
    """A view that also follows `explorer.scenario`."""

    def __init__(self, scenario: ScenarioState) -> None:
        super().__init__(scenario.state, css=CSS)
        self.scenario = scenario

    def follow(self, draw: Callable[[], None], names: str = "") -> None:
        self.scenario.observe(lambda _: draw() if self.comm else None, "batch")
        self.watch(names, draw)


class ScenarioControls(ScenarioView):
    def __init__(self, scenario: ScenarioState) -> None:
        super().__init__(scenario)
        self.story = widgets.HTML().add_class("slem-story")
        self.size = widgets.Dropdown(description="Sample size").add_class("slem-rows")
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
        self._dials = widgets.Box().add_class("slem-dials")
        side = widgets.VBox([widgets.Box(buttons).add_class("slem-actions"), self._dials])
        self.show(
            widgets.Box([self.story, side.add_class("slem-world")]).add_class("slem-brief"),
            AccessibleNames(),
        )
        self.follow(self._draw_controls)

    def _draw_controls(self) -> None:
        scenario = self.scenario
        self.story.value = self._story()
        sizes = tuple((f"{rows:,}", rows) for rows in sorted({*SIZES, scenario.rows}))
        if self.size.options != sizes:
            self.size.options = sizes
        self.size.value = scenario.rows
        for button, on in [
            (self.experiment, scenario.experiment),
            (self.reveal, scenario.revealed),
        ]:
            button.value, button.icon = on, "check" if on else ""
            set_class(button, "slem-hidden", scenario.locked)
        self.commit.description = "Commit" if scenario.locked else "Commit again"
        # The sliders' labels name true arrows, so they do not reach the page during a challenge.
        if not scenario.locked:
            self._dials.children = [
                self._slider(name, parameter)
                for name, parameter in scenario.definition.world.parameters.items()
                if scenario.revealed or not parameter.secret
            ]

    def _slider(self, name: str, parameter: Any) -> widgets.FloatSlider:
        if name not in self.sliders:
            span = parameter.high - parameter.low
            step = next((s for s in (1, 0.1, 0.01, 0.001) if span / s >= 15), span / 20)
            self.sliders[name] = widgets.FloatSlider(
                description=parameter.label.replace("$", "＄"),  # a label's $…$ is typeset
                step=step,
                readout_format=f".{max(0, ceil(-log10(step)))}f",
                continuous_update=False,
            )
            self.on_input(self.own(self.sliders[name]), partial(self._set_parameter, name))
        slider = self.sliders[name]
        with slider.hold_trait_notifications():
            slider.min = min(parameter.low, parameter.value)
            slider.max = max(parameter.high, parameter.value)
            slider.value = parameter.value
        return slider

    def _set_parameter(self, name: str, value: float) -> None:
        self.scenario.parameters = {**self.scenario.parameters, name: value}

    def _story(self) -> str:
        scenario, told = self.scenario, self.scenario.definition
        equations = sorted(told.world.equations.items())
        units = [f"{name}: {e.unit}" for name, e in equations if e.unit and not e.latent]
        if told.naive and not scenario.locked:
            units.append(f"the naive analysis adjusts for {' and '.join(told.naive)}")
        if scenario.locked:
            lead, advice = "Challenge", CHALLENGE
        else:
            lead, advice = ("Lesson", told.lesson) if scenario.revealed else ("Try", told.task)
        note = f' <span class="slem-note">({escape("; ".join(units))})</span>' if units else ""
        return f"<p><b>{escape(told.title)}.</b> {escape(told.story)}{note}</p>" + (
            f'<p class="slem-advice"><b>{lead}:</b> {escape(advice)}</p>' if advice else ""
        )
