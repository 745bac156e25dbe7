"""The two drawings that a demonstration moves between: the naive DAG and the true one."""

from itertools import product
from typing import Any

import networkx as nx

from slem.graph.dag import latents
from slem.scenarios import Scenario
from slem_widgets.state.document import DETAILS, ROLES
from slem_widgets.teaching.hall_layout import for_hall
from slem_widgets.teaching.scenario_state import ScenarioState, opening_arguments


def made_naive(opening: dict[str, Any], scenario: Scenario, locked: bool = False) -> dict[str, Any]:
    """`opening_arguments`, with the DAG under which the tempting analysis would be right.

    Its variables stay in their places, so that mending it gives the textbook shape. What the
    analysis adjusts for is a hint, which a `locked` challenge leaves out.
    """
    dag = nx.create_empty_copy(opening["dag"] if locked else for_hall(opening["dag"]))
    dag.remove_nodes_from(latents(dag))
    dag.add_edges_from(product(scenario.treatments, [scenario.outcome]))
    if not locked:
        dag.add_edges_from(product(scenario.naive, [*scenario.treatments, scenario.outcome]))
    return opening | {"dag": dag, "instrument": None}


def draw_naive(scenario: ScenarioState) -> None:
    told, locked = scenario.definition, scenario.locked
    _draw(scenario, made_naive(opening_arguments(told, None, locked), told, locked))


def draw_true(scenario: ScenarioState) -> None:
    opening = opening_arguments(scenario.definition, None)
    _draw(scenario, {"instrument": None} | opening | {"dag": for_hall(opening["dag"])})


def _draw(scenario: ScenarioState, opening: dict[str, Any]) -> None:
    """As one step that can be undone. The sample and the world stay as they are."""
    parts = {name: opening[name] for name in ("dag", *ROLES, *DETAILS) if name in opening}
    scenario.state.change(**parts, adjusted=None, interventions={})
