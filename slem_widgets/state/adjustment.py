"""What is adjusted for, known without waiting for a fit."""

from typing import NamedTuple

import networkx as nx

from slem.estimators.adjustment import chosen_covariates
from slem.graph.alternatives import conditional_front_door, instrument_covariates
from slem.model.gaps import Gaps
from slem_widgets.state.document import Document


class Adjustment(NamedTuple):
    """The arguments of `analyse_adjustment`. `names` is the user's choice, or else the DAG's."""

    dag: nx.DiGraph
    treatment: str
    outcome: str
    names: frozenset[str]

    @classmethod
    def of(cls, document: Document, gaps: Gaps | None) -> "Adjustment":
        """Staying within a subgroup is adjusting for the variables that pick it."""
        dag, treatment, outcome = document.posed
        within = set(document.subgroup) - {treatment}
        costly = gaps.costly if gaps else []
        if document.adjusted is not None:
            names = document.adjusted | within
        elif used := document.instruments:
            names = frozenset(instrument_covariates(*document.posed, used, within, costly))
        elif document.door and (door := conditional_front_door(*document.posed, within, costly)):
            names = door.covariates
        else:
            names = chosen_covariates(dag, gaps, treatment, outcome, within) or frozenset(within)
        return cls(gaps.dag if gaps else dag, treatment, outcome, names)

    @property
    def posed(self) -> tuple[nx.DiGraph, str, str]:
        return self.dag, self.treatment, self.outcome
