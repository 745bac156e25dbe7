"""Test the DAG's implied independences, and offer an arrow for each that fails."""

from functools import partial

import ipywidgets as widgets
import pandas as pd

from slem_widgets.present import assumptions
from slem_widgets.present.markup import render
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.snapshot import Snapshot
from slem_widgets.view import View, box, html, plain, set_class

FAILURES_SHOWN = 4


class IndependenceSection(View):
    """Once `switch` is on, the test reruns after every edit."""

    def build(self) -> None:
        self.switch = plain(widgets.ToggleButton)(description="Test the DAG")
        self.summary, self.claims = html("slem-live"), html()
        self._tested: tuple[Snapshot, pd.DataFrame] | None = None
        self._offers: list[list[tuple[str, str]]] = []
        self._rows = [self._failure_row(place) for place in range(FAILURES_SHOWN)]
        self._results = plain(widgets.VBox)([self.summary, *self._rows, self.claims])
        title = html(text=render("parts.heading", "Do the data agree with the DAG?"))
        self.show(box("slem-title", title, self.switch), self._results)
        self.on_input(self.switch, lambda _: self._update())
        self.watch("snapshot stale asked adjusted", self._update)

    def let_go(self) -> None:
        self._tested = None

    def _failure_row(self, place: int) -> widgets.Box:
        buttons = [plain(widgets.Button)(), plain(widgets.Button)()]
        for way, button in enumerate(buttons):
            self.on_click(button, partial(self._add, place, way))
        return box("slem-failure", html(), *buttons)

    def _add(self, place: int, way: int) -> None:
        if not self.state.stale and place < len(self._offers) and way < len(self._offers[place]):
            self.state.add_arrow(*self._offers[place][way])

    def _update(self) -> None:
        state, snapshot = self.state, self.state.snapshot
        self.switch.description = "Stop testing" if self.switch.value else "Test the DAG"
        self.cancel()
        set_class(self._results, "slem-stale", state.stale and self.switch.value)
        if not self.switch.value:
            self._tested = None
            self._draw_untested()
        elif state.stale:
            self._tested = None
        elif self._tested and self._tested[0] is snapshot:
            self._draw_results(*self._tested)
        else:
            self.summary.value = "Testing…"
            work, publish = snapshot.learner.test_dag, partial(self._draw_results, snapshot)
            self.compute("test", work, publish, Priority.IDLE, dim=self._results)

    def _draw_untested(self) -> None:
        claims, pairs = assumptions.untested_claims(self.state.dag)
        self._offer([])
        self.summary.value = render("assumptions.untested", pairs)
        self.claims.value = assumptions.fold_claims(claims)

    def _draw_results(self, snapshot: Snapshot, tests: pd.DataFrame) -> None:
        self._tested = snapshot, tests
        if tests.empty:
            self._draw_untested()
            return
        by_adjustment = self.state.asked and not self.state.document.detour
        test = assumptions.DagTest(tests, self.state.adjustment if by_adjustment else None)
        self._offer([row.arrow for row in test.failures[:FAILURES_SHOWN]])
        for row, failure in zip(self._rows, test.failures, strict=False):
            threat = failure.arrow in test.threats
            row.children[0].value = render("assumptions.failure", failure, threat)
        self.summary.value = render("assumptions.tested", test, FAILURES_SHOWN)
        self.claims.value = assumptions.fold_claims(assumptions.tested_claims(tests))

    def _offer(self, arrows: list[tuple[str, str]]) -> None:
        withdrawn = bool(self._offers)
        self._offers = [assumptions.ways_to_link(self.state.dag, *arrow) for arrow in arrows]
        for place, row in enumerate(self._rows):
            ways = self._offers[place] if place < len(arrows) else []
            set_class(row, "slem-hidden", not ways)
            for way, button in enumerate(row.children[1:]):
                set_class(button, "slem-hidden", way >= len(ways))
                button.description = "Add {} → {}".format(*ways[way]) if way < len(ways) else ""
        if arrows or withdrawn:
            self.state.suggestions = tuple(ways[0] for ways in self._offers if len(ways) == 1)
