"""What a drawing is marked against: the story's arrows, and those that act in the world."""

from collections.abc import Collection
from dataclasses import dataclass

import networkx as nx
import numpy as np

from slem.errors import SlemError
from slem.graph.paths import Arrow
from slem.worlds.individuals import Individuals
from slem.worlds.world import World

_INDIVIDUALS = 20_000
_NEGLIGIBLE = 0.02  # of the outcome's standard deviation
_CLEAR = 5  # standard errors


@dataclass(frozen=True, eq=False)
class AnswerKey:
    dag: nx.DiGraph
    acting: nx.DiGraph  # without the arrows whose strength is zero; the others have a "sign"
    treatment: str
    outcome: str
    selection: frozenset[str]
    unstated: frozenset[Arrow]
    averages_to_zero: bool

    @classmethod
    def of(
        cls, world: World, treatment: str, outcome: str, unstated: Collection[Arrow]
    ) -> "AnswerKey":
        dag, people = world.dag, world.population(_INDIVIDUALS, seed=0)
        acting = nx.create_empty_copy(dag)
        for arrow in dag.edges:
            if (sign := _sign(people, *arrow)) is not None:
                acting.add_edge(*arrow, sign=sign)
        # Whether the treatment acts on the outcome is the question, which no story answers.
        left_open = frozenset({*unstated, (treatment, outcome)})
        zero = _averages_to_zero(people, treatment, outcome)
        return cls(dag, acting, treatment, outcome, world.selection, left_open, zero)

    def expected(self, drawn: nx.DiGraph) -> nx.DiGraph:
        """The true DAG, less any arrow left out that is neither in the story nor at work."""
        dag = self.dag.copy()
        dag.remove_edges_from(self.unstated - set(self.acting.edges) - set(drawn.edges))
        return dag


def _sign(people: Individuals, cause: str, effect: str) -> int | None:
    """How `effect` moves with a neighbour's value of `cause`: 0 for both ways, None for never."""
    swapped = people.values | {cause: np.roll(people.values[cause], 1)}
    try:
        change = people.remake(effect, swapped) - people.values[effect]
    except SlemError:  # the equation reads the cause, and rejects the new combination
        return 0
    if not change.any():
        return None
    gains = change * np.sign(swapped[cause] - people.values[cause])
    return int(np.sign(gains.sum())) if abs(gains.sum()) > _CLEAR * np.linalg.norm(gains) else 0


def _averages_to_zero(people: Individuals, treatment: str, outcome: str) -> bool:
    usual, swapped = people.values, np.roll(people.values[treatment], 1)
    try:
        changed = people.rerun({treatment: lambda natural, values: swapped})
    except SlemError:
        return False
    gains = (changed[outcome] - usual[outcome]) * np.sign(swapped - usual[treatment])
    moved = swapped != usual[treatment]
    return bool(abs(gains.sum()) < _NEGLIGIBLE * usual[outcome].std() * moved.sum())
