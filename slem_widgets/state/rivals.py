"""Pinning a drawing, and trying a single change to it."""

from itertools import count

from slem.drawing.layout import free_position
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.same_graph import same_graph


def pinned_as(state: ExplorerState) -> str | None:
    """The name of a pin that says what the present drawing says."""
    return next((name for name, dag in state.pins.items() if same_graph(dag, state.dag)), None)


def pin(state: ExplorerState) -> None:
    if pinned_as(state) is None:
        names = (f"Pin {number}" for number in count(1))
        name = next(name for name in names if name not in state.pins)
        state.change(pins=state.pins | {name: state.dag})


def try_change(state: ExplorerState, number: int) -> None:
    """Make a marked change. A hidden cause goes beside the line between its two effects."""
    if not 0 < number <= len(state.doubts):  # as in the second half of a double click
        return
    change = state.doubts[number - 1]
    dag, placed = change.applied(state.dag, state.columns), dict(state.dag.nodes(data="pos"))
    (x1, y1), (x2, y2) = sorted(placed[end] for end in change.ends)
    beside = (x1 + x2) / 2 + (y2 - y1) / 3, (y1 + y2) / 2 - (x2 - x1) / 3
    for hidden in dag.nodes - placed:
        dag.nodes[hidden]["pos"] = free_position(placed, hidden, beside)
    state.change(dag=dag)
