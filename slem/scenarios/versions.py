"""A student's own version of a scenario: other strengths and another sample, the same story."""

import hashlib
import unicodedata
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from slem.errors import SlemError
from slem.scenarios.answer_key import AnswerKey
from slem.worlds.world import Parameter

if TYPE_CHECKING:
    from slem.scenarios.scenario import Scenario

# How far a strength may stray, at each attempt. A world that tolerates no change gets none.
_SPREADS = (0.3,) * 12 + (0.15,) * 6 + (0.05,) * 3 + (0.0,) * 9
_SEEDS = range(2_000_000, 2**31)  # past those of "New sample" and the pile, short of the truth's


def plain_name(student: str) -> str:
    """The same text for a name however it is cased, spaced or composed."""
    if not isinstance(student, str):
        raise SlemError(f"A student's name or number must be text, not {student!r}.")
    folded = unicodedata.normalize("NFKC", student).casefold()
    return "".join(c for c in folded if not c.isspace() and unicodedata.category(c) != "Cf")


def version_of(scenario: "Scenario", name: str) -> "Scenario":
    """The first of the name's candidates that shows what the scenario itself shows."""
    wanted = _what_original_shows(scenario, scenario.answer_key)
    for attempt, spread in enumerate(_SPREADS):
        # The strengths do not depend on the key, so that look-alike scenarios stay alike.
        strengths = {
            word: _strength(parameter, spread, _lot(name, attempt, word))
            for word, parameter in scenario.world.parameters.items()
        }
        seed = _SEEDS[int(len(_SEEDS) * _lot(name, attempt, scenario.key))]
        candidate = replace(scenario.with_parameters(**strengths), seed=seed, original=scenario)
        if _what_it_shows(candidate) == wanted:
            break
    return candidate


@lru_cache(maxsize=64)
def _what_original_shows(scenario: "Scenario", state_of_world: AnswerKey) -> Any:
    return _what_it_shows(scenario)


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


def _what_it_shows(scenario: "Scenario") -> Any:
    """Which way each arrow and the effect go, and where the tempting analysis lands."""
    try:
        key, truth = scenario.answer_key, scenario.true_effect()
    except SlemError:  # the equations reject these strengths
        return None
    story = dict(key.acting.edges), key.averages_to_zero or truth > 0
    try:
        naive = scenario.naive_estimate(scenario.sample())
    except SlemError:
        return story
    return story, [(naive.ci_low > mark, naive.ci_high < mark) for mark in (0, truth)]
