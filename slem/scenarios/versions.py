"""A student's own version of a scenario: other strengths and another sample, the same story."""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem.scenarios.answer_key import AnswerKey
from slem.worlds.world import Parameter

# How far a strength may stray, at each attempt. A world that tolerates no change gets none.
_SPREADS = (0.3,) * 12 + (0.15,) * 6 + (0.05,) * 3 + (0.0,) * 9
_SEEDS = range(2_000_000, 2**31)  # past those of "New sample" and the pile, short of the truth's
_AS_TYPED = str.maketrans("‘’ʼ‐‒–—−", "'''-----")


def plain_name(student: str) -> str:
    """The same text for a name however it is cased, spaced, composed or typeset."""
    if not isinstance(student, str):
        raise SlemError(f"A student's name or number must be text, not {student!r}.")
    folded = unicodedata.normalize("NFKC", student).casefold().translate(_AS_TYPED)
    return "".join(c for c in folded if not c.isspace() and unicodedata.category(c) != "Cf")


def candidates(
    parameters: Mapping[str, Parameter], key: str, name: str
) -> Iterator[tuple[dict[str, float], int]]:
    """Strengths and a seed for a student, and then others, in case those spoil the story."""
    for attempt, spread in enumerate(_SPREADS):
        # The strengths do not depend on the key, so that look-alike scenarios start alike.
        strengths = {
            word: _strength(parameter, spread, _lot(name, attempt, word))
            for word, parameter in parameters.items()
        }
        yield strengths, _SEEDS[int(len(_SEEDS) * _lot(name, attempt, key))]


def gist(key: AnswerKey, truth: float, naive: Estimate | None) -> Any:
    """Which way each arrow and the effect go, and where the tempting analysis lands."""
    sides = naive and [(naive.ci_low > mark, naive.ci_high < mark) for mark in (0, truth)]
    return dict(key.acting.edges), key.averages_to_zero or truth > 0, sides


def _lot(*words: object) -> float:
    """A number from 0 up to 1 that is the same on every computer."""
    digest = hashlib.sha256("\n".join(map(str, words)).encode(errors="replace")).digest()
    return int.from_bytes(digest[:6], "big") / 2**48


def _strength(parameter: Parameter, spread: float, lot: float) -> float:
    """On the same side of zero, and within the slider's range."""
    value, reach = parameter.value, spread * abs(parameter.value)
    if parameter.fixed or not reach:
        return value
    low = max(value - reach, min(parameter.low, value))
    high = min(value + reach, max(parameter.high, value))
    return min(max(float(f"{low + lot * (high - low):.3g}"), low), high)
