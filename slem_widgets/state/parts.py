"""What is assigned to each part of a document, checked and put in the one form that is kept."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import networkx as nx

from slem.data.design import Design
from slem.data.preparation import checked_units
from slem.drawing.layout import drawn_positions
from slem.errors import SlemError
from slem.formats.reading import as_dag
from slem_widgets.state.errors import require

DESIGN = ("groups", "weights", "strata", "events")  # the keywords of `DAGLearner.fit`
QUESTION_MARKS = ("exposure", "outcome", "adjusted")


def read_parts(given: Mapping[str, Any]) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], Any]] = {
        "dag": _drawable,
        "pins": _pins,
        "var_types": partial(_by_variable, "var_types"),
        "interventions": partial(_by_variable, "interventions"),
        "units": checked_units,
        "design": _design,
        "among": _among,
        "adjusted": partial(_names, "adjusted"),
        "instrument": _instrument,
        "waves": _waves,
    }
    return {name: readers[name](v) if name in readers else v for name, v in given.items()}


def _drawable(given: Any) -> nx.DiGraph:
    """Freeze a checked copy, with a position for every node and the question's marks removed."""
    dag = as_dag(given)
    placed = drawn_positions(dag)
    for name, attributes in dag.nodes(data=True):
        attributes["pos"] = (float(placed[name][0]), float(placed[name][1]))
        for mark in QUESTION_MARKS:
            attributes.pop(mark, None)
    return nx.freeze(dag)


def _pins(pins: Any) -> dict[str, nx.DiGraph]:
    if not isinstance(pins, Mapping) or not all(isinstance(name, str) and name for name in pins):
        raise SlemError("pins must be a dict of names and DAGs, such as {'Theirs': 'X -> Y'}.")
    return {name: _drawable(dag) for name, dag in pins.items()}


def _by_variable(trait: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise SlemError(f"{trait} must be a dict keyed by variable, not {type(value).__name__}.")
    return dict(value)


def _design(keywords: Any) -> dict[str, Any]:
    if not isinstance(keywords, Mapping):
        raise SlemError(f"design must be a dict such as {{'weights': 'w'}}, not {keywords!r}.")
    for name in keywords:
        require(DESIGN, name, "a part of the design")
    return Design(**keywords).keywords


def _among(among: Any) -> Any:
    if not isinstance(among, Mapping):
        return among
    return {name: tuple(v) if type(v) is list else v for name, v in among.items()} or None


def _instrument(given: Any) -> str | tuple[str, ...] | None:
    names = tuple(sorted(_names("instrument", given) or ()))
    return names[0] if len(names) == 1 else names or None


def _waves(given: Any) -> tuple[str, ...] | None:
    return tuple(given) if len(_names("waves", given) or ()) > 1 else None


def _names(trait: str, value: Any) -> frozenset[str] | None:
    if value is None:
        return None
    names = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if not all(isinstance(name, str) for name in names):
        raise SlemError(f"{trait} must be names of variables, or None, not {value!r}.")
    return frozenset(names)
