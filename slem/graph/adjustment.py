"""Which variables to adjust for, by the generalised adjustment criterion.

A set is valid exactly when it holds nothing on or below a causal path, and separates treatment
from outcome once the first arrow of every causal path is removed.
"""

from collections.abc import Iterable
from itertools import islice
from numbers import Integral

import networkx as nx

from slem.errors import SlemError
from slem.graph.dag import latents
from slem.graph.paths import back_door_graph, forbidden, selection
from slem.graph.separation import (
    Neighbours,
    d_separated,
    first_met,
    minimal_separators,
    moral_graph,
    separates,
    without,
)


class AdjustmentSets(list[set[str]]):
    """A list of minimal adjustment sets. `truncated` says that more exist."""

    truncated = False

    def __repr__(self) -> str:
        more = " (cut short: more exist; raise `limit` to list them)" if self.truncated else ""
        return super().__repr__() + more


def adjustment_sets(
    dag: nx.DiGraph, treatment: str, outcome: str, limit: int = 200
) -> AdjustmentSets:
    """List the minimal sets of measured variables that identify the total effect.

    `[set()]` means "adjust for nothing" and `[]` means "no set exists". At most `limit` sets are
    returned, smallest first; the work grows with that number and not with how many exist.

    Examples
    --------
    >>> import slem
    >>> slem.adjustment_sets("Z -> X -> Y; Z -> Y", "X", "Y")
    [{'Z'}]
    """
    if not isinstance(limit, Integral) or limit < 1:
        raise SlemError(f"limit={limit!r} lists no sets. Give a whole number of 1 or more.")
    if (problem := _separation_problem(dag, treatment, outcome, set())) is None:
        return AdjustmentSets()
    moral, allowed = problem
    found = list(islice(minimal_separators(moral, treatment, outcome, allowed), limit + 1))
    sets = AdjustmentSets(sorted(found, key=lambda names: (len(names), sorted(names)))[:limit])
    sets.truncated = len(found) > limit
    return sets


def is_adjustment_set(
    dag: nx.DiGraph, treatment: str, outcome: str, adjusted: Iterable[str]
) -> bool:
    """Whether `adjusted` is all measured, and adjusting for it gives the total effect."""
    given = set(adjusted)
    held = given | selection(dag, treatment, outcome)
    if given & latents(dag) or held & forbidden(dag, treatment, outcome):
        return False
    return d_separated(back_door_graph(dag, treatment, outcome), treatment, outcome, held)


def best_adjustment_set(
    dag: nx.DiGraph, treatment: str, outcome: str, including: Iterable[str] = ()
) -> set[str] | None:
    """A valid set that holds `including` and gives a narrow interval, or None if none is valid.

    It takes the measured variables nearest to the outcome, so it keeps the outcome's other causes,
    which remove noise, and drops instruments, which add it.
    """
    required = set(including)
    if (problem := _separation_problem(dag, treatment, outcome, required)) is None:
        return None
    moral, allowed = problem
    return first_met(moral, [outcome], allowed) | required


def _separation_problem(
    dag: nx.DiGraph, treatment: str, outcome: str, required: set[str]
) -> tuple[Neighbours, set[str]] | None:
    """The graph left to cut once `required` is held fixed, and the variables allowed to cut it.

    None if no valid set holds `required`.
    """
    held = required | selection(dag, treatment, outcome)
    banned = forbidden(dag, treatment, outcome)
    if held & banned or required & latents(dag):
        return None
    back_door = back_door_graph(dag, treatment, outcome)
    moral = without(moral_graph(back_door, [treatment, outcome, *held]), held)
    allowed = set(dag) - latents(dag) - banned
    return (moral, allowed) if separates(moral, treatment, outcome, allowed) else None
