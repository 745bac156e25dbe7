"""The cells of the coverage benchmark. Each module lists its own as `CONDITIONS`."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import slem


class Ask(NamedTuple):
    """One cell. A `log` one is judged on the log scale, and one not `bounded` has no width."""

    estimate: Callable[[slem.DAGLearner], Any]  # has `estimate`, `ci_low` and `ci_high`
    truth: Callable[[int], Any]  # from the variant, to numbers or what has them as `estimate`
    log: bool = False
    bounded: bool = True


class Condition(NamedTuple):
    name: str
    rows: int
    fit: Callable[[int, int, int], slem.DAGLearner]  # from the variant, the rows and a seed
    asks: Mapping[str, Ask]


@cache
def every_condition() -> dict[tuple[str, int], Condition]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return {(each.name, each.rows): each for module in modules for each in module.CONDITIONS}
