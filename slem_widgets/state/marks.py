"""What DAGitty text says about the question, and what of that an explorer has not taken up."""

from typing import Any

import networkx as nx

from slem.graph.dag import latents
from slem.wording import in_words
from slem_widgets.state.document import QUESTION_MARKS, Document


def marked_question(dag: nx.DiGraph) -> dict[str, Any]:
    """The question that DAGitty text carries as node attributes."""
    exposures, outcomes, adjusted = (
        [name for name, on in dag.nodes(data=mark) if on and name not in latents(dag)]
        for mark in QUESTION_MARKS
    )
    return {
        "treatment": next(iter(exposures), None),
        "outcome": next(iter(outcomes), None),
        "adjusted": frozenset(adjusted) or None,
    }


def unused_marks(marked: nx.DiGraph, opened: Document) -> list[str]:
    """A sentence for each kind of mark in `marked` that the document does not follow."""
    kinds = {
        "exposure": ([opened.treatment], "A question has one treatment, which must be measured."),
        "outcome": ([opened.outcome], "A question has one outcome, which must be measured."),
        "adjusted": (
            opened.adjusted or (),
            "It needs a measured variable, and the exposure and outcome marked with it.",
        ),
    }
    return [
        f"The mark [{mark}] on {in_words(unused)} is not used. {why}"
        for mark, (used, why) in kinds.items()
        if (unused := [name for name, on in marked.nodes(data=mark) if on and name not in used])
    ]
