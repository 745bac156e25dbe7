"""Fitting saved work to data that have changed since: renamed columns, other types and levels."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import networkx as nx
import pandas as pd

from slem.data.design import Design
from slem.data.preparation import read_variable
from slem.data.variables import Variable
from slem.errors import SlemError
from slem.questions.interventions import read_setting
from slem_widgets.saving.study import Study
from slem_widgets.state.document import DETAILS, ROLES, Document
from slem_widgets.state.errors import require
from slem_widgets.state.parts import read_parts
from slem_widgets.state.revision import check_details
from slem_widgets.state.sampling import MANY_ROWS, draw_sample

Matches = Mapping[str, str | None]  # each saved name's column, or None to make it unmeasured
_DETAILS_BY_WORDS = {
    "The horizon": ("horizon",),
    "The values compared": ("control", "treated"),
    "The outcome's level": ("level",),
    "The subgroup": ("among",),
    "The scale": ("scale",),
    "The instrument": ("instrument",),
    "The later treatments": ("waves",),
}


class Columns:
    """The data of today, and the types that the cell gives. Without data, only names are known."""

    def __init__(self, names: list[str], data: pd.DataFrame | None, types: dict[str, str]) -> None:
        self.names, self.data, self.types = names, data, types
        self._described: dict[tuple[str, str | None, str | None], Variable | str] = {}

    def lacking(self, document: Document) -> list[str]:
        """The drawing's measured variables for which there is no usable column."""
        if self._sample and not self._sample.lacking(document):
            return []
        read = self._read(document)
        unusable = {name for name, found in read.items() if isinstance(found, str)}
        return [name for name in document.measured if name not in self.names or name in unusable]

    def obstacles(self, document: Document) -> list[str]:
        """Why a column of the right name cannot be used."""
        read = self._read(document).values()
        return [found for found in read if isinstance(found, str)]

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
        asked = {role: str(study.cell.get(role)) for role in (*ROLES, "instrument")}
        cell = study.cell | {role: names[old] for role, old in asked.items() if old in names}
        document = _renamed(_unmeasured(study.document, wanted.keys() - names.keys()), names)
        design = self._matched_design(study.document, matches)
        return replace(study, document=replace(document, design=design), cell=cell)

    def suited(self, document: Document) -> tuple[Document, tuple[str, ...]]:
        """The document without what the data no longer allow, and a sentence on each loss."""
        if self._sample and not self._sample.lacking(document):
            suited, lost = self._sample.suited(document)
            if not lost:
                return suited, ()
        document = _unmeasured(document, set(self.lacking(document)))
        if self.data is None:
            return document, ()
        variables = {n: v for n, v in self._read(document).items() if isinstance(v, Variable)}
        types = {name: kind for name, kind in document.var_types.items() if name in self.names}
        losses = []
        for name, variable in variables.items():
            if types.get(name, variable.kind) != variable.kind and not variable.event:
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
        parts |= read_parts({"design": document.design | {"events": self._usable_events(document)}})
        suited = replace(document, **dict(parts, **DETAILS))
        for words, details in _DETAILS_BY_WORDS.items():
            fuller = replace(suited, **{name: getattr(document, name) for name in details})
            try:
                check_details(fuller, suited, variables)
                suited = fuller
            except SlemError as error:
                losses.append(f"{words} could not be restored. {error}")
        return suited, tuple(losses)

    def let_go(self) -> None:
        self.data = self._sample = None

    @cached_property
    def _sample(self) -> "Columns | None":
        """Work that suits a sample of a large table opens at once. Only all the rows drop any."""
        if self.data is None or len(self.data) <= MANY_ROWS:
            return None
        return Columns(self.names, draw_sample(self.data, Design()).rows, self.types)

    def _matched_design(self, document: Document, matches: Matches) -> dict[str, Any]:
        """Without its design a study would give other numbers, so a lacking column is refused."""
        if self.data is None:
            return document.design

        def today(name: str, keyword: str) -> str | None:
            if name not in self.names and name in matches:
                return matches[name]
            # A censored time that is drawn waits to be matched, as any other variable does.
            if name in self.names or (keyword == "events" and name in document.measured):
                return name
            raise SlemError(
                f"The study was saved with {keyword}={document.design[keyword]!r}, and the data "
                f"lack {name!r}. Name today's column with {keyword}=, or pass {keyword}=None."
            )

        design: dict[str, Any] = {
            part: today(name, part) for part, name in document.design.items() if part != "events"
        }
        pairs = ([today(name, "events") for name in pair] for pair in document.events.items())
        design["events"] = {time: event for time, event in pairs if time and event}
        return {part: value for part, value in design.items() if value}

    def _usable_events(self, document: Document) -> dict[str, str]:
        return dict(pair for pair in document.events.items() if set(pair) <= set(self.names))

    def _read(self, document: Document) -> dict[str, Variable | str]:
        """Each variable that has a column, or why that column is none."""
        present = [] if self.data is None else [n for n in document.measured if n in self.names]
        design = Design(events=self._usable_events(document))
        keys = {n: (n, document.var_types.get(n), document.follow_up_of(n)) for n in present}
        for key in set(keys.values()) - self._described.keys():
            self._described[key] = self._describe(*key[:2], design)
        return {name: self._described[key] for name, key in keys.items()}

    def _describe(self, name: str, saved_kind: str | None, design: Design) -> Variable | str:
        for kind in (saved_kind, self.types.get(name), None):
            try:
                return read_variable(self.data, name, kind, design)
            except SlemError as error:
                refusal = str(error)
        return refusal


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
    if names & (document.adjusted or set()):  # what is left of it was never the user's choice
        document = document.changed(adjusted=None)
    return document.changed(dag=dag)


def _renamed(document: Document, names: Mapping[str, str]) -> Document:
    def new(name: Any) -> Any:
        return names.get(name, name)

    def rekeyed(entries: dict[str, Any]) -> dict[str, Any]:
        return {new(name): value for name, value in entries.items()}

    parts = document.values()
    parts |= {name: rekeyed(part) for name, part in parts.items() if isinstance(part, dict)}
    parts |= {role: new(parts[role]) for role in ROLES}
    parts["instrument"] = [*map(new, document.instruments)]
    parts["waves"] = [*map(new, document.waves or ())]
    parts["design"] = {}  # its columns need not be variables, and are matched apart
    parts["adjusted"] = document.adjusted and set(map(new, document.adjusted))
    parts["dag"] = nx.relabel_nodes(document.dag, names)
    # A pin that has both names keeps them, or two of its variables would become one.
    parts["pins"] = {
        name: nx.relabel_nodes(dag, {old: to for old, to in names.items() if to not in dag})
        for name, dag in document.pins.items()
    }
    return Document().changed(**parts)
