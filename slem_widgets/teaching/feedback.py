"""A challenge's two ends: the data to look at before committing, and the marking after."""

import networkx as nx
from markupsafe import Markup

from slem.drawing.svg import to_svg
from slem_widgets.present.markup import Row, Table, render
from slem_widgets.present.wording import setting
from slem_widgets.teaching.controls import ScenarioView
from slem_widgets.teaching.scenario_state import true_dag
from slem_widgets.view import html

_ROWS_SHOWN = 8


class ChallengePanel(ScenarioView):
    def build(self) -> None:
        self.text = html()
        self._feedback, self._marked_in = None, self.scenario.parameters
        self.show(self.text)
        self.watch("data dag adjusted", self._draw_text, self.scenario)

    def _draw_text(self) -> None:
        feedback, marked, now = self.scenario.feedback, self.scenario.marked, self.state.document
        if feedback is None:
            self.text.value = render("teaching.data", self._first_rows(), len(self.state.data))
            return
        if feedback is not self._feedback:
            self._feedback, self._marked_in = feedback, self.scenario.parameters
        edited = not now.same_assumptions(marked) or now.adjusted != marked.adjusted
        new_world = self.scenario.parameters != self._marked_in
        truth = self._true_picture(), self.scenario.definition.idle_arrows
        self.text.value = render("teaching.marking", feedback, edited, new_world, *truth)

    def _true_picture(self) -> Markup:
        """In the student's own layout where it holds every variable, to compare at a glance."""
        true = true_dag(self.scenario.definition)
        if set(true) <= set(self.state.dag):
            nx.set_node_attributes(true, dict(self.state.dag.nodes(data="pos")), "pos")
        return Markup(to_svg(true, title="The true DAG"))

    def _first_rows(self) -> Table:
        rows = [
            Row([setting(cell) if isinstance(cell, float) else cell for cell in row])
            for row in self.state.data.head(_ROWS_SHOWN).itertuples(index=False)
        ]
        return Table("slem-table", list(self.state.data), rows)
