"""The study file's format: readable JSON, with a version and without any rows of data."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import networkx as nx

from slem.errors import SlemError
from slem.graph.stated_moderators import Moderated, moderators_by_arrow, set_moderators
from slem_widgets.saving.values import (
    decode_intervention,
    encode_detail,
    encode_intervention,
    encode_options,
    is_option,
    is_scalar,
)
from slem_widgets.state.document import DETAILS, ROLES, Document
from slem_widgets.state.parts import DESIGN

FORMAT = "slem-study"
VERSION = 2
MAX_BYTES = 5_000_000
DAMAGE = (ValueError, TypeError, OverflowError, RecursionError)
_MARKS = {"latent": bool, "selected": bool, "label": str}
_SECTIONS = {
    "variables": dict,
    "arrows": list,
    "pins": dict,
    "types": dict,
    "units": dict,
    "question": dict,
    "interventions": dict,
    "scenario": dict,
    "options": dict,
    "cell": dict,
}
_RARE = ("instrument", "horizon", "waves")  # written only when they are given
_SAMPLE = {"title": str, "rows": int, "seed": int | None, "parameters": dict}


@dataclass(frozen=True, eq=False)
class Study:
    """`cell` records what the notebook cell asked for, to tell when the cell has been edited.

    `sample` says how a scenario's rows were drawn.
    """

    document: Document
    options: dict[str, Any] = field(default_factory=dict)
    cell: dict[str, Any] = field(default_factory=dict)
    sample: dict[str, Any] = field(default_factory=dict)

    @property
    def left_out(self) -> list[str]:
        """The parts that are Python objects, which a study file never holds."""
        return encode_options(self.options)[1] + [
            f"the intervention on {name}"
            for name, value in self.document.interventions.items()
            if encode_intervention(value) is None
        ]

    @property
    def work(self) -> dict[str, Any]:
        """The sections that can be edited on screen."""
        document = self.document
        pins = {name: _drawing(dag) for name, dag in document.pins.items()}
        held = {name: encode_intervention(value) for name, value in document.interventions.items()}
        question = {part: encode_detail(getattr(document, part)) for part in (*ROLES, *DETAILS)}
        return {
            **_drawing(document.dag),
            **({"pins": pins} if pins else {}),
            "types": dict(sorted(document.var_types.items())),
            "units": dict(sorted(document.units.items())),
            "question": {
                **{part: v for part, v in question.items() if v is not None or part not in _RARE},
                "adjusted": None if document.adjusted is None else sorted(document.adjusted),
            },
            "interventions": {name: entry for name, entry in held.items() if entry is not None},
            "scenario": self.sample,
            "options": {"groups": None} | document.design,
        }

    def to_json(self) -> dict[str, Any]:
        sections = self.work
        sections["options"] = encode_options(self.options)[0] | sections["options"]
        return dict(format=FORMAT, version=VERSION, **sections, cell=self.cell)

    def to_bytes(self) -> bytes:
        sections = self.to_json().items()
        lines = [f"  {_json(name)}: {_entry_per_line(part)}" for name, part in sections]
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode("utf-8", "backslashreplace")


class NewerVersionError(Exception):
    """Holds the file's version."""


def read_study(path: Path) -> tuple[Study, bytes]:
    """The study and the bytes it was read from. Raises SlemError for a file that is unfit."""
    way_out = "It has been left as it is."
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError("it is far too large")
        return study_from_json(json.loads(content)), content
    except OSError as error:
        raise SlemError(
            f"{path} cannot be read: {error.strerror}. {way_out} Check who may read it, or give "
            "another path."
        ) from error
    except NewerVersionError as version:
        raise SlemError(
            f"{path} was saved by a newer slem-widgets (file version {version}; this one reads "
            f"{VERSION}). {way_out} Upgrade slem-widgets, or give another path."
        ) from None
    except DAMAGE as error:
        raise SlemError(
            f"{path} is damaged, or is not a study file: {str(error).rstrip('.')}. {way_out} "
            "Mend it in a text editor, or give another path."
        ) from error


