"""What an estimate rests on, as far as the graph decides it, and whether another graph bears it."""

from dataclasses import dataclass
from enum import Enum

import networkx as nx

from slem.errors import NotIdentifiedError
from slem.graph.adjustment import is_adjustment_set
from slem.graph.alternatives import conditional_front_door, instrument_covariates
from slem.graph.paths import selection
from slem.graph.sequential import frugal_adjustment_set
from slem.graph.verdict import instrument_fault
from slem.inference.estimate import Estimate
from slem.model.gaps import Gaps
from slem.model.model import Model
from slem.questions.question import Question


class Kind(Enum):
    NONE = "not identified"
    ZERO = "zero by assumption"
    ADJUSTMENT = "adjustment"
    INSTRUMENT = "instrument"
    FRONT_DOOR = "front door"


@dataclass(frozen=True)
class Footing:
    """DAGs with the same footing have the same estimate. Nothing here fits a model."""

    kind: Kind
    covariates: frozenset[str] = frozenset()
    through: frozenset[str] = frozenset()  # the instruments, or the front door's mediators

    @classmethod
    def of(cls, estimate: Estimate) -> "Footing":
        covariates, instruments = frozenset(estimate.adjusted_for), estimate.question.instrument
        if estimate.assumed:
            return cls(Kind.ZERO)
        if instruments:
            return cls(Kind.INSTRUMENT, covariates, frozenset(instruments))
        kind = Kind.FRONT_DOOR if estimate.through else Kind.ADJUSTMENT
        return cls(kind, covariates, frozenset(estimate.through))

    @classmethod
    def under(cls, model: Model, dag: nx.DiGraph, question: Question) -> "Footing":
        """The one that `effect` would choose if the model's DAG were `dag`."""
        posed, costly = (dag, *question.names), model.gaps.costly
        within = question.among.names - {question.treatment.name}
        if not nx.has_path(*posed):
            return cls(Kind.ZERO)
        if names := question.instrument:
            covariates = instrument_covariates(*posed, names, within, costly)
            found = cls(Kind.INSTRUMENT, frozenset(covariates), frozenset(names))
        elif (best := frugal_adjustment_set(*posed, within, costly)) is not None:
            found = cls(Kind.ADJUSTMENT, frozenset(best))
        elif door := conditional_front_door(*posed, within, costly):
            found = cls(Kind.FRONT_DOOR, door.covariates, door.mediators)
        else:
            return cls(Kind.NONE)
        return found if found.holds(model, dag, question) else cls(Kind.NONE)

    @property
    def fitted(self) -> bool:
        return self.kind not in (Kind.NONE, Kind.ZERO)

    def holds(self, model: Model, dag: nx.DiGraph, question: Question) -> bool:
        """Whether this very analysis would give the effect if the DAG were `dag`."""
        posed = dag, *question.names
        if not (connected := nx.has_path(*posed)) or self.kind is Kind.ZERO:
            return not connected and self.kind is Kind.ZERO
        if self.kind is Kind.INSTRUMENT:
            valid = not any(instrument_fault(*posed, z, self.covariates) for z in self.through)
        elif self.kind is Kind.FRONT_DOOR:
            door = conditional_front_door(self._alone(*posed), *question.names, self.covariates)
            valid = door is not None and door.mediators == self.through
        else:
            valid = is_adjustment_set(*posed, self.covariates)
        return valid and (not model.gaps.reasons or self._survives_gaps(model, dag, question))

    def _alone(self, dag: nx.DiGraph, *asked: str) -> nx.DiGraph:
        """The DAG as if only the variables of this analysis were measured."""
        unused = set(dag) - {*asked, *self.covariates, *self.through, *selection(dag)}
        graph = nx.DiGraph(dag)
        nx.set_node_attributes(graph, dict.fromkeys(unused, True), "latent")
        return graph

    def _survives_gaps(self, model: Model, dag: nx.DiGraph, question: Question) -> bool:
        """A DAG that says why values are missing may say that they cannot be recovered."""
        gaps, (treatment, outcome) = Gaps(dag, model.table, allowed_for=True), question.names
        names = {treatment, *self.covariates, *self.through}
        try:
            names |= gaps.predictors(outcome, names) if outcome in gaps.names else set()
            for name in names:
                gaps.require_recoverable(name)
        except NotIdentifiedError:
            return False
        return True
