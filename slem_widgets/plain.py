"""A document as lists, dicts, text and numbers, and back."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

from slem import Shift, SlemError
from slem_widgets.document import ROLES, Document

_FLAGS = ("latent", "selected")


def to_plain(document: Document, options: Mapping[str, Any]) -> dict[str, Any]:
    """`omitted` names what only Python can hold, such as a function or an estimator."""
    interventions = {name: _written(value) for name, value in document.interventions.items()}
    kept = {name: _simple(value) for name, value in options.items() if _is_simple(value)}
    return {
        "variables": {
            name: {"pos": list(node["pos"]), **{flag: True for flag in _FLAGS if node.get(flag)}}
            for name, node in document.dag.nodes(data=True)
        },
        "edges": [list(edge) for edge in sorted(document.dag.edges)],
        "var_types": dict(document.var_types),
        **{role: getattr(document, role) for role in ROLES},
        "adjusted": None if document.adjusted is None else sorted(document.adjusted),
        "interventions": {name: entry for name, entry in interventions.items() if entry},
        "options": kept,
        "omitted": [
            f"the intervention on {name}" for name in interventions if not interventions[name]
        ]
        + [f"the option {name}" for name in options if name not in kept],
    }


def from_plain(plain: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments of `Document.changed`, and the options."""
    try:
        dag = nx.DiGraph()
        for name, node in plain["variables"].items():
            x, y = node["pos"]
            flags = {flag: True for flag in _FLAGS if node.get(flag)}
            dag.add_node(name, pos=(float(x), float(y)), **flags)
        dag.add_edges_from((cause, effect) for cause, effect in plain["edges"])
        changes = {name: plain[name] for name in (*ROLES, "var_types", "adjusted")}
        interventions = {name: _read(entry) for name, entry in plain["interventions"].items()}
        return {**changes, "dag": dag, "interventions": interventions}, dict(plain["options"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SlemError(
            f"This is not a whole explorer document ({type(error).__name__}: {error}). "
            "Use one made by to_dict()."
        ) from error


def _written(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Shift):
        return {"shift": float(value.amount)}
    if isinstance(value, Mapping):
        pairs = list(value.items())  # JSON's keys are text, and a level need not be
        return {"shares": _simple(pairs)} if _is_simple(pairs) else None
    return {"set": _simple(value)} if _is_simple(value) else None


def _read(entry: Mapping[str, Any]) -> Any:
    if "shift" in entry:
        return Shift(entry["shift"])
    return dict(entry["shares"]) if "shares" in entry else entry["set"]


def _is_simple(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_simple, value))
    return isinstance(value, str | int | float | np.number | np.bool_ | None)


def _simple(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_simple(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
