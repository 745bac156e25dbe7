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


@dataclass(frozen=True)
class AnswerKey:
    dag: nx.DiGraph
    acting: nx.DiGraph  # without the arrows whose strength is zero
    treatment: str
    outcome: str
    selection: frozenset[str]
    unstated: frozenset[Arrow]
    averages_to_zero: bool

    @classmethod
    def of(
        cls, world: World, treatment: str, outcome: str, unstated: Collection[Arrow]
    ) -> "AnswerKey":
        dag, acting, people = world.dag, world.dag, world.population(_INDIVIDUALS, seed=0)
        acting.remove_edges_from([arrow for arrow in dag.edges if not _acts(people, *arrow)])
        # Whether the treatment acts on the outcome is the question, which no story answers.
        left_open = frozenset({*unstated, (treatment, outcome)})
        zero = _averages_to_zero(people, treatment, outcome)
        return cls(dag, acting, treatment, outcome, world.selection, left_open, zero)

    def expected(self, drawn: nx.DiGraph) -> nx.DiGraph:
        """The true DAG, less any arrow left out that is neither in the story nor at work."""
        dag = self.dag.copy()
        dag.remove_edges_from(self.unstated - set(self.acting.edges) - set(drawn.edges))
        return dag


def _acts(people: Individuals, cause: str, effect: str) -> bool:
    """Whether `effect` changes for anybody who is given a neighbour's value of `cause`."""
    swapped = people.values | {cause: np.roll(people.values[cause], 1)}
    try:
        return not np.array_equal(people.remake(effect, swapped), people.values[effect])
    except SlemError:  # the equation reads the cause, and rejects the new combination
        return True


def _averages_to_zero(people: Individuals, treatment: str, outcome: str) -> bool:
    usual, swapped = people.values, np.roll(people.values[treatment], 1)
    try:
        changed = people.rerun({treatment: lambda natural, values: swapped})
    except SlemError:
        return False
    gains = (changed[outcome] - usual[outcome]) * np.sign(swapped - usual[treatment])
    moved = swapped != usual[treatment]
    return bool(abs(gains.sum()) < _NEGLIGIBLE * usual[outcome].std() * moved.sum())
