"""A document that has been checked against its data, with the history that led to it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import networkx as nx

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.questions.contrast import Contrast
from slem.questions.interventions import Setting, Shift, read_setting
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.document import DETAILS, Document
from slem_widgets.state.fitter import Fitter
from slem_widgets.state.history import History
from slem_widgets.state.observable import same

_OPPOSITE = {
    "treatment": "outcome",
    "outcome": "treatment",
    "control": "treated",
    "treated": "control",
}


class Revision:
    """Making one raises SlemError if a variable or an intervention does not suit the data, or a
    detail of the question that is new since `before`."""

    def __init__(
        self, fitter: Fitter, document: Document, history: History, before: Document | None = None
    ) -> None:
        self.fitter, self.document, self.history = fitter.under(document.design), document, history
        self.settings: dict[str, Setting] = {}

        def check(variables: Mapping[str, Variable]) -> None:
            held = document.interventions.items()
            self.settings = {name: read_setting(variables[name], value) for name, value in held}
            if before is not None:
                check_details(document, before, variables)

        self.variables = self.fitter.describe(document, check)

    def read_anew(self) -> "Revision":
        """After its fit, which may know the variables better than a sample did."""
        return Revision(self.fitter, self.document, self.history) if self.fitter.large else self

    @cached_property
    def adjustment(self) -> Adjustment:
        return Adjustment.of(self.document, self.fitter.gaps(self.document))

    def changed(self, **changes: Any) -> "Revision":
        """Only a change to the drawing is a step of the history."""
        document, history = self.document.changed(**changes), self.history
        if not document.same_drawing(self.document):
            history = history.after_edit(self.document)
        return Revision(self.fitter, document, history, before=self.document)

    def choosing(self, part: str, value: Any) -> "Revision":
        """Give a column a role and a place, or choose an arm. Taking the other's swaps the two."""
        document, changes = self.document, {}
        if part in ("control", "treated"):
            changes = self.arms
        elif value is not None and value not in document.dag:
            changes["dag"] = nx.DiGraph(document.dag)
            changes["dag"].add_node(value)
        now = document.values() | changes
        if value is not None and (other := _OPPOSITE.get(part)) and now[other] == value:
            changes[other] = now[part]
        return self.changed(**changes | {part: value})

    @property
    def arms(self) -> dict[str, Any]:
        """The control and treated values in force. Empty for a slope, or if they are refused."""
        document = self.document
        try:
            treatment = self.variables[str(document.treatment)]
            values = Contrast.of(treatment, document.control, document.treated).values
        except (KeyError, SlemError):
            return {}
        return dict(zip(("control", "treated"), values, strict=False))

    def slider_moved(self, before: "Revision") -> Variable | None:
        """The variable, if the only new intervention is a step along its slider's track."""
        now, then = self.document.interventions, before.document.interventions
        moved = [name for name in now if not same(now[name], then.get(name))]
        if now.keys() != then.keys() or len(moved) != 1 or self.variables[moved[0]].discrete:
            return None
        variable = self.variables[moved[0]]
        match now[variable.name], then[variable.name]:
            case Shift(amount), Shift():
                on_track = abs(amount) <= variable.high - variable.low
            case int() | float() as value, int() | float():
                on_track = variable.low <= value <= variable.high
            case _:
                on_track = False
        return variable if on_track else None

    def same_fit(self, other: "Revision") -> bool:
        return self.fitter is other.fitter and self.document.same_model(other.document)

    def traits(self) -> dict[str, Any]:
        """The traits of the state that need no fit."""
        return {
            **self.document.values(),
            "document": self.document,
            "asked": self.document.asked,
            "edges": sorted(self.document.dag.edges),
            "data": self.fitter.data,
            "columns": self.fitter.columns,
            "variables": self.variables,
            "can_undo": bool(self.history.past),
            "can_redo": bool(self.history.future),
        }


def check_details(now: Document, before: Document, variables: Mapping[str, Variable]) -> None:
    """Refuse a newly given detail of the question that does not suit the data."""
    new = [n for n in DETAILS if not same(getattr(now, n), getattr(before, n))]
    if not variables or all(same(getattr(now, name), DETAILS[name]) for name in new):
        return
    variables = {name: now.at_horizon(variable) for name, variable in variables.items()}
    for value in (now.control, now.treated):
        if value is not None:
            variables[str(now.treatment)].code(value)
    if now.level is not None:
        variables[str(now.outcome)].outcome_code(now.level)
    # The two values of a continuous treatment are assigned one after the other.
    halfway = (now.control is None) != (now.treated is None)
    if now.asked and not (halfway and not variables[str(now.treatment)].discrete):
        now.question(variables)