def study_from_json(saved: Any) -> Study:
    """Raises NewerVersionError, or one of `DAMAGE`."""
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')
    version = saved.get("version")
    if type(version) is not int or version < 1:
        raise ValueError('its "version" is not a whole number, such as 2')
    if version > VERSION:
        raise NewerVersionError(version)
    if version == 1:
        saved = _from_version_1(saved)
    saved = {"pins": {}, **saved}
    _only(saved, {"format", "version", *_SECTIONS})
    _require_kinds(saved, _SECTIONS)
    options = {name: value for name, value in saved["options"].items() if name not in DESIGN}
    for name, value in options.items():
        if not is_option(name, value):
            raise ValueError(f"the option {name!r} is unknown or malformed")
    if sample := saved["scenario"]:
        _only(sample, set(_SAMPLE))
        _require_kinds(sample, _SAMPLE)
    return Study(_document(saved), options, saved["cell"], sample)


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """It had no units, scenario, labels or levels, and did not note its cell's adjustment."""
    cell = saved.get("cell")
    if isinstance(cell, dict) and "dag" in cell:
        cell = {**cell, "adjusted": None}
    return {"units": {}, "scenario": {}, **saved, "cell": cell}


def _drawing(dag: nx.DiGraph) -> dict[str, Any]:
    variables = {name: _variable(node) for name, node in dag.nodes(data=True)}
    return {
        "variables": variables,
        "arrows": sorted([*arrow, *by] for arrow, by in moderators_by_arrow(dag).items()),
    }


def _dag(saved: dict[str, Any]) -> nx.DiGraph:
    dag = nx.DiGraph()
    for name, entry in saved["variables"].items():
        dag.add_node(name, **_attributes(name, entry))
    for arrow in saved["arrows"]:  # its two ends, and then its moderators
        if not (isinstance(arrow, list) and len(arrow) >= 2 and all(end in dag for end in arrow)):
            raise ValueError(f"the arrow {str(arrow)[:80]} does not join two of its variables")
        dag.add_edge(*arrow[:2])
    set_moderators(dag, (Moderated(a, b, by) for a, b, *rest in saved["arrows"] for by in rest))
    return dag


def _pin(name: str, saved: Any) -> nx.DiGraph:
    if not isinstance(saved, dict):
        raise ValueError(f"the pin {name!r} is malformed")
    _only(saved, {"variables", "arrows"})
    _require_kinds(saved, {"variables": dict, "arrows": list})
    return _dag(saved)


def _document(saved: dict[str, Any]) -> Document:
    dag, pins = _dag(saved), {name: _pin(name, pin) for name, pin in saved["pins"].items()}
    question = saved["question"]
    _only(question, {*ROLES, *DETAILS, "adjusted"})
    for name in ("control", "treated", "level", "horizon"):
        if not (question.get(name) is None or is_scalar(question[name])):
            raise ValueError(f'"{name}" is malformed')
    held = {name: decode_intervention(entry) for name, entry in saved["interventions"].items()}
    design = {name: saved["options"].get(name) for name in DESIGN}
    parts = {"var_types": saved["types"], "units": saved["units"], "design": design}
    return Document().changed(dag=dag, pins=pins, interventions=held, **parts, **question)


def _require_kinds(entries: dict[str, Any], kinds: dict[str, Any]) -> None:
    for name, kind in kinds.items():
        if not isinstance(entries.get(name), kind):
            raise ValueError(f'"{name}" is missing or malformed')


def _only(entries: dict[str, Any], known: set[str]) -> None:
    """Refuse what we do not know, since the next save would drop it."""
    if unknown := sorted(set(entries) - known):
        raise ValueError(f"the entry {unknown[0]!r} is unknown")


def _variable(node: dict[str, Any]) -> dict[str, Any]:
    position = None if node.get("pos") is None else [float(value) for value in node["pos"]]
    marks = {mark: kind(node[mark]) for mark, kind in _MARKS.items() if node.get(mark)}
    return {"position": position, **marks}


def _attributes(name: str, entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict) or any(
        type(entry.get(mark, kind())) is not kind for mark, kind in _MARKS.items()
    ):
        raise ValueError(f"the variable {name!r} is malformed")
    _only(entry, {"position", *_MARKS})
    attributes: dict[str, Any] = {mark: entry[mark] for mark in _MARKS if entry.get(mark)}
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
