"""Values as Python source, so that no name or level can become code."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from slem_widgets.saving.values import encode_intervention, is_scalar, plain

_LINE = 96


class Code(str):
    """Text that is already Python."""


class Literals:
    """Writes values, and notes the imports that they need and the objects that have no literal."""

    def __init__(self) -> None:
        self.imports = {"import slem"}
        self.to_supply: dict[int, str] = {}

    def keywords(self, arguments: Mapping[str, Any]) -> Code:
        given = (name for name in arguments if arguments[name] is not None)
        return Code("".join(f", {name}={self.write(arguments[name])}" for name in given))

    def write(self, value: Any) -> str:
        if isinstance(value, Code):
            return value
        if value is None:
            return "None"
        if is_scalar(value):
            return repr(plain(value))
        if isinstance(value, Mapping):
            return _wrapped("{}", [f"{self.write(key)}: {self.write(value[key])}" for key in value])
        if isinstance(value, frozenset):
            return self.write(sorted(value))
        if isinstance(value, tuple):
            return f"({', '.join(map(self.write, value))}{',' * (len(value) == 1)})"
        if isinstance(value, list):
            if all(is_scalar(item) or isinstance(item, tuple) for item in value):
                return _wrapped("[]", [self.write(item) for item in value])
            return self._supply(value, "learners")
        if isinstance(value, pd.CategoricalDtype):
            self.imports.add("import pandas as pd")
            return f"pd.CategoricalDtype({list(value.categories)!r}, ordered={value.ordered})"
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
