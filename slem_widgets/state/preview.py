"""First numbers from a sample, which stand in on screen while all the rows are worked through."""

from dataclasses import dataclass
from math import isfinite

import pandas as pd

from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.fitter import Fitter
from slem_widgets.state.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Preview:
    """Only the whole table may refuse or warn, so a sample's own doubts are left out.

    With neither an `estimate` nor a `refusal`, the answer waits for all the rows.
    """

    snapshot: Snapshot
    arrows: pd.DataFrame
    estimate: Estimate | None = None
    refusal: SlemError | None = None  # one that follows from the DAG alone

    @classmethod
    def of(cls, fitter: Fitter, document: Document) -> "Preview":
        """Raises SlemError if the sample cannot be fitted, or lacks what the question names."""
        snapshot = fitter.sample_for(document).fit(document)
        analysis = Analysis(document, snapshot)
        if not document.asked:
            return cls(snapshot, _without_doubts(analysis.arrows_as_asked))
        asked, arrows = analysis.question, _without_doubts(analysis.arrows)
        try:
            estimate = analysis.effect()
        except SlemError as refusal:
            return cls(snapshot, arrows, refusal=refusal if snapshot.is_sure_of(refusal) else None)
        # The engine passes over an arm that it cannot compare, where all the rows may do.
        usable = estimate.assumed or (estimate.question == asked and isfinite(estimate.ci_high))
        return (
            cls(snapshot, arrows, estimate) if usable else cls(snapshot, arrows[~arrows["total"]])
        )


def _without_doubts(arrows: pd.DataFrame) -> pd.DataFrame:
    """The arrows that have a number, or that the DAG alone leaves without one."""
    kept = arrows[arrows["estimate"].notna() | arrows["question"].isna()]
    return kept.assign(poor_overlap=False, preview=True)
