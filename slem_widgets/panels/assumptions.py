"""The Assumptions tab: what to adjust for, whether the data agree, and what may be hidden."""

from typing import Any

from traitlets import dlink

from slem_widgets.panels.adjustment import AdjustmentSection
from slem_widgets.panels.changes import ChangesSection
from slem_widgets.panels.independence import IndependenceSection
from slem_widgets.panels.pins import PinsSection
from slem_widgets.present.assumptions import benchmarks_table
from slem_widgets.present.markup import Term, render
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.errors import explain
from slem_widgets.view import View, box, html, set_class


class AssumptionsPanel(View):
    """Adjustment, rival DAGs, the test of the DAG against the data, and sensitivity."""

    STYLES = ("assumptions",)

    def build(self) -> None:
        self.adjustment = AdjustmentSection(self.state, active=self.active)
        self.independence = IndependenceSection(self.state, active=self.active)
        self.sensitivity = SensitivitySection(self.state, active=self.active)
        self.changes = ChangesSection(self.state, active=self.active)
        self.pins = PinsSection(self.state, active=self.active)
        alone = self.adjustment, self.changes, self.pins
        for section in (*alone, self.independence, self.sensitivity):
            dlink((self, "active"), (section.embed(), "active"))
        self.add_class("slem-assumptions")
        self.show(*alone, box("slem-pair", self.independence, self.sensitivity))


class SensitivitySection(View):
    """How strong a hidden confounder would have to be, beside the measured ones."""

    def build(self) -> None:
        self.text, self.e_value = html(), html()
        title = render("parts.heading", Term("sensitivity", "What if a confounder is missing?"))
        self.show(box("slem-title", html(text=title)), self.text, self.e_value)
        self.watch("stale estimate refusal asked", self._update)

    def _update(self) -> None:
        state = self.state
        self.cancel()
        for part in (self.text, self.e_value):
            set_class(part, "slem-stale", state.estimating)
        if state.estimating:
            return
        sound = state.estimate is not None and not state.estimate.biased
        self.e_value.value = render("benefits.e_value", sound and state.estimate.e_value)
        if state.estimate is None:
            self._say("There is no estimate to put to the test.")
        elif state.estimate.biased:
            self._say("This adjustment is already biased. Choose a valid one first.")
        else:
            work = state.analysis().sensitivity
            self.compute("bias", work, self._show, Priority.IDLE, fail=self._fail, dim=self.text)

    def _show(self, found: Any) -> None:
        self.text.value = render("assumptions.sensitivity", found, benchmarks_table(found))

    def _fail(self, error: Exception) -> None:
        self._say(explain(error))

    def _say(self, text: str) -> None:
        self.text.value = render("parts.note", text)
