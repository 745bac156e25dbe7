"""How the rows were sampled and followed, in words."""

from slem_widgets.present.markup import Term
from slem_widgets.present.wording import sentences
from slem_widgets.state.analysis import Analysis

_BRIEFLY = {"weights": "weighted by {}", "strata": "stratified", "groups": "grouped by {}"}
_FULLY = {
    "weights": "The rows are weighted by {}, so the numbers and plots describe the population.",
    "strata": "The interval allows for sampling within strata of {}.",
    "groups": "Rows with the same {} are not taken as independent.",
}


def design_in_brief(analysis: Analysis) -> Term | None:
    """For the line under the answer. None for a simple sample."""
    document = analysis.document
    parts = _filled(_BRIEFLY, analysis)
    if len(parts) == len(_BRIEFLY):  # a whole survey's names would take a line of their own
        parts[-1] = "grouped"
    if document.follow_up_of(document.outcome):
        parts.append("censoring allowed for")
    return Term("", ", ".join(parts), design_in_full(analysis)) if parts else None


def design_in_full(analysis: Analysis) -> str:
    document = analysis.document
    times = [
        f"{time} is the time until {event}. Rows whose follow-up ended sooner are allowed for."
        for time, event in document.events.items()
        if time in document.dag or event in document.dag
    ]
    return sentences(*_filled(_FULLY, analysis), *times)


def _filled(phrases: dict[str, str], analysis: Analysis) -> list[str]:
    design = analysis.document.design
    return [phrase.format(design[part]) for part, phrase in phrases.items() if part in design]
