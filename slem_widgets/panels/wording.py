"""Results in plain words. Everything returned here is HTML, with users' names escaped."""

from typing import Any

from slem.wording import format_number
from slem_widgets.style import escape


def amount(value: float, outcome: Any, signed: bool = False) -> str:
    """A change in the outcome. For a discrete one it is in percentage points."""
    return format_number(100 * value if outcome.discrete else value, signed=signed)


def unit(outcome: Any) -> str:
    return " percentage points" if outcome.discrete else ""


def measure(outcome: Any) -> str:
    name = escape(outcome.name)
    if outcome.discrete:
        return f"the chance of {name} = {escape(outcome.label(outcome.levels[-1]))}"
    return name


def effect_sentence(value: float, treatment: Any, outcome: Any, causal: bool = True) -> str:
    """With `causal` off, the sentence claims only that two things go together."""
    cause = escape(treatment.name)
    if treatment.discrete:
        reference, level = (escape(treatment.label(level)) for level in treatment.levels[:2])
        cause = f"{cause} <span class='slem-contrast'>({level}, against {reference})</span>"
    else:
        cause = f"On average, one unit more of {cause}"
    size = f"<b class='slem-number'>{amount(abs(value), outcome)}</b>{unit(outcome)}"
    if not causal:
        return f"{cause} goes with {measure(outcome)} {size} {'lower' if value < 0 else 'higher'}"
    return f"{cause} {'lowers' if value < 0 else 'raises'} {measure(outcome)} by {size}"


def simulated_sentence(reading: Any, outcome: Any) -> str:
    mean, change = reading.simulation.mean(outcome.name), reading.changes[outcome.name]
    if outcome.discrete:
        level = f"{measure(outcome)} is <b>{format_number(100 * mean)}%</b>"
    else:
        level = f"{measure(outcome)} averages <b>{format_number(mean)}</b>"
    return f"{level}, a change of <b>{amount(change, outcome, True)}</b>{unit(outcome)}"
