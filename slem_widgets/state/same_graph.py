"""Whether two drawings make the same assumptions."""

from typing import Any

import networkx as nx

from slem.graph.stated_moderators import moderators_by_arrow
from slem_widgets.state.observable import same


def same_graph(one: nx.DiGraph, other: nx.DiGraph) -> bool:
    """Whether they say the same, wherever their variables are placed."""
    return one is other or (
        moderators_by_arrow(one) == moderators_by_arrow(other) and same(_marks(one), _marks(other))
    )


def _marks(dag: nx.DiGraph) -> dict[str, dict[str, Any]]:
    """All that is said of each variable but its place, so that no mark can be overlooked."""
    return {
        name: {
            mark: value
            for mark, value in marks.items()
            if mark != "pos" and value is not None and value is not False
        }
        for name, marks in dag.nodes(data=True)
    }
