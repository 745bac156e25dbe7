"""A document that has been checked against its data, with the history that led to it."""

from functools import cached_property
from typing import Any

from slem.questions.interventions import read_setting
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.document import Document, History
from slem_widgets.state.fitter import Fitter


class Revision:
    """Making one raises SlemError if a variable or an intervention does not suit the data."""

    def __init__(self, fitter: Fitter, document: Document, history: History) -> None:
        self.fitter, self.document, self.history = fitter, document, history
        self.variables = fitter.describe(document)
        self.settings = {
            name: read_setting(self.variables[name], value)
            for name, value in document.interventions.items()
            if name in self.variables
        }

    @cached_property
    def adjustment(self) -> Adjustment:
        return Adjustment.of(self.document, self.fitter.gaps(self.document))

    def same_fit(self, other: "Revision") -> bool:
        return self.fitter is other.fitter and self.document.same_model(other.document)

    def traits(self) -> dict[str, Any]:
        """The traits of the state that need no fit."""
        return {
            **self.document.values(),
            "asked": self.document.asked,
            "edges": sorted(self.document.dag.edges),
            "data": self.fitter.data,
            "columns": self.fitter.columns,
            "variables": self.variables,
            "can_undo": bool(self.history.past),
            "can_redo": bool(self.history.future),
        }
