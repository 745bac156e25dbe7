"""Tick variables to adjust for, and see why the choice is right or wrong."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import networkx as nx

import slem
from slem_widgets.panels.access import description
from slem_widgets.panels.forest import Row, forest
from slem_widgets.panels.help import term
from slem_widgets.state import explain
from slem_widgets.style import escape
from slem_widgets.view import View, close_tree, set_class
from slem_widgets.worker import Priority

SETS_SHOWN = 4
INSTRUMENTS_SHOWN = 4


class AdjustmentSection(View):
    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.ticks: dict[str, widgets.Checkbox] = {}
        self._rows: dict[str, widgets.Box] = {}
        self._sets: list[set[str]] = []
        self._list = widgets.VBox().add_class("slem-ticks")
        self.verdict = widgets.HTML().add_class("slem-live")
        self.estimates = widgets.HTML()
        self._sets_heading, self.routes = widgets.HTML(), widgets.HTML()
        self._set_buttons = [widgets.Button() for _ in range(SETS_SHOWN)]
        for place, button in enumerate(self._set_buttons):
            self.on_click(button, partial(self._use_set, place))
        automatic = widgets.Button(description="Let the DAG choose")
        self._automatic = automatic
        self.on_click(automatic, lambda: self.state.change(adjusted=None))
        title = widgets.HTML(f"<h4>{term('adjust', 'Adjust')} for</h4>")
        left = [widgets.Box([title, automatic]).add_class("slem-title"), self._list]
        sets = widgets.Box(self._set_buttons).add_class("slem-sets")
        right = [self.verdict, self.estimates, self._sets_heading, sets, self.routes]
        self._body = widgets.Box([widgets.VBox(left), widgets.VBox(right)]).add_class("slem-pair")
        self._prompt = widgets.HTML(
            "<p class='slem-note'>Choose a treatment and an outcome to see what to adjust for.</p>"
        )
        self.show(self._prompt, self._body)
        self.watch("dag treatment outcome", self._draw_question)
        self.watch("dag treatment outcome adjusted", self._draw_choice)
        self.watch("stale estimate refusal", self._draw_estimates)

    @property
    def _question(self) -> tuple[nx.DiGraph, str, str] | None:
        state = self.state
        asked = state.treatment is not None and state.outcome is not None
        return (state.dag, state.treatment, state.outcome) if asked else None

    def _tick(self, name: str, on: bool) -> None:
        chosen = adjustment_in_force(self.state)
        self.state.change(adjusted=chosen | {name} if on else chosen - {name})

    def _use_set(self, place: int) -> None:
        if place < len(self._sets):
            self.state.change(adjusted=self._sets[place])

    def _draw_question(self) -> None:
        question = self._question
        set_class(self._prompt, "slem-hidden", question is not None)
        set_class(self._body, "slem-hidden", question is None)
        if question is None:
            return
        self._draw_variables(*question)
        sets = slem.adjustment_sets(*question, limit=50)
        self._sets = sets[:SETS_SHOWN]
        self._sets_heading.value = _sets_heading(sets)
        for place, button in enumerate(self._set_buttons):
            set_class(button, "slem-hidden", place >= len(sets))
            names = ", ".join(sorted(sets[place])) if place < len(sets) else ""
            button.description = names or "Adjust for nothing"
        self.routes.value = _routes(*question)

    def _draw_variables(self, dag: nx.DiGraph, treatment: str, outcome: str) -> None:
        roles = slem.roles(dag, treatment, outcome)
        names = sorted(set(dag) - {treatment, outcome}, key=str.casefold)
        for name in names:
            if name not in self._rows:
                tick = widgets.Checkbox(
                    description=description(name), description_allow_html=True, indent=False
                )
                self.on_input(tick, partial(self._tick, name))
                self.ticks[name] = tick
                self._rows[name] = widgets.Box([tick, widgets.HTML().add_class("slem-roles")])
            latent = bool(dag.nodes[name].get("latent"))
            selected = bool(dag.nodes[name].get("selected"))
            words = [*roles[name], *["unmeasured"] * latent, *["selected on"] * selected]
            self.ticks[name].disabled = latent or selected
            self._rows[name].children[1].value = ", ".join(map(term, words))
        self._list.children = [self._rows[name] for name in names]
        for name in set(self._rows) - set(names):
            del self.ticks[name]
            close_tree(self._rows.pop(name))

    def _draw_choice(self) -> None:
        if (question := self._question) is None:
            return
        chosen = adjustment_in_force(self.state)
        for name, tick in self.ticks.items():
            tick.value = name in chosen or bool(question[0].nodes[name].get("selected"))
        automatic = self.state.adjusted is None
        self._automatic.disabled = automatic
        self._automatic.description = "Chosen by the DAG" if automatic else "Let the DAG choose"
        verdict = slem.analyse_adjustment(*question, chosen)
        if verdict.valid:
            kind, label = "right", "✓ Valid adjustment"
        elif automatic:
            kind, label = "wrong", "✗ " + term("not identified", "Not identified")
        else:
            kind, label = "wrong", "✗ Wrong adjustment"
        self.verdict.value = (
            f"<div class='slem-verdict slem-{kind}'><b>{label}</b> {escape(verdict.sentence)}</div>"
        )

    def _draw_estimates(self) -> None:
        state = self.state
        snapshot, document, estimate = state.snapshot, state.document, state.estimate
        self.cancel()
        waiting = state.stale or (estimate is None and state.refusal is None)
        set_class(self.estimates, "slem-stale", waiting)
        if waiting:
            return
        if estimate is None:
            said = isinstance(state.refusal, slem.NotIdentifiedError)
            self.estimates.value = "" if said else _note(escape(explain(state.refusal)))
            return
        outcome = state.variables[state.outcome]

        def compare() -> list[Row]:
            kind = "biased" if estimate.biased else "answer"
            rows = [
                Row.of("As ticked (biased)" if estimate.biased else "As ticked", kind, estimate)
            ]
            others: dict[str, dict[str, Any]] = {term("unadjusted", "Unadjusted"): {"adjust": ()}}
            if document.adjusted is not None:
                others = {"The DAG's choice": {"adjust": None}, **others}
            for label, options in others.items():
                try:
                    rows.append(Row.of(label, "comparison", snapshot.effect(document, **options)))
                except slem.SlemError:
                    continue  # the verdict says why
            return rows

        def publish(rows: list[Row]) -> None:
            unit = _note("In percentage points.") if outcome.discrete else ""
            self.estimates.value = forest(rows, outcome) + unit

        self.compute("estimates", compare, publish, Priority.ESTIMATE, dim=self.estimates)


def adjustment_in_force(state: Any) -> frozenset[str]:
    """The user's choice, or else the DAG's, for a state that has a question."""
    if state.adjusted is not None:
        return frozenset(state.adjusted)
    return frozenset(slem.best_adjustment_set(state.dag, state.treatment, state.outcome) or ())


def _sets_heading(sets: Any) -> str:
    if not sets:
        return f"<b>No {term('adjustment set')} exists.</b>"
    title = term("adjustment set", f"Minimal adjustment set{'s' * (len(sets) > 1)}")
    count = f"more than {len(sets)}" if sets.truncated else len(sets)
    cut = f"{SETS_SHOWN} of {count} shown; " if len(sets) > SETS_SHOWN else ""
    return f"<b>{title}</b> <span class='slem-note'>({cut}click to use)</span>"


def _routes(dag: nx.DiGraph, treatment: str, outcome: str) -> str:
    lines = []
    if found := slem.instruments(dag, treatment, outcome):
        # A confounder can be an instrument given others, which only confuses when a set exists.
        if slem.best_adjustment_set(dag, treatment, outcome) is not None:
            found = [(name, given) for name, given in found if not given]
        named = [
            f"{name} (adjusting for {', '.join(sorted(given))})" if given else name
            for name, given in found[:INSTRUMENTS_SHOWN]
        ]
        more = f" and {len(found) - len(named)} more" if len(found) > len(named) else ""
        title = term("instrument", f"Instrument{'s' * (len(found) > 1)}")
        lines += [f"<b>{title}:</b> {escape(', '.join(named))}{more}"] if found else []
    if door := slem.front_door(dag, treatment, outcome):
        title = term("front door", "Front-door route")
        lines.append(f"<b>{title}:</b> through {escape(', '.join(sorted(door)))}")
    if not lines:
        return ""
    lines.append(_note("Another way to the effect, which slem points out but does not estimate."))
    return "".join(f"<div>{line}</div>" for line in lines)


def _note(html: str) -> str:
    return f"<div class='slem-note slem-small'>{html}</div>"
