"""The Paths and Models tabs."""

from collections.abc import Iterable, Sequence
from typing import Any

import ipywidgets as widgets
import pandas as pd

from slem.wording import format_number
from slem_widgets.panels.help import term
from slem_widgets.style import SERIES, escape
from slem_widgets.view import View
from slem_widgets.worker import Priority

_KINDS = {"cont": "continuous", "bin": "binary", "cat": "categorical"}
_LEARNERS = {
    "LR": "linear",
    "Elastic": "elastic net",
    "BR": "Bayesian ridge",
    "poly": "polynomial",
    "MLP": "neural network",
    "SV": "support vectors",
    "AB": "AdaBoost",
    "RF": "random forest",
    "GB": "gradient boosting",
}


class _TablePanel(View):
    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.table = widgets.HTML().add_class("slem-scroll")
        self.show(self.table)
        self.watch("snapshot stale", self._update)

    def _update(self) -> None:
        if self.state.stale:
            self.table.add_class("slem-stale")
            return
        if self.state.edges:
            self._fill(self.state.snapshot)
        else:
            self.table.value = "<p class='slem-note'>Draw an arrow, and it will appear here.</p>"
        self.table.remove_class("slem-stale")

    def _fill(self, snapshot: Any) -> None:
        raise NotImplementedError


class PathsPanel(_TablePanel):
    """Each arrow's direct effect. The intervals fill in afterwards."""

    def _fill(self, snapshot: Any) -> None:
        self._write(snapshot.path_effects)
        self.compute("intervals", snapshot.learner.path_effects, self._write, Priority.BAND)

    def _write(self, effects: pd.DataFrame) -> None:
        head = ["Arrow", term("contrast", "Contrast"), term("direct effect", "Direct effect")]
        head += [term("interval", "95% interval"), term("standardised", "Standardised")]
        rows, state = [], self.state
        arrows = effects.to_dict("records")
        arrows.sort(
            key=lambda row: (row["target"] != state.outcome, row["source"] != state.treatment)
        )
        for row in arrows:
            note = row["note"] if isinstance(row["note"], str) else ""
            contrast = escape(row["contrast"])
            if note:
                contrast += f"<div class='slem-note slem-small'>{escape(note)}</div>"
            if pd.isna(row["estimate"]):
                numbers = [term("not identified") if "not identified" in note else "–", "", ""]
            else:
                numbers = [_number(row["estimate"]), _interval(row), _number(row["standardised"])]
            rows.append([escape(f"{row['source']} → {row['target']}"), contrast, *numbers])
        self.table.value = _table("slem-paths", head, rows)


class ModelsPanel(_TablePanel):
    """Each variable's type, rows, cross-validated fit and blend of learners."""

    def _fill(self, snapshot: Any) -> None:
        learner = snapshot.learner
        summary, weights = learner.model_summary(), learner.learner_weights()
        head = ["Variable", "Type", "Rows used", term("cross-validated", "Cross-validated fit")]
        head.append(term("weights", "Learners and weights"))
        rows = []
        for name, model in summary.iterrows():
            used = f"{model['rows_used']:,}"
            if model["rows_dropped"]:
                used += f" <span class='slem-note'>({model['rows_dropped']:,} incomplete)</span>"
            score = f"{term(model['metric'])} {_number(model['score'])}"
            blend = _blend(weights[weights["variable"] == name])
            rows.append([escape(name), _KINDS[model["type"]], used, score, blend])
        given = ", ".join(
            f"{name} ({_KINDS[variable.kind]})"
            for name, variable in learner.variables_.items()
            if name not in summary.index
        )
        note = (
            f"<p class='slem-note'>With no measured cause, taken as observed: {escape(given)}.</p>"
        )
        self.table.value = _table("slem-models", head, rows) + note


def _blend(weights: pd.DataFrame) -> str:
    used = weights[weights["weight"] >= 0.005].sort_values("weight", ascending=False)
    bar = "".join(
        f"<i style='flex:{weight:.3f};background:{SERIES[order % len(SERIES)]}'></i>"
        for order, weight in enumerate(used["weight"])
    )
    shares = ", ".join(f"{_learner(row.learner)} {row.weight:.0%}" for row in used.itertuples())
    every = [
        [_learner(row.learner), f"{row.weight:.0%}", _number(row.score), escape(row.note or "")]
        for row in weights.fillna({"note": ""}).itertuples()
    ]
    detail = _table("slem-learners", ["Learner", "Weight", "Score", ""], every)
    return (
        f"<div class='slem-blend' aria-hidden='true'>{bar}</div>"
        f"<details><summary>{shares}</summary>{detail}</details>"
    )


def _learner(name: str) -> str:
    return f"<span title='{escape(name)}'>{escape(_LEARNERS.get(name, name))}</span>"


def _interval(row: dict[str, Any]) -> str:
    if "ci_low" not in row:
        return "<span class='slem-note'>…</span>"
    if pd.isna(row["ci_low"]):
        return "–"
    return f"{_number(row['ci_low'])} to {_number(row['ci_high'])}"


def _number(value: float) -> str:
    return "–" if pd.isna(value) else format_number(value)


def _table(kind: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    top = "".join(f"<th scope='col'>{cell}</th>" for cell in head)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return (
        f"<table class='slem-table {kind}'><thead><tr>{top}</tr></thead>"
        f"<tbody>{body}</tbody></table>"
    )
