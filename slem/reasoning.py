"""The graph's functions as users call them: on a DAG in any form, with the names checked."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from slem.formats.reading import as_dag
from slem.graph import adjustment, alternatives, independences, paths, verdict
from slem.graph import roles as _roles
from slem.graph.dag import require_question

Answer = TypeVar("Answer")


def _checking_input(function: Callable[..., Answer]) -> Callable[..., Answer]:
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Answer:
        given = signature.bind(*arguments, **keywords).arguments
        dag = given["dag"] = as_dag(given["dag"])
        if "treatment" in given:
            question = dag, given["treatment"], given["outcome"]
            require_question(*question)
            for names in given.keys() & {"adjusted", "including"}:
                given[names] = paths.checked_set(*question, given[names])
        return function(**given)

    return checked


adjustment_sets = _checking_input(adjustment.adjustment_sets)
analyse_adjustment = _checking_input(verdict.analyse_adjustment)
best_adjustment_set = _checking_input(adjustment.best_adjustment_set)
front_door = _checking_input(alternatives.front_door)
implied_independences = _checking_input(independences.implied_independences)
instruments = _checking_input(alternatives.instruments)
is_adjustment_set = _checking_input(adjustment.is_adjustment_set)
not_identified = _checking_input(alternatives.not_identified)
open_biasing_path = _checking_input(paths.open_biasing_path)
roles = _checking_input(_roles.roles)
