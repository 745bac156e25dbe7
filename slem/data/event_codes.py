"""Telling which value of an event column means that the event happened."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from slem.data.frames import column_of
from slem.data.scales import words_of
from slem.data.text_values import is_non_answer
from slem.data.variables import Variable
from slem.errors import SlemError, listing

_CODE = r"(?:\d+ )?"  # as in "0:LIVING"
_YES = re.compile(_CODE + "(?:yes|y|ja|oui|s[ií]|sim)$")
_EVENT = re.compile(
    _CODE + r"(?:dead|died?|death|deceased|expired|events?|fail(?:ed|ure)?|relapsed?"
    r"|recurr(?:ed|ence)|progress(?:ed|ion))\b(?! free)"
)
_NO_EVENT = re.compile(
    _CODE + r"(?:(?:right )?censored|cens|censor|(?:still )?(?:alive|living)|surviv(?:ed|or)"
    r"|no|n|not|none|non|nein|não|\w+ ?free)\b"
)
# In a study of dropout these are the event, so they count only beside a plainer one.
_LEFT = re.compile(_CODE + r"(?:lost|ltfu|withdr[ae]wn?|dropped|dropout|emigrated|end of)\b")
_NAMED_FOR_NO_EVENT = re.compile("(?<!un)(?<!li)cens(?!us)|alive|living|surviv(?:ed|or)|free$")
_TELLING_HEAP, _NEARLY_ALL = 10, 0.85


def event_codes(
    data: pd.DataFrame, time: str, times: np.ndarray, event: Variable
) -> tuple[float, ...]:
    """For each level of `event`: 1 for the event, 0 for censoring, or NaN for no answer."""
    answers = [level for level in event.levels if not is_non_answer(level)]
    codes = event.read(data)
    at_end = np.bincount(codes[(times == np.nanmax(times)) & (codes >= 0)].astype(int), minlength=1)
    # Many rows that end together, last of all and nearly all alike, were still being followed.
    alike = at_end.max() >= max(_TELLING_HEAP, _NEARLY_ALL * at_end.sum()) and len(answers) > 1
    lasted = event.levels[at_end.argmax()] if alike else None
    meant = _meant(event.name, answers, lasted)
    if not meant:
        raise _unclear(column_of(data, event.name), time, event, codes, answers)
    return tuple(float(level in meant) if level in answers else np.nan for level in event.levels)


def _meant(name: str, answers: Sequence[Any], lasted: Any) -> list[Any]:
    """The level that is the event, or none if that is in any doubt."""
    misnamed = _NAMED_FOR_NO_EVENT.search(name.casefold())
    if all(isinstance(level, bool) for level in answers):
        return [] if misnamed else [level for level in answers if level]
    if set(answers) in ({1}, {0, 1}):
        return [] if misnamed or lasted == 1 else [1]
    if set(answers) == {1, 2}:  # R counts 2 as the event, and questionnaires count 1 as yes
        as_in_r = lasted == 1 or lasted is None and "status" in name.casefold()
        return [2] if as_in_r and not misnamed else []
    words = {level: words_of(str(level)) for level in answers}
    ended = [level for level in answers if not _NO_EVENT.match(words[level])]
    if len(ended) > 1 and any(_EVENT.match(words[level]) for level in ended):
        ended = [level for level in ended if not _LEFT.match(words[level])]
    if len(ended) != 1:
        return []
    if _YES.match(words[ended[0]]):
        return [] if misnamed else ended
    named = _EVENT.match(words[ended[0]])
    return ended if named or len(answers) > 1 and not _LEFT.match(words[ended[0]]) else []


def _unclear(
    column: pd.Series, time: str, event: Variable, codes: np.ndarray, answers: Sequence[Any]
) -> SlemError:
    def line(meant: Sequence[Any]) -> str:
        cells = zip(column.tolist(), codes, strict=True)
        levels = {cell: event.levels[int(code)] for cell, code in cells if not np.isnan(code)}
        mapping = {cell: level in meant for cell, level in levels.items() if level in answers}
        return f"    data[{new!r}] = data[{event.name!r}].map({mapping})"

    new = "had_event" if event.name == "event" else "event"
    holds, then = f"{event.name!r} holds {listing(answers)}", f"events={{{time!r}: {new!r}}}"
    if len(answers) < 2:
        return SlemError(f"{holds} alone, so no row is known to have had the event.")
    if len(answers) == 2:
        choices = [f"If {level!r} is the event:\n{line([level])}" for level in reversed(answers)]
        problem = f"{holds}, and either could mean that the event happened."
    else:
        ends = [level for level in answers if not _NO_EVENT.match(words_of(str(level)))]
        if len(ends) == len(answers):
            ends.remove(0 if 0 in ends else ends[0])
        choices = [
            f"For the risk of any of {listing(ends)}:\n{line(ends)}",
            f"For the risk of {ends[0]!r} if the others could not happen:\n{line(ends[:1])}",
        ]
        problem = f"{holds}. Competing events are not kept apart, so say which count."
        problem += " (Blank any value that means unknown.)"
    return SlemError("\n".join([problem, *choices, f"Then fit with {then}."]))
