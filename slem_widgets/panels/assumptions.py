"""The Assumptions tab: what to adjust for, whether the data agree, and what may be hidden."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets
from traitlets import dlink

from slem_widgets.panels.assumptions_adjustment import AdjustmentSection
from slem_widgets.panels.assumptions_independence import IndependenceSection
from slem_widgets.panels.assumptions_sensitivity import SensitivitySection
from slem_widgets.view import View


class AssumptionsPanel(View):
    """Adjustment, the test of the DAG against the data, and sensitivity."""

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active, css=Path(__file__).with_suffix(".css"))
        self.adjustment = AdjustmentSection(self.state, active=active)
        self.independence = IndependenceSection(self.state, active=active)
        self.sensitivity = SensitivitySection(self.state, active=active)
        for section in (self.adjustment, self.independence, self.sensitivity):
            section.embed()
            dlink((self, "active"), (section, "active"))
        checks = widgets.Box([self.independence, self.sensitivity]).add_class("slem-pair")
        self.add_class("slem-assumptions")
        self.show(self.adjustment, checks)
