"""The study file's format: readable JSON, with a version and without any rows of data."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import networkx as nx

from slem.errors import SlemError
from slem_widgets.saving.values import (
    decode_intervention,
    encode_intervention,
    encode_options,
    is_option,
)
from slem_widgets.state.document import ROLES, Document

FORMAT = "slem-study"
VERSION = 1
MAX_BYTES = 5_000_000
_FLAGS = ("latent", "selected")
_SECTIONS = {
    "variables": dict,
    "arrows": list,
    "types": dict,
    "question": dict,
    "interventions": dict,
    "options": dict,
    "cell": dict,
}


@dataclass(frozen=True, eq=False)
class Study:
    """`cell` records what the notebook cell asked for, to tell when the cell has been edited."""

    document: Document
    options: dict[str, Any] = field(default_factory=dict)
    cell: dict[str, Any] = field(default_factory=dict)

    @property
    def left_out(self) -> list[str]:
        """The parts that are Python objects, which a study file never holds."""
        return encode_options(self.options)[1] + [
            f"the intervention on {name}"
            for name, value in self.document.interventions.items()
            if encode_intervention(value) is None
        ]

    def to_bytes(self) -> bytes:
        document = self.document
        adjusted = None if document.adjusted is None else sorted(document.adjusted)
        held = {name: encode_intervention(value) for name, value in document.interventions.items()}
        sections = {
            "format": FORMAT,
            "version": VERSION,
            "variables": {name: _variable(node) for name, node in document.dag.nodes(data=True)},
            "arrows": sorted(document.dag.edges),
            "types": dict(sorted(document.var_types.items())),
            "question": {**{role: getattr(document, role) for role in ROLES}, "adjusted": adjusted},
            "interventions": {name: entry for name, entry in held.items() if entry is not None},
            "options": encode_options(self.options)[0],
            "cell": self.cell,
        }
        lines = [f"  {_json(name)}: {_entry_per_line(part)}" for name, part in sections.items()]
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode("utf-8", "backslashreplace")


def read_study(path: Path) -> tuple[Study, bytes]:
    """The study and the bytes it was read from. Raises SlemError for a file that is unfit."""
    way_out = "It has been left as it is."
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError("it is far too large")
        saved = json.loads(content)
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        version = saved.get("version")
        if type(version) is not int or version < 1:
            raise ValueError("it has no version number")
        if version <= VERSION:
            return _study(saved), content
    except OSError as error:
        raise SlemError(f"{path} cannot be read: {error.strerror}. {way_out}") from error
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise SlemError(
            f"{path} is damaged, or is not a study file: {str(error).rstrip('.')}. {way_out} "
            "Mend it in a text editor, or give another path."
        ) from error
    raise SlemError(
        f"{path} was saved by a newer slem-widgets (file version {version}; this one reads "
        f"{VERSION}). {way_out} Upgrade slem-widgets, or give another path."
    )


def _study(saved: dict[str, Any]) -> Study:
    _only(saved, {"format", "version", *_SECTIONS})
    for name, kind in _SECTIONS.items():
        if not isinstance(saved.get(name), kind):
            raise ValueError(f'"{name}" is missing or malformed')
    dag = nx.DiGraph()
    for name, entry in saved["variables"].items():
        dag.add_node(name, **_attributes(name, entry))
    for arrow in saved["arrows"]:
        if not (isinstance(arrow, list) and len(arrow) == 2 and all(end in dag for end in arrow)):
            raise ValueError(f"the arrow {str(arrow)[:80]} does not join two of its variables")
        dag.add_edge(*arrow)
    for name, value in saved["options"].items():
        if not is_option(name, value):
            raise ValueError(f"the option {name!r} is unknown or malformed")
    _only(saved["question"], {*ROLES, "adjusted"})
    held = {name: decode_intervention(entry) for name, entry in saved["interventions"].items()}
    document = Document().changed(
        dag=dag, var_types=saved["types"], interventions=held, **saved["question"]
    )
    return Study(document, saved["options"], saved["cell"])


def _only(entries: dict[str, Any], known: set[str]) -> None:
    """Refuse what we do not know, since the next save would drop it."""
    if unknown := sorted(set(entries) - known):
        raise ValueError(f"the entry {unknown[0]!r} is unknown")


def _variable(node: dict[str, Any]) -> dict[str, Any]:
    position = None if node.get("pos") is None else [float(value) for value in node["pos"]]
    return {"position": position, **{flag: True for flag in _FLAGS if node.get(flag)}}


def _attributes(name: str, entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict) or any(
        type(entry.get(flag, False)) is not bool for flag in _FLAGS
    ):
        raise ValueError(f"the variable {name!r} is malformed")
    _only(entry, {"position", *_FLAGS})
    attributes: dict[str, Any] = {flag: True for flag in _FLAGS if entry.get(flag)}
    match entry.get("position"):
        case None:
            return attributes
        case [int() | float() as x, int() | float() as y] if math.isfinite(x + y):
            return {**attributes, "pos": (x, y)}
    raise ValueError(f"the position of {name!r} is not two numbers")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _entry_per_line(part: Any) -> str:
    """One variable or arrow to a line, so that version control shows one edit as one line."""
    if not part or not isinstance(part, dict | list):
        return _json(part)
    if isinstance(part, list):
        entries, brackets = [_json(item) for item in part], "[]"
    else:
        entries, brackets = [f"{_json(key)}: {_json(part[key])}" for key in part], "{}"
    return brackets[0] + "\n    " + ",\n    ".join(entries) + "\n  " + brackets[1]
