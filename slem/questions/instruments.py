"""The argument `instrument=`, checked against the rest of a question."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.questions.contrast import Contrast
from slem.questions.interventions import require_varying
from slem.questions.regimes import Regimes
from slem.questions.subgroup import Subgroup, measured


def read_instruments(
    dag: nx.DiGraph,
    variables: Mapping[str, Variable],
    contrast: Contrast,
    outcome: str,
    among: Subgroup,
    given: Any,
) -> tuple[str, ...]:
    """One name or several, sorted. Whether the DAG makes them instruments is judged later."""
    if given is None:
        return ()
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = sorted({measured(dag, variables, name).name for name in listed})
    treatment = contrast.variable
    roles = dict.fromkeys(among.names, "picks the subgroup")
    roles |= {treatment.name: "is the treatment", outcome: "is the outcome"}
    for name in roles.keys() & set(names):
        raise SlemError(f"{name!r} {roles[name]}, so it cannot be the instrument.")
    for name in names:
        require_varying(variables[name])
    if not names:
        raise SlemError("instrument= lists no variable. Name one, or leave it out.")
    if isinstance(contrast, Regimes):
        raise SlemError(
            "An instrument serves one treatment, and no rule, Shift or distribution. Leave out "
            "instrument=, or compare plain values of one treatment."
        )
    if len(treatment.levels) > 2:
        raise SlemError(
            f"{treatment.name!r} has {len(treatment.levels)} levels, and an instrument may move "
            "people between any of them. Merge them into two or, if they are in order, give "
            f"var_types={{{treatment.name!r}: 'cont'}} for the effect per step."
        )
    if treatment.name in among.names:
        raise SlemError(
            f"Keeping only some values of {treatment.name!r} would tie the instrument to its "
            "hidden causes. Choose the subgroup by variables that come before it."
        )
    return tuple(names)
