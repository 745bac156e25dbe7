"""Which variables matter most to the question."""

from collections.abc import Iterable

import networkx as nx

from slem_widgets.state.document import Document
from slem_widgets.state.snapshot import Snapshot

_UNKNOWN = 1e-3  # the strength of an arrow that has no number, which still makes a cause


def by_influence(document: Document, names: Iterable[str], snapshot: Snapshot | None) -> list[str]:
    """The treatment and moderator, the outcome's causes from the strongest, and then the rest.

    A cause's strength is the sum, over its paths to the outcome, of the product of their arrows'
    standardised sizes.
    """
    sizes = {} if snapshot is None else snapshot.strengths
    dag, strength = document.dag, dict[str, float]()
    for name in reversed(list(nx.topological_sort(dag))):
        onward = (sizes.get((name, child), _UNKNOWN) * strength[child] for child in dag[name])
        strength[name] = 1.0 if name == document.outcome else sum(onward)

    def rank(name: str) -> tuple[bool, bool, bool, float]:
        asked = name != document.treatment, name != document.moderator, name == document.outcome
        return *asked, -strength[name]

    return sorted(names, key=rank)
