"""A script that reproduces the explorer's numbers with slem alone.

The template writes every value as a Python literal, so no name or level can become code.
"""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython
from jinja2 import Environment, StrictUndefined

from slem.dag_learner import DAGLearner
from slem.data.frames import as_frame
from slem.datasets import Dataset
from slem.errors import SlemError
from slem_widgets.present.charts.moderation import KINDS
from slem_widgets.present.mediation import has_mediator
from slem_widgets.saving.values import OPTION_TYPES, encode_intervention, is_scalar, plain
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.fitter import is_frame

_LINE = 96


class _Code(str):
    """Text that is already Python."""


def script(analysis: Analysis) -> str:
    literals, frame = _Literals(), frame_name(analysis.learner.data_)
    defaults = inspect.signature(DAGLearner).parameters
    options = {
        name: value
        for name, value in analysis.options.items()
        if name in OPTION_TYPES.keys() & defaults
        and (name == "seed" or plain(value) != defaults[name].default)
    }
    templates = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=literals.write
    )
    templates.filters["keywords"] = literals.keywords
    text = Path(__file__).with_name("script.py.jinja").read_text("utf-8")
    body = templates.from_string(text).render(
        analysis=analysis,
        data=_Code(frame or "data"),
        options={"var_types": analysis.document.types_in_use or None, **options},
        tables=_tables(analysis),
        kept=_kept_codes(analysis.learner.data_),
    )
    rows, columns = analysis.learner.data_.shape
    uses = f"Uses `{frame}`" if frame else "First load `data`"
    heading = [f"# {uses}, the explorer's frame ({rows:,} rows, {columns} columns)."]
    if names := ", ".join(literals.to_supply.values()):
        heading.append(f"# Also define {names}: Python objects cannot be written out.")
    return "\n".join([*heading, *sorted(literals.imports, reverse=True), "", body])


def frame_name(data: pd.DataFrame) -> str | None:
    """What the notebook calls this frame, if it has a name for it."""
    names = {
        name: value
        for name, value in dict(getattr(get_ipython(), "user_ns", {})).items()
        if name.isidentifier() and not name.startswith("_")
    }
    names |= {f"{name}.data": it.data for name, it in names.items() if isinstance(it, Dataset)}
    # Only a pandas frame has the `attrs` that the script would put kept codes in.
    usable = (lambda it: isinstance(it, pd.DataFrame)) if _kept_codes(data) else is_frame
    equal = [
        name
        for name, it in names.items()
        if usable(it) and it.shape == data.shape and as_frame(it).equals(data)
    ]
    return "data" if "data" in equal else next(iter(equal), None)


def _kept_codes(data: pd.DataFrame) -> dict[str, list[Any]]:
    """Values that look like codes for "missing" but are real. No file of data records this."""
    return {name: list(codes) for name, codes in data.attrs.get("keep", {}).items()}


def _tables(analysis: Analysis) -> list[tuple[_Code, list[str], dict[str, Any]]]:
    """The calls behind the plots and tabs, but for those that the explorer is refused too."""
    try:
        question, by = analysis.question, analysis.document.moderator
    except SlemError:
        return []
    level = {"level": question.keywords.get("level")}
    calls: list[tuple[str, list[str], dict[str, Any]]] = [("response_curve", [], level)]
    if by:
        asked = {**question.keywords, "given": analysis.given(but=by) or None}
        calls += [("moderation", [by], {"kind": kind, **asked}) for kind in KINDS]
    if has_mediator(analysis.document):
        calls.append(("mediation", [], question.keywords))
    possible = []
    for method, more, keywords in calls:
        with suppress(SlemError):
            analysis.table(method, *more, **keywords)
            possible.append((_Code(method), more, keywords))
    return possible


class _Literals:
    """Writes values, and notes the imports that they need and the objects that have no literal."""

    def __init__(self) -> None:
        self.imports = {"import slem"}
        self.to_supply: dict[int, str] = {}

    def keywords(self, arguments: Mapping[str, Any]) -> _Code:
        given = (name for name in arguments if arguments[name] is not None)
        return _Code("".join(f", {name}={self.write(arguments[name])}" for name in given))

    def write(self, value: Any) -> str:
        if isinstance(value, _Code):
            return value
        if is_scalar(value):
            return repr(plain(value))
        if isinstance(value, Mapping):
            return _wrapped("{}", [f"{self.write(key)}: {self.write(value[key])}" for key in value])
        if isinstance(value, tuple):
            return f"({', '.join(map(self.write, value))})"
        if isinstance(value, list):
            if all(is_scalar(item) or isinstance(item, tuple) for item in value):
                return _wrapped("[]", [self.write(item) for item in value])
            return self._supply(value, "learners")
        match encode_intervention(value):
            case {"shift": amount}:
                return f"slem.Shift({amount!r})"
            case {"distribution": family, "args": args, "keywords": keywords}:
                self.imports.add("from scipy import stats")
                written = [*map(repr, args), *(f"{k}={v!r}" for k, v in keywords.items())]
                return f"stats.{family}({', '.join(written)})"
        return self._supply(value, "function" if callable(value) else "value")

    def _supply(self, value: Any, kind: str) -> str:
        return self.to_supply.setdefault(id(value), f"my_{kind}_{len(self.to_supply) + 1}")


def _wrapped(brackets: str, items: list[str]) -> str:
    if len(flat := ", ".join(items)) <= _LINE - 30:
        return brackets[0] + flat + brackets[1]
    lines = [f"    {items[0]},"]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 2 > _LINE:
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([brackets[0], *lines, brackets[1]])
