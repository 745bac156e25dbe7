"""The frame behind an analysis, as a script has to name it, check it and read it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from IPython import get_ipython

from slem.data.fingerprint import fingerprints, same_data
from slem.datasets import Dataset
from slem.errors import SlemError
from slem.graph.dag import latents
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.fitter import is_frame


@dataclass(frozen=True)
class Source:
    """`orders` and `kept` bear on how the values are read, and no CSV file records them."""

    rows: int
    columns: dict[str, str]
    orders: dict[str, pd.CategoricalDtype]
    kept: dict[str, list[Any]]

    @classmethod
    def of(cls, analysis: Analysis) -> "Source":
        data, variables, document = analysis.learner.data_, analysis.variables, analysis.document
        design = [name for part, name in document.design.items() if part != "events"]
        followed = [name for pair in document.events.items() for name in pair]
        pinned = {name for dag in document.pins.values() for name in set(dag) - latents(dag)}
        used = [*sorted(variables), *design, *followed, *sorted(pinned & set(data.columns))]
        orders = {
            name: dtype
            for name in used
            if isinstance(dtype := data[name].dtype, pd.CategoricalDtype)
            and (name not in variables or variables[name].discrete or variables[name].scores)
            and all(isinstance(category, str) for category in dtype.categories)
            and name not in set(design) - variables.keys()
        }
        kept = {name: list(codes) for name, codes in data.attrs.get("keep", {}).items()}
        return cls(len(data), dict(fingerprints(data, dict.fromkeys(used))), orders, kept)

    def name_in_notebook(self) -> str | None:
        """What the notebook calls a frame that would pass the script's check, if it has one."""
        names = {
            name: value
            for name, value in dict(getattr(get_ipython(), "user_ns", {})).items()
            if name.isidentifier() and not name.startswith("_")
        }
        names |= {f"{name}.data": it.data for name, it in names.items() if isinstance(it, Dataset)}
        likeliest_first = sorted(names, key=lambda name: name != "data")
        return next((name for name in likeliest_first if self._is(names[name])), None)

    def _is(self, value: Any) -> bool:
        if not is_frame(value) or len(value) != self.rows:
            return False
        try:
            same_data(value, self.rows, self.columns)
        except SlemError:
            return False
        return True
