"""Dataclasses to and from JSON values, checked against their annotations."""

import math
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from slem_widgets.saving.study import Study, study_from_json
from slem_widgets.saving.values import plain
from slem_widgets.state.document import Document

_annotations = cache(get_type_hints)


def encoded(value: Any) -> Any:
    if isinstance(value, Document):
        return Study(value).to_json()
    if is_dataclass(value):
        return {part.name: encoded(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, dict):
        return {name: encoded(part) for name, part in value.items()}
    if isinstance(value, tuple):
        return [encoded(part) for part in value]
    return value.isoformat() if isinstance(value, datetime) else plain(value)


def decoded(kind: Any, saved: Any, name: str) -> Any:
    """`saved` as a `kind`. Raises what `study_from_json` does, naming the entry at fault."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is UnionType:  # always `X | None`
        return None if saved is None else decoded(inner[0], saved, name)
    if kind is Document:
        _require_places(saved)
        return study_from_json(saved).document
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(saved, dict):
        return kind(**_parts(_annotations(kind), saved))
    if origin is dict and isinstance(saved, dict):
        return {key: decoded(inner[1], part, name) for key, part in saved.items()}
    if origin is tuple and isinstance(saved, list):
        return tuple(decoded(inner[0], part, name) for part in saved)
    if kind is datetime and isinstance(saved, str) and datetime.fromisoformat(saved).tzinfo:
        return datetime.fromisoformat(saved)
    if kind is float and type(saved) in (int, float) and math.isfinite(saved):
        return saved
    if kind in (str, int, bool) and type(saved) is kind:
        return saved
    raise ValueError(f'"{name}" is malformed')


def _require_places(drawing: Any) -> None:
    """Every drawing is saved as laid out. To lay out a file full of them would take minutes."""
    match drawing:
        case {"variables": dict(variables)}:
            entries = [entry for entry in variables.values() if isinstance(entry, dict)]
            places = {tuple(entry.get("position") or ()) for entry in entries} - {()}
            if len(places) < len(entries):
                raise ValueError("a variable has no place of its own")
    match drawing:
        case {"pins": dict(pins)}:
            for pin in pins.values():
                _require_places(pin)


def _parts(kinds: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
    for name in sorted(kinds.keys() ^ saved.keys()):
        raise ValueError(f"the entry {name[:80]!r} is {'missing' if name in kinds else 'unknown'}")
    return {name: decoded(kind, saved[name], name) for name, kind in kinds.items()}
