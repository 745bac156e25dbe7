"""What DAGitty text says about the question that an explorer has not taken up."""

import networkx as nx

from slem.wording import in_words
from slem_widgets.state.document import Document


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
