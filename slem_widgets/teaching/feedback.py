"""A challenge's two ends: the data to look at before committing, and the marking after."""

from functools import lru_cache

import networkx as nx
import pandas as pd

from slem.scenarios import Scenario
from slem_widgets.present.change_marks import themed_picture
from slem_widgets.present.markup import Row, Table, as_html, fragment, render
from slem_widgets.present.wording import setting
from slem_widgets.teaching.controls import ScenarioView
from slem_widgets.teaching.hall_layout import fits_hall, for_hall
from slem_widgets.teaching.scenario_state import true_dag
from slem_widgets.view import html

_ROWS_SHOWN = 8


class ChallengePanel(ScenarioView):
    """In large type it has only the marking, and leaves the rest to `Evidence`."""

    def build(self) -> None:
        self.text = html()
        self.add_class("slem-marking")
        self.show(self.text)
        self.watch("data dag adjusted presentation", self._draw_text, self.scenario)

    def _draw_text(self) -> None:
        scenario, state = self.scenario, self.state
        if scenario.feedback is None:
            data = render("teaching.data", _first_rows(state.data), len(state.data))
            self.text.value = "" if state.presentation else data
            return
        now, marked = state.document, scenario.commits[-1].document
        chose_anew = (now.adjusted, now.instrument) != (marked.adjusted, marked.instrument)
        edited = chose_anew or not now.same_assumptions(marked)
        new_world = scenario.attempt.parameters != scenario.commits[-1].parameters
        marking = scenario.feedback, edited, new_world
        if state.presentation:
            self.text.value = render("teaching.brief_marking", *marking)
        else:
            figure = _true_figure(scenario.definition, state.dag)
            self.text.value = render("teaching.marking", *marking, figure)


class Evidence(ScenarioView):
    """The first rows of the data, and after a commit the true DAG."""

    def build(self) -> None:
        self.text = html()
        self.add_class("slem-exhibit")
        self.show(self.text)
        self.watch("data dag", self._draw_text, self.scenario)

    def _draw_text(self) -> None:
        if self.scenario.feedback:
            self.text.value = as_html(_true_figure(self.scenario.definition, self.state.dag))
        else:
            self.text.value = as_html(_first_rows(self.state.data))


@lru_cache(maxsize=2)  # each move of a slider is news of the scenario, with the same frozen DAG
def _true_figure(told: Scenario, drawn: nx.DiGraph) -> str:
    """In the student's own layout where that serves, to compare at a glance."""
    true = true_dag(told)
    places = {name: at for name, at in drawn.nodes(data="pos") if name in true}
    if len(places) == len(true) and fits_hall(places):
        nx.set_node_attributes(true, places, "pos")
    picture = themed_picture(for_hall(true), "The true DAG")
    return fragment("teaching.true_dag", picture, told.idle_arrows)


def _first_rows(data: pd.DataFrame) -> Table:
    def shown(cell: object) -> object:
        return "missing" if pd.isna(cell) else setting(cell) if isinstance(cell, float) else cell

    rows = [Row([*map(shown, row)]) for row in data.head(_ROWS_SHOWN).itertuples(index=False)]
    return Table("slem-table", list(data), rows)
