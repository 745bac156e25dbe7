"""Interventions, parts of a question and learner options as JSON values."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import stats

from slem.questions.interventions import Shift

OPTION_TYPES: dict[str, tuple[type, ...]] = {
    "k": (int,),
    "learner_list": (list, type(None)),
    "baseline": (bool,),
    "seed": (int, type(None)),
    "missing": (str,),
}


def plain(value: Any) -> Any:
    """A numpy scalar as Python's own, and anything else as it is."""
    return value.item() if isinstance(value, np.generic) else value


def is_scalar(value: Any) -> bool:
    value = plain(value)
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def encode_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The options that bear on the numbers, and the names of those that cannot be written."""
    given = {
        name: list(value) if isinstance(value, tuple) else plain(value)
        for name, value in options.items()
        # With this default left out, merely opening a file of version 1 does not rewrite it.
        if name in OPTION_TYPES and (name != "missing" or value != "allow")
    }
    kept = {name: value for name, value in given.items() if is_option(name, value)}
    return kept, [name for name in given if name not in kept]


def is_option(name: str, value: Any) -> bool:
    names = value if isinstance(value, list) else []
    return isinstance(value, OPTION_TYPES.get(name, ())) and all(isinstance(n, str) for n in names)


def encode_detail(value: Any) -> Any:
    """A level, a scale or a subgroup. A level of any other type is found again by its text."""
    if isinstance(value, Mapping):
        return {name: encode_detail(part) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return [encode_detail(end) for end in value]
    return plain(value) if value is None or is_scalar(value) else str(value)


def encode_intervention(value: Any) -> dict[str, Any] | None:
    """None for what has no such form, as a function."""
    if is_scalar(value):
        return {"set": plain(value)}
    if isinstance(value, Shift):
        return {"shift": plain(value.amount)}
    if isinstance(value, Mapping) and all(map(is_scalar, [*value, *value.values()])):
        return {"shares": [[plain(level), plain(share)] for level, share in value.items()]}
    family = getattr(value, "dist", None)
    if type(family) is type(_scipy_family(getattr(family, "name", None)) or 0) and all(
        map(is_scalar, [*value.args, *value.kwds.values()])
    ):
        return {
            "distribution": value.dist.name,
            "args": [plain(argument) for argument in value.args],
            "keywords": {name: plain(argument) for name, argument in value.kwds.items()},
        }
    return None


def decode_intervention(entry: Any) -> Any:
    """Raises ValueError or TypeError for anything that `encode_intervention` would not write."""
    match entry:
        case {"set": value} if is_scalar(value):
            return value
        case {"shift": int() | float() as amount}:
            return Shift(amount)
        case {"shares": list(pairs)}:
            return dict(pairs)
        case {"distribution": str(name), "args": list(args), "keywords": dict(keywords)}:
            if (family := _scipy_family(name)) and all(map(is_scalar, [*args, *keywords.values()])):
                return family(*args, **keywords)
    raise ValueError(f"{str(entry)[:80]} is not an intervention")


def _scipy_family(name: object) -> Any:
    family = vars(stats).get(name) if isinstance(name, str) else None
    return family if isinstance(family, stats.rv_continuous | stats.rv_discrete) else None
