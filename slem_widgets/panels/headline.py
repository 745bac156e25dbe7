"""The answer to the question, in a sentence, beside the estimates it should be compared with."""

from contextlib import suppress
from typing import Any

import ipywidgets as widgets
import networkx as nx

from slem import NotIdentifiedError, SlemError
from slem_widgets.document import Document
from slem_widgets.panels.access import AccessibleNames
from slem_widgets.panels.forest import Row, forest
from slem_widgets.panels.help import GLOSSARY, term
from slem_widgets.panels.wording import amount, effect_sentence, unit
from slem_widgets.snapshot import Snapshot
from slem_widgets.state import explain
from slem_widgets.style import escape
from slem_widgets.view import View, set_class
from slem_widgets.worker import Priority


class Headline(View):
    """The total effect of the treatment on the outcome, with its 95% interval."""

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.text = widgets.HTML().add_class("slem-headline").add_class("slem-live")
        self._has_numbers = False
        self.show(self.text, AccessibleNames())
        self.watch("stale estimate refusal treatment outcome truth comparisons", self._update)
        self.watch("status", self._note_failure)

    def _update(self) -> None:
        state = self.state
        document, snapshot = state.document, state.snapshot
        estimate, truth = state.estimate, state.truth
        self.cancel()
        if state.treatment is None or state.outcome is None:
            self._write(_sentence("What do you want to know?") + _note(_how_to_ask()))
        elif state.stale or (estimate is None and state.refusal is None):
            self._wait()
        else:
            self.compute(
                "comparisons",
                lambda: _comparisons(snapshot, document, estimate, truth),
                self._answer,
                Priority.ESTIMATE,
                dim=self.text,
            )

    def _note_failure(self) -> None:
        if self.state.status == "Not fitted":
            self._write(_sentence("No estimate") + _note("The message under the graph says why."))

    def _wait(self) -> None:
        if self._has_numbers:
            self.text.add_class("slem-stale")
        else:
            self._write(_sentence("Estimating…") + _note("You can edit the graph meanwhile."))

    def _write(self, html: str, numbers: bool = False) -> None:
        self._has_numbers = numbers
        with self.text.hold_sync():
            self.text.value = html
            set_class(self.text, "slem-stale", False)

    def _answer(self, comparisons: list[Row]) -> None:
        state = self.state
        estimate = state.estimate
        treatment, outcome = state.variables[state.treatment], state.variables[state.outcome]
        cause = escape(treatment.name)
        rows, notes = comparisons, []
        if isinstance(state.refusal, NotIdentifiedError):
            top = _sentence(term("not identified", "Not identified"))
            top += _note(escape(state.refusal))
        elif estimate is None:
            top = _sentence("No estimate") + _note(escape(explain(state.refusal)))
        elif not estimate.biased and not nx.has_path(state.dag, state.treatment, state.outcome):
            top = _sentence(f"{cause} has no effect on {escape(outcome.name)}, by assumption")
            top += _note("No chain of arrows leads from one to the other. Draw one to estimate it.")
        else:
            top = _estimated(estimate, treatment, outcome)
            label = "Your adjustment" if estimate.biased else term("answer", "Answer")
            rows = [Row.of(label, "biased" if estimate.biased else "answer", estimate), *rows]
            notes = list(estimate.notes)
        for name, other in state.comparisons.items():
            label = term(name.lower(), name) if name.lower() in GLOSSARY else escape(name)
            rows.append(Row.of(label, "comparison", other))
        for row in rows:
            if row.kind == "truth":
                size = amount(row.value, outcome) + unit(outcome)
                top += f'<div class="slem-truth">True effect: <b>{size}</b></div>'
        urgent = estimate is not None and (estimate.biased or estimate.poor_overlap)
        kind = "slem-warning" if urgent else "slem-note"
        bottom = f'<div class="{kind} slem-small">{escape(" ".join(notes))}</div>' if notes else ""
        self._write(top + (forest(rows, outcome) if len(rows) > 1 else "") + bottom, numbers=True)


def _estimated(estimate: Any, treatment: Any, outcome: Any) -> str:
    low, high = estimate.ci_low, estimate.ci_high
    interval = (
        f"{term('interval', '95% interval')} {amount(low, outcome)} to {amount(high, outcome)}"
    )
    if low <= 0 <= high:
        interval += ", which includes no effect"
    method = "doubly robust" if "doubly robust" in estimate.method else estimate.method
    flag = '<div class="slem-flag">Wrong adjustment: this is not the effect</div>'
    return (
        (flag if estimate.biased else "")
        + _sentence(effect_sentence(estimate.estimate, treatment, outcome, not estimate.biased))
        + f'<div class="slem-interval">{interval} '
        + f'<span class="slem-note slem-small">· {term(method)}, '
        + f"{estimate.n:,} rows</span></div>"
    )


def _comparisons(snapshot: Snapshot, document: Document, estimate: Any, truth: Any) -> list[Row]:
    """The rows beside the answer. One that cannot be had is left out."""
    wanted: list[tuple[str, str, dict[str, Any]]] = []
    if estimate is not None:
        if estimate.biased:
            wanted.append((term("answer", "Answer"), "answer", {"adjust": None}))
        if nx.has_path(document.dag, document.treatment, document.outcome):
            wanted.append((term("linear", "Linear"), "comparison", {"method": "linear"}))
        plain = {"method": "unadjusted", "adjust": None}
        wanted.append((term("unadjusted", "Unadjusted"), "comparison", plain))
    rows = []
    for label, kind, options in wanted:
        with suppress(SlemError):
            rows.append(Row.of(label, kind, snapshot.effect(document, **options)))
    if truth is not None:
        with suppress(SlemError):
            rows.append(Row("Truth", "truth", truth.effect(document.treatment, document.outcome)))
    return rows


def _how_to_ask() -> str:
    return (
        f"Choose a {term('treatment')} and an {term('outcome')} above, then draw an arrow from "
        "each cause to what it affects."
    )


def _sentence(html: str) -> str:
    return f'<div class="slem-sentence">{html}</div>'


def _note(html: str) -> str:
    return f'<div class="slem-note">{html}</div>'
