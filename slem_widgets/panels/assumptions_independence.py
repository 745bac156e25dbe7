"""Test the DAG's implied independences, and offer an arrow for each that fails."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import networkx as nx
import pandas as pd

import slem
from slem_widgets.panels.assumptions_adjustment import adjustment_in_force
from slem_widgets.panels.help import term
from slem_widgets.style import escape
from slem_widgets.view import View, set_class
from slem_widgets.worker import Priority

FAILURES_SHOWN = 4
FAILURES_JUDGED = 40
CLAIMS_LISTED = 300
_ADVICE = (
    "The links below are faint arrows on the graph. The data cannot choose an arrow's direction, "
    "or tell it from a hidden common cause. Add one at a time: it may account for the others."
)


class IndependenceSection(View):
    """Once `switch` is on, the test reruns after every edit."""

    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.switch = widgets.ToggleButton(description="Test the DAG")
        self.summary = widgets.HTML().add_class("slem-live")
        self.claims = widgets.HTML()
        self._tested: tuple[Any, pd.DataFrame] | None = None
        self._offers: list[list[tuple[str, str]]] = []
        self._rows = [self._failure_row(place) for place in range(FAILURES_SHOWN)]
        self._results = widgets.VBox([self.summary, *self._rows, self.claims])
        title = widgets.HTML("<h4>Do the data agree with the DAG?</h4>")
        self.show(widgets.Box([title, self.switch]).add_class("slem-title"), self._results)
        self.on_input(self.switch, lambda _: self._update())
        self.watch("snapshot stale treatment outcome adjusted", self._update)

    def close(self) -> None:
        self._tested = None
        super().close()

    def _failure_row(self, place: int) -> widgets.Box:
        buttons = [widgets.Button(), widgets.Button()]
        for way, button in enumerate(buttons):
            self.on_click(button, partial(self._add, place, way))
        return widgets.Box([widgets.HTML(), *buttons]).add_class("slem-failure")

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
            self._draw_results(snapshot, self._tested[1])
        else:
            self.summary.value = "Testing…"
            publish = partial(self._draw_results, snapshot)
            self.compute(
                "test", snapshot.learner.test_dag, publish, Priority.BAND, dim=self._results
            )

    def _draw_untested(self) -> None:
        claims = slem.implied_independences(self.state.dag)
        self._offer([])
        self.summary.value = (
            f"By the arrows it leaves out, this DAG claims {_count(len(claims))}."
            if claims
            else "This DAG claims no independence, so the data cannot contradict it."
        )
        self.claims.value = _claims([(*claim, "") for claim in claims], "")

    def _draw_results(self, snapshot: Any, tests: pd.DataFrame) -> None:
        self._tested = snapshot, tests
        if tests.empty:
            return self._draw_untested()
        failed = list(tests[tests["violated"]].drop_duplicates("arrow").itertuples())
        threats = {row.arrow for row in failed[:FAILURES_JUDGED] if self._threatens(*row.arrow)}
        failed.sort(key=lambda row: row.arrow not in threats)
        self._offer([row.arrow for row in failed[:FAILURES_SHOWN]])
        for row, failure in zip(self._rows, failed, strict=False):
            flag = " <span class='slem-warning'>May change your answer.</span>"
            row.children[0].value = (
                f"<b>{escape(failure.first)}</b> and <b>{escape(failure.second)}</b> are related "
                f"<span class='slem-note'>(p {_p(failure.p_adjusted, '= ')})</span>."
                + (flag if failure.arrow in threats else "")
            )
        harmless = not threats and len(failed) <= FAILURES_JUDGED and self._valid_in(self.state.dag)
        self.summary.value = _summary(tests, harmless)
        listed = [
            (row.first, row.second, row.given, _p(row.p_adjusted) + " ✗" * row.violated)
            for row in tests.itertuples()
        ]
        self.claims.value = _claims(listed, "Corrected p")
        return None

    def _offer(self, arrows: list[tuple[str, str]]) -> None:
        dag = self.state.dag
        withdrawn = bool(self._offers)
        self._offers = [[(a, b)] if nx.has_path(dag, a, b) else [(a, b), (b, a)] for a, b in arrows]
        for place, row in enumerate(self._rows):
            ways = self._offers[place] if place < len(arrows) else []
            set_class(row, "slem-hidden", not ways)
            for way, button in enumerate(row.children[1:]):
                set_class(button, "slem-hidden", way >= len(ways))
                button.description = "Add {} → {}".format(*ways[way]) if way < len(ways) else ""
        if arrows or withdrawn:
            self.state.suggestions = tuple(arrows)

    def _valid_in(self, dag: nx.DiGraph) -> bool:
        state = self.state
        if state.treatment is None or state.outcome is None:
            return False
        chosen = adjustment_in_force(state)
        return slem.is_adjustment_set(dag, state.treatment, state.outcome, chosen)

    def _threatens(self, first: str, second: str) -> bool:
        """Whether an arrow either way, or a hidden common cause, would spoil a valid adjustment."""
        dag = self.state.dag
        if not self._valid_in(dag):
            return False
        hidden = max(dag, key=len) + "?"
        repairs = [[(first, second)], [(hidden, first), (hidden, second)]]
        if not nx.has_path(dag, first, second):
            repairs.append([(second, first)])
        return not all(self._valid_in(nx.compose(dag, nx.DiGraph(new))) for new in repairs)


def _count(claims: int) -> str:
    return f"{claims:,} " + term("independence", "independence" + "s" * (claims != 1))


def _p(value: float, equals: str = "") -> str:
    if pd.isna(value):
        return "not testable"
    return "&lt; 0.001" if value < 0.001 else f"{equals}{value:.3f}"


def _summary(tests: pd.DataFrame, harmless: bool) -> str:
    tested, failed = int(tests["p_value"].notna().sum()), int(tests["violated"].sum())
    notes = [tests.attrs["note"]]
    if tested < len(tests):
        notes.append(f"Too few rows, or too little variation, to test {len(tests) - tested}.")
    if not tested:
        text = "<b>Nothing could be tested.</b>"
    elif not failed:
        text = f"<b>✓ No contradiction</b> in {_count(tested)}. That does not prove the DAG right."
    else:
        text = f"<b>✗ The data contradict {failed}</b> of {_count(tested)}."
        if harmless:
            text += " Your adjustment stays valid with any one of these links added."
        notes.insert(0, _ADVICE)
    return f"{text}<div class='slem-note slem-small'>{' '.join(notes)}</div>"


def _claims(claims: list[tuple[str, str, tuple[str, ...], str]], result: str) -> str:
    if not claims:
        return ""
    rows = "".join(
        f"<tr><td>{escape(first)} and {escape(second)}</td>"
        f"<td>{escape(', '.join(given)) or 'nothing'}</td><td>{found}</td></tr>"
        for first, second, given, found in claims[:CLAIMS_LISTED]
    )
    title = f"The first {CLAIMS_LISTED} claims" if len(claims) > CLAIMS_LISTED else "All claims"
    return (
        f"<details><summary>{title}</summary><div class='slem-claims'><table class='slem-table'>"
        f"<thead><tr><th scope='col'>Unrelated</th><th scope='col'>Holding fixed</th>"
        f"<th scope='col'>{result}</th></tr></thead><tbody>{rows}</tbody></table></div></details>"
    )
