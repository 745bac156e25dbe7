"""Tick variables to adjust for, and see why the choice is right or wrong."""

from functools import partial

import ipywidgets as widgets

from slem.errors import NotIdentifiedError
from slem.graph.adjustment import adjustment_sets, is_adjustment_set
from slem.graph.paths import selection
from slem_widgets.present.assumptions import candidates, other_routes, verdict
from slem_widgets.present.comparisons import adjustments_compared
from slem_widgets.present.markup import Term, as_label, render
from slem_widgets.present.wording import refusal_once
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.errors import explain
from slem_widgets.view import View, box, close_tree, html, plain, set_class

SETS_SHOWN = 4


class AdjustmentSection(View):
    def build(self) -> None:
        self.ticks: dict[str, widgets.Checkbox] = {}
        self._rows: dict[str, widgets.Box] = {}
        self._sets: list[set[str]] = []
        self._list = plain(widgets.VBox)().add_class("slem-ticks")
        self.verdict, self.estimates = html("slem-live"), html()
        self._sets_heading, self.routes = html(), html()
        self._set_buttons = [plain(widgets.Button)() for _ in range(SETS_SHOWN)]
        for place, button in enumerate(self._set_buttons):
            self.on_click(button, partial(self._use_set, place))
        self._automatic = plain(widgets.Button)(description="Let the DAG choose")
        self.on_click(self._automatic, lambda: self.state.change(adjusted=None))
        title = html(text=render("parts.heading", Term("Adjust"), " for"))
        left = [box("slem-title", title, self._automatic), self._list]
        sets = box("slem-sets", *self._set_buttons)
        right = [self.verdict, self.estimates, self._sets_heading, sets, self.routes]
        self._body = box("slem-pair", plain(widgets.VBox)(left), plain(widgets.VBox)(right))
        self._prompt = html()
        self.show(self._prompt, self._body)
        self.watch("dag data asked", self._draw_question)
        self.watch("dag data asked adjusted", self._draw_choice)
        self.watch("stale estimate refusal said", self._draw_estimates)

    def _use_set(self, place: int) -> None:
        if place < len(self._sets):
            self.state.change(adjusted=self._sets[place])

    def _draw_question(self) -> None:
        document = self.state.document
        prompt = "Choose a treatment and an outcome to see what to adjust for."
        if document.asked and document.in_waves:
            prompt = "Each treatment is adjusted for its own history, which the DAG chooses."
        self._prompt.value = render("parts.prompt", prompt)
        choosing = bool(document.asked) and not document.in_waves
        set_class(self._prompt, "slem-hidden", choosing)
        set_class(self._body, "slem-hidden", not choosing)
        if not choosing:
            return
        adjustment = self.state.adjustment
        self._draw_variables(candidates(adjustment))
        sets = [] if document.instruments else adjustment_sets(*adjustment.posed, limit=50)
        self._sets = sets[:SETS_SHOWN]
        self._sets_heading.value = render("assumptions.sets", sets, SETS_SHOWN)
        set_class(self._sets_heading, "slem-hidden", bool(document.instruments))
        for place, button in enumerate(self._set_buttons):
            set_class(button, "slem-hidden", place >= len(sets))
            names = ", ".join(sorted(sets[place])) if place < len(sets) else ""
            button.description = names or "Adjust for nothing"
        self.routes.value = other_routes(adjustment)

    def _draw_variables(self, roles: dict[str, list[str]]) -> None:
        document = self.state.document
        fixed = {*selection(self.state.adjustment.dag), *document.subgroup, *document.instruments}
        free = set(document.measured) - fixed
        for name, words in roles.items():
            if name not in self._rows:
                self.ticks[name] = plain(widgets.Checkbox)(
                    description=as_label(name), description_allow_html=True, indent=False
                )
                self.on_input(self.ticks[name], partial(self.state.adjust_for, name))
                self._rows[name] = plain(widgets.Box)([self.ticks[name], html("slem-roles")])
            self.ticks[name].disabled = name not in free
            self._rows[name].children[1].value = render("assumptions.roles", words)
        self._list.children = [self._rows[name] for name in roles]
        for name in set(self._rows) - set(roles):
            del self.ticks[name]
            close_tree(self._rows.pop(name))

    def _draw_choice(self) -> None:
        document = self.state.document
        if not document.asked:
            return
        adjustment = self.state.adjustment
        held = adjustment.names | selection(adjustment.dag)
        for name, tick in self.ticks.items():
            tick.value = name in held
        self._automatic.disabled = automatic = document.adjusted is None
        self._automatic.description = "Chosen by the DAG" if automatic else "Let the DAG choose"
        self.verdict.value = verdict(adjustment, document)

    def _draw_estimates(self) -> None:
        state = self.state
        self.cancel()
        set_class(self.estimates, "slem-stale", state.estimating or not state.asked)
        if state.estimate is not None:
            work = partial(adjustments_compared, state.analysis())
            publish = partial(setattr, self.estimates, "value")
            self.compute("estimates", work, publish, Priority.ESTIMATE, dim=self.estimates)
        elif state.refusal is not None:
            # An open path is the verdict's to explain. No overlap can refuse a valid adjustment.
            explained = isinstance(state.refusal, NotIdentifiedError) and not is_adjustment_set(
                *state.adjustment
            )
            reason = refusal_once(explain(state.refusal), state.said)
            self.estimates.value = "" if explained else render("parts.small", reason)
