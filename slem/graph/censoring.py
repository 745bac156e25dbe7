"""Which variables must be allowed for, so that censoring says nothing of a time to an event."""

from collections.abc import Collection, Mapping
from itertools import accumulate

import networkx as nx

from slem.graph.paths import selection
from slem.graph.separation import first_met, moral_graph, without

_MOST_FURTHER_COLUMNS = 40


def nearest_causes(dag: nx.DiGraph, time: str, usable: Collection[str]) -> set[str]:
    """Given these, the time is unrelated to any other `usable` variable that it does not cause."""
    held = selection(dag) - {time}
    known = set(usable) - nx.descendants(dag, time) - held - {time}
    return first_met(without(moral_graph(dag, [time, *known, *held]), held), [time], known)


def hazard_inputs(dag: nx.DiGraph, time: str, widths: Mapping[str, int]) -> tuple[str, ...]:
    """The nearest causes and, while there is room, theirs: any of them may drive censoring.

    `widths` has the number of columns of each variable that may serve.
    """
    nearest = nearest_causes(dag, time, widths)
    distances = nx.single_source_shortest_path_length(dag.reverse(copy=False), time)
    further = (distances.keys() & widths.keys()) - nearest - selection(dag)
    ranked = sorted(further, key=lambda name: (distances[name], name))
    fitting = sum(total <= _MOST_FURTHER_COLUMNS for total in accumulate(widths[n] for n in ranked))
    return tuple(sorted(nearest.union(ranked[:fitting])))
