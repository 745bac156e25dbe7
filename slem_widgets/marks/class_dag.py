"""The class's DAG: each arrow as thick as the share who drew it."""

from collections import Counter
from collections.abc import Sequence

import networkx as nx
import numpy as np

from slem.drawing.boxes import Arrow
from slem.drawing.looks import ArrowLook
from slem.drawing.svg import draw_svg
from slem.scenarios import Feedback, Scenario
from slem_widgets.present.wording import percent
from slem_widgets.teaching.scenario_state import true_dag

OTHER = "Other (unmeasured)"
_MOST_STRAY_ARROWS = 7  # more would bury the story's
_THINNEST, _THICKEST = 0.6, 8
_FRAME = (320, 290)  # between the outermost centres, in the shape of half a screen


def in_story_terms(name: str, story: nx.DiGraph) -> str:
    """A name that a student made up could be anything, their own included."""
    return name if name in story else OTHER


def arrow_counts(scenario: Scenario, drawings: Sequence[Feedback]) -> Counter[Arrow]:
    story = scenario.dag
    counts: Counter[Arrow] = Counter()
    for drawing in drawings:
        named = {(in_story_terms(a, story), in_story_terms(b, story)) for a, b in drawing.arrows}
        counts.update(sorted(named - {(OTHER, OTHER)}))
    return counts


def class_dag(scenario: Scenario, drawings: Sequence[Feedback]) -> tuple[str, int]:
    """As SVG, with the number of rare stray arrows that it leaves out."""
    counts, dag = arrow_counts(scenario, drawings), true_dag(scenario)
    _spread_out(dag)
    parts = dict.fromkeys(dag.edges, "true")
    stray = [arrow for arrow, _ in counts.most_common() if arrow not in parts]
    for arrow in stray[:_MOST_STRAY_ARROWS]:
        parts[arrow] = "open" if arrow in scenario.unstated else "untrue"
    dag.add_edges_from(parts)
    nx.set_node_attributes(dag, {OTHER: True}, "latent")
    looks = {arrow: _look(counts[arrow], len(drawings), part) for arrow, part in parts.items()}
    return draw_svg(dag, looks, {}, "The class's DAG"), len(stray[_MOST_STRAY_ARROWS:])


def _spread_out(dag: nx.DiGraph) -> None:
    """The story's own layout leaves no room for the arrows that the class adds."""
    places = np.array([place for _, place in dag.nodes(data="pos")])
    stretch = np.clip(_FRAME / np.ptp(places, axis=0).clip(1), 1, 4)
    nx.set_node_attributes(dag, dict(zip(dag, map(tuple, places * stretch), strict=True)), "pos")


def _look(drew: int, students: int, part: str) -> ArrowLook:
    share = drew / students
    width = round(max(_THICKEST * share, _THINNEST), 2)
    return ArrowLook(percent(share), f"{drew} of {students}", width=width, parts=(part,))
