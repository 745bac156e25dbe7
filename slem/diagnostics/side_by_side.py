"""The answer under another DAG as a table's row, beside the answer that it is compared with."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from slem.errors import SlemError
from slem.inference.estimate import Estimate

NUMBERS = ["estimate", "se", "ci_low", "ci_high", "difference", "difference_low", "difference_high"]
WORDS = ["approach", "adjusted_for", "note"]


def answer_or_refusal(effect: Callable[[], Estimate]) -> Estimate | SlemError:
    try:
        return effect()
    except SlemError as refusal:
        return refusal


def beside(answer: Estimate | SlemError, reference: Estimate | SlemError) -> dict[str, Any]:
    """The entries under `NUMBERS` that are known, and those under `WORDS`."""
    if isinstance(answer, SlemError):
        return {"approach": "no estimate", "adjusted_for": (), "note": str(answer)}
    row = {name: getattr(answer, name) for name in (*NUMBERS[:4], *WORDS[:2])}
    notes = list(answer.notes)
    if isinstance(reference, Estimate) and answer.question != reference.question:
        notes.insert(0, f"This compares other values: {answer.contrast}.")  # an arm was passed over
    elif answer is reference:
        row |= dict.fromkeys(NUMBERS[4:], 0.0)
    elif isinstance(reference, Estimate):
        row["difference"] = answer.estimate - reference.estimate
        with suppress(SlemError):  # copied rows can make other groups of other variables
            gap = answer - reference
            row |= {"difference_low": gap.ci_low, "difference_high": gap.ci_high}
    return row | {"note": " ".join(notes)}
