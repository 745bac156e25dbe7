"""What a drawing is marked against: the story's arrows, and those that act in the world."""

from collections.abc import Collection
from dataclasses import dataclass

import networkx as nx
import numpy as np

from slem.data.design import Design
from slem.data.preparation import read_table
from slem.data.table import Table
from slem.errors import SlemError
from slem.graph.paths import Arrow
from slem.worlds.individuals import Individuals
from slem.worlds.world import World

_INDIVIDUALS, _ROWS = 20_000, 2000
_NEGLIGIBLE = 0.02  # of the outcome's standard deviation
_CLEAR = 5  # standard errors


@dataclass(frozen=True, eq=False)
class AnswerKey:
    """`acting` lacks the arrows of no strength, and the others have a "sign".

    `losses` has, for each variable with gaps or censoring, the node of `acting` that decides them.
    `table` is then a sample, from which the engine reads who lacks what.
    """

    dag: nx.DiGraph
    acting: nx.DiGraph
    treatments: tuple[str, ...]
    outcome: str
    selection: frozenset[str]
    unstated: frozenset[Arrow]
    averages_to_zero: bool
    caveat: str
    design: Design
    losses: dict[str, str]
    table: Table | None

    @classmethod
    def of(
        cls,
        world: World,
        treatments: tuple[str, ...],
        outcome: str,
        unstated: Collection[Arrow],
        caveat: str,
    ) -> "AnswerKey":
        dag, people = world.dag, world.population(_INDIVIDUALS, seed=0)
        acting = nx.create_empty_copy(dag)
        losses: dict[str, str] = {}
        for name, equation in world.equations.items():
            node = f"End of follow-up ({name})" if equation.censors else name
            losses |= dict.fromkeys(equation.hides, node)
            if equation.censors:
                acting.add_node(node, latent=True)
            for cause in equation.parents if node in acting else ():
                if cause in dag and (sign := _sign(people, cause, name)) is not None:
                    acting.add_edge(cause, node, sign=sign)
        # Whether a treatment acts is the question, unless the story says that it acts by a detour.
        direct = [(name, outcome) for name in treatments]
        detours = nx.restricted_view(dag, [], direct)
        asked = {arrow for arrow in direct if not nx.has_path(detours, *arrow)}
        zero = _averages_to_zero(people, treatments[0], outcome)
        table = read_table(dag, world.sample(_ROWS), {}, {}, world.design, {}) if losses else None
        story = dag, acting, treatments, outcome, world.selection, frozenset({*unstated, *asked})
        return cls(*story, zero, caveat, world.design, losses, table)

    @property
    def treatment(self) -> str:
        return self.treatments[0]

    @property
    def out_of(self) -> int:
        """The story's arrows and the analysis. Treatment → outcome takes no thought."""
        direct = {(name, self.outcome) for name in self.treatments}
        return len(self.dag.edges - self.unstated - direct) + 1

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
