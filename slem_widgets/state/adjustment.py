"""What is adjusted for, known without waiting for a fit."""

from typing import NamedTuple

import networkx as nx

from slem.graph.sequential import frugal_adjustment_set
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
        """As in `effect`, gaps bear on the DAG's choice, and on who counts as selected."""
        dag, treatment, outcome = document.posed
        dag, costly = (dag, []) if gaps is None else (gaps.dag, gaps.costly)
        names = document.adjusted
        if names is None:
            names = frozenset(frugal_adjustment_set(dag, treatment, outcome, (), costly) or ())
        return cls(dag, treatment, outcome, names)

    @property
    def posed(self) -> tuple[nx.DiGraph, str, str]:
        return self.dag, self.treatment, self.outcome
