"""Numbers and names as plain text, written one way wherever they appear."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from math import floor, isfinite, log10, nan
from typing import Any

import networkx as nx

from slem.data.text_values import read_numbers, split_number
from slem.data.variables import Variable
from slem.errors import NotIdentifiedError, SlemError
from slem.graph.paths import path_text
from slem.inference.estimate import Estimate
from slem.questions.contrast import Contrast
from slem.questions.question import Question
from slem.wording import format_number, format_setting, in_words

TYPE_NAMES = {"cont": "continuous", "bin": "binary", "cat": "categorical"}
_LEARNERS = {
    "LR": "linear",
    "Elastic": "elastic net",
    "BR": "Bayesian ridge",
    "poly": "polynomial",
    "MLP": "neural network",
    "SV": "support vectors",
    "AB": "AdaBoost",
    "RF": "random forest",
    "GB": "gradient boosting",
}


def number(value: float) -> str:
    """For a number with no scale. An effect or a mean goes through its `Display`."""
    return format_number(value)


def setting(value: float, signed: bool = False) -> str:
    return "+" * (signed and value >= 0) + format_setting(value)


def read_typed(text: str) -> float:
    """A number as someone typed it, with a decimal point or a decimal comma."""
    value = nan
    with suppress(SlemError):
        if (parts := split_number(text.strip())) and not parts[1]:  # "20k" is not 20
            [value] = read_numbers("", [text.strip()])
    if not isfinite(value):
        raise SlemError(f"{text!r} is not clear as a number. Type it like 2.5 or 10000.")
    return float(value)


def count(value: int) -> str:
    return f"{value:,}"


def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


def p_value(value: float, equals: str = "") -> str:
    if not isfinite(value):
        return "not testable"
    return "< 0.001" if value < 0.001 else f"{equals}{value:.3f}"


def plural(word: str, many: int) -> str:
    return word + "s" * (many != 1)


def listed(names: list[str]) -> str:
    """As "a, b and c", with none left out."""
    return in_words(names, most=len(names))


def sentences(*parts: str | None) -> str:
    return " ".join(part for part in parts if part)


def refusal_once(reason: str, said: Collection[str]) -> str:
    """A tab does not repeat the refusal that the headline gives."""
    return "Nothing to show, for the reason given with the answer." if reason in said else reason


def type_name(variable: Variable) -> str:
    return "time to event" if variable.event else TYPE_NAMES[variable.kind]


def value_of(variable: Variable, value: Any) -> str:
    """A level, or a number with as many decimals as two digits of the variable's spread need."""
    if variable.discrete:
        return variable.label(value)
    whole = variable.integer and float(value).is_integer()
    return f"{value:z,.{0 if whole else max(0, 1 - floor(log10(variable.sd)))}f}"


def learner(name: str) -> str:
    return _LEARNERS.get(name, name)


def briefly(question: Question) -> str:
    """Its subject, for where there is little room."""
    return question.measure if question.outcome.event else question.subject


def brief_amount(estimate: Estimate) -> str:
    display = estimate.display
    return replace(display, unit=display.short_unit).amount(estimate.estimate, signed=True)


def versus(contrast: Contrast, joint: str = " against ") -> str:
    return joint.join(reversed(contrast.labels))


def first_stage(estimate: Estimate) -> str:
    """As "+28.1 pp, F = 93.3"."""
    stage, strength = estimate.first_stage, estimate.first_stage_f
    if stage is None or strength is None:
        return ""
    size = "> 1,000" if strength > 1000 else f"= {number(strength)}"
    return f"{brief_amount(stage)}, F {size}"


def given_note(given: dict[str, object]) -> str:
    return f"With the intervention on {', '.join(given)}." if given else ""


def refusal_note(dag: nx.DiGraph, refusal: NotIdentifiedError) -> str:
    """For a caption: the open path alone, where that is the reason."""
    if not refusal.path:
        return f"Not identified. {refusal}"
    return f"Not identified: the path {path_text(dag, refusal.path)} stays open."
