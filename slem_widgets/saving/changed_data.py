"""Fitting saved work to data that have changed since: renamed columns, other types and levels."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import networkx as nx
import pandas as pd

from slem.data.typing_rules import describe
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.questions.interventions import read_setting
from slem_widgets.saving.study import Study
from slem_widgets.state.document import DETAILS, ROLES, Document, require

Matches = Mapping[str, str | None]  # each saved name's column, or None to make it unmeasured
_DETAILS_BY_WORDS = {
    "The values compared": ("control", "treated"),
    "The outcome's level": ("level",),
    "The subgroup": ("among",),
    "The scale": ("scale",),
}


@dataclass(frozen=True)
class Columns:
    """The data of today. Without any, only their names are known."""

    names: list[str]
    data: pd.DataFrame | None
    types: dict[str, str]  # those that the cell gives

    def lacking(self, document: Document) -> list[str]:
        """The drawing's measured variables for which there is no usable column."""
        return [
            name
            for name in document.measured
            if name not in self.names or (self.data is not None and not self._read(name, document))
        ]

    def resemble(self, document: Document) -> bool:
        """Whether the drawing can be about these data, give or take some renamed columns."""
        return 2 * len(set(document.measured) & set(self.names)) >= len(document.measured)

    def unused(self, document: Document) -> list[str]:
        return [name for name in self.names if name not in document.dag]

    def guesses(self, document: Document) -> dict[str, str | None]:
        """For each variable that is lacking, the column that it most likely is now."""
        free = {name.casefold(): name for name in self.unused(document)}
        guessed = {}
        for name in self.lacking(document):
            near = get_close_matches(name.casefold(), free, n=1, cutoff=0.5 if len(free) > 1 else 0)
            guessed[name] = free.pop(near[0]) if near else None
        return guessed

    def matched(self, study: Study, matches: Matches) -> Study:
        """Matches for variables that are not lacking are passed over, so a cell can keep them."""
        wanted = {old: matches[old] for old in self.lacking(study.document) if old in matches}
        names = {old: new for old, new in wanted.items() if new is not None}
        for old, new in names.items():
            require(self.names, new, "a column of the data")
            if new in study.document.dag or list(names.values()).count(new) > 1:
                raise SlemError(
                    f"{new!r} cannot be {old!r} and another variable too. Choose again."
                )
        cell = study.cell | {
            r: new for r in ROLES for old, new in names.items() if study.cell.get(r) == old
        }
        document = _renamed(_unmeasured(study.document, wanted.keys() - names.keys()), names)
        return replace(study, document=document, cell=cell)

    def suited(self, document: Document) -> tuple[Document, tuple[str, ...]]:
        """The document without what the data no longer allow, and a sentence on each loss."""
        document = _unmeasured(document, set(self.lacking(document)))
        if self.data is None:
            return document, ()
        variables = {
            name: found for name in document.measured if (found := self._read(name, document))
        }
        types = {name: kind for name, kind in document.var_types.items() if name in self.names}
        losses = []
        for name, variable in variables.items():
            if types.get(name, variable.kind) != variable.kind:
                losses.append(f"The saved type of {name} no longer suits it, so it is read anew.")
                types[name] = variable.kind
        types = self.types | types
        units = {name: unit for name, unit in document.units.items() if name in self.names}
        held = dict(document.interventions)
        for name, value in document.interventions.items():
            try:
                read_setting(variables[name], value)
            except SlemError:
                losses.append(
                    f"{name} can no longer be set to {held.pop(name)}, so it is left off."
                )
        parts: dict[str, Any] = {"var_types": types, "units": units, "interventions": held}
        suited = replace(document, **dict(parts, **DETAILS))
        for words, details in _DETAILS_BY_WORDS.items():
            fuller = replace(suited, **{name: getattr(document, name) for name in details})
            try:
                fuller.check_details(suited, variables)
                suited = fuller
            except SlemError as error:
                losses.append(f"{words} could not be restored. {error}")
        return suited, tuple(losses)

    def _read(self, name: str, document: Document) -> Variable | None:
        for kind in (document.var_types.get(name), self.types.get(name), None):
            with suppress(SlemError):
                return describe(self.data, name, kind)
        return None


def checked_matches(renamed: Any) -> Matches:
    matches = {} if renamed is None else renamed
    if not isinstance(matches, Mapping) or not all(
        isinstance(name, str | None) for name in matches.values()
    ):
        raise SlemError('renamed must be a dict such as {"name in the study": "column"}.')
    return matches


def _unmeasured(document: Document, names: set[str]) -> Document:
    """Keeping their arrows, so that no effect is estimated as if they did not exist."""
    if not names:
        return document
    dag = nx.DiGraph(document.dag)
    nx.set_node_attributes(dag, dict.fromkeys(names, True), "latent")
    # A choice of adjustment that lacks one of its variables is no longer the user's choice.
    return document.changed(
        dag=dag, **({"adjusted": None} if names & (document.adjusted or set()) else {})
    )


def _renamed(document: Document, names: Mapping[str, str]) -> Document:
    def new(name: Any) -> Any:
        return names.get(name, name)

    def rekeyed(entries: dict[str, Any]) -> dict[str, Any]:
        return {new(name): value for name, value in entries.items()}

    parts = document.values()
    parts |= {name: rekeyed(part) for name, part in parts.items() if isinstance(part, dict)}
    parts |= {role: new(parts[role]) for role in ROLES}
    parts["adjusted"] = document.adjusted and set(map(new, document.adjusted))
    parts["dag"] = nx.relabel_nodes(document.dag, names)
    return Document().changed(**parts)
