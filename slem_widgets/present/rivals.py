"""What if the DAG is wrong: the single changes that matter most, and the pinned drawings."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import networkx as nx
import pandas as pd

from slem.dag_learner import DAGLearner
from slem.diagnostics.footing import Kind
from slem.errors import SlemError
from slem.graph.dag import latents
from slem.graph.paths import selection
from slem.graph.stated_moderators import stated_moderators
from slem.questions.display import Display
from slem.rivals import compare_dags
from slem.wording import in_words
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.state.analysis import Analysis

CHANGES_SHOWN = 5
_EVIDENCE = {
    "for": "The data favour this.",
    "cannot tell": "The data cannot tell.",
    "allowed": "The data allow it.",
    "partly": "Another change fits the data better.",
    "no sign": "The data show no sign of it.",
    "against": "The data speak against it.",
}


@dataclass(frozen=True)
class Changes:
    """The first rows of `single_changes`, as `itertuples` gives them, and the count of the rest."""

    rows: list[Any]
    display: Display
    further: int
    unexamined: int
    complete: bool  # more fits would add nothing

    @classmethod
    def of(cls, analysis: Analysis, fits: int = CHANGES_SHOWN) -> "Changes":
        """It may fit models, so call it in a job. With fewer `fits`, some rows have no number."""
        found = analysis.learner.single_changes(**analysis.arguments("effect"), most=fits)
        rows = list(found.itertuples())
        further = sum(1 + len(row.like) for row in rows[CHANGES_SHOWN:])
        display, unexamined = analysis.question.display, found.attrs["unexamined"]
        complete = fits >= CHANGES_SHOWN or all(row.answer != "not estimated" for row in rows)
        return cls(rows[:CHANGES_SHOWN], display, further, unexamined, complete)

    def cells(self, row: Any) -> tuple[Any, ...]:
        """The change, the answer under it, how far that moves, and what the data say."""
        like = [str(other) for other in row.like]
        listed = "; ".join(like[:8]) + f"; and {len(like) - 8} more" * (len(like) > 8)
        others = [" ", Term("", f"(or {len(like)} like it)", f"{listed}.")] if like else []
        answer, moves = _answer(row, self.display), _moves(row, self.display)
        return (str(row.change), *others), answer, moves, _EVIDENCE[row.evidence]

    def table(self) -> Table:
        head = ["If the truth were", "The answer would be", "Change", "Evidence"]
        rows = [Row(self.cells(row)) for row in self.rows]
        return Table("slem-table", head, rows, "Single changes to the DAG")


def pins_table(analysis: Analysis, buttons: bool = False) -> Table:
    """The present drawing and each pinned one. It may fit models, so call it in a job."""
    document, display = analysis.document, analysis.question.display
    learner, asked = _for_any_drawing(analysis)
    [now] = compare_dags(learner, {"now": document.dag}, **asked).itertuples()
    rows = [Row(["This drawing", "", _answer(now, display), _fit(now), "", *[""] * buttons])]
    for name, dag in document.pins.items():
        try:
            _, row = compare_dags(learner, {0: document.dag, name: dag}, **asked).itertuples()
        except SlemError as refusal:
            found = [Term("", "None", str(refusal)), "", ""]
        else:
            answer = _answer(row, display), fragment("parts.small", _moves(row, display))
            found = [answer, _fit(row), _told_apart(now, row)]
        controls = [fragment("rivals.pin_buttons", name)] * buttons
        rows.append(Row([name, _differences(dag, document.dag), *found, *controls]))
    head = ["Drawing", "Differs in", "Answer", "Claims that fail", "Can the data tell them apart?"]
    return Table("slem-table slem-pins", [*head, *[""] * buttons], rows, "Drawings compared")


def pinned_answer(analysis: Analysis, name: str) -> Any:
    """In a few words, for beside the graph."""
    try:
        learner, asked = _for_any_drawing(analysis)
        found = learner.with_dag(analysis.document.pins[name]).effect(**asked)
    except SlemError as refusal:
        return Term("", "no answer", str(refusal))
    return _amount(found, found.display)


def _for_any_drawing(analysis: Analysis) -> tuple[DAGLearner, dict[str, Any]]:
    """A learner that knows the types of undrawn columns too, and the question with no ticks."""
    document, asked = analysis.document, analysis.arguments("effect")
    asked.pop("adjust", None)
    return analysis.learner.with_dag(document.dag, document.var_types, document.units), asked


def _answer(row: Any, display: Display) -> Any:
    if not pd.isna(row.estimate):
        return _amount(row, display)
    if getattr(row, "answer", "") == "not estimated":
        return "…"
    return Term("", "No answer", row.note)


def _amount(found: Any, display: Display) -> Any:
    assumed = found.approach == Kind.ZERO.value
    ends = "by assumption" if assumed else display.interval(found.ci_low, found.ci_high)
    door = found.approach == Kind.FRONT_DOOR.value
    return fragment("rivals.amount", display.number(found.estimate), ends, door)


def _moves(row: Any, display: Display) -> Any:
    if not isfinite(row.difference) or row.difference == row.difference_low == 0:
        return ""
    ends = display.interval(row.difference_low, row.difference_high)
    sign = "+" * (row.difference > 0)
    return fragment("rivals.moves", sign + display.number(row.difference), ends)


def _fit(row: Any) -> str:
    if not row.tested:
        return "none to test"
    return f"{'✗' if row.violations else '✓'} {row.violations:,} of {row.tested:,}"


def _told_apart(now: Any, pinned: Any) -> str:
    if pinned.equivalent_to:
        return "No: they claim the same independences."
    if now.violations and pinned.violations:
        return "Yes, but they contradict both."
    if now.violations or pinned.violations:
        return f"Yes: they contradict {'this drawing' if now.violations else pinned.Index}."
    return "In principle, but they contradict neither."


def _differences(pinned: nx.DiGraph, now: nx.DiGraph) -> str:
    there, here = _statements(pinned), _statements(now)
    sides = {"Has": sorted(there - here), "Lacks": sorted(here - there)}
    said = [f"{verb} {in_words(parts, most=4)}." for verb, parts in sides.items() if parts]
    return " ".join(said) or "Nothing yet: edit the graph."


def _statements(dag: nx.DiGraph) -> set[str]:
    return {
        *(f"{cause} → {effect}" for cause, effect in dag.edges),
        *(f"{name} with no arrows" for name in nx.isolates(dag)),
        *(f"{m.by} moderating {m.source} → {m.target}" for m in stated_moderators(dag)),
        *(f"unmeasured {name}" for name in latents(dag)),
        *(f"selection on {name}" for name in selection(dag)),
    }
