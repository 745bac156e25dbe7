"""A challenge's two ends: the data to look at before committing, and the marking after."""

import ipywidgets as widgets
import networkx as nx

import slem
from slem_widgets.classroom.controls import ScenarioView
from slem_widgets.classroom.model import ScenarioState, true_dag
from slem_widgets.style import escape

PREVIEW_ROWS = 8


class ChallengePanel(ScenarioView):
    def __init__(self, scenario: ScenarioState) -> None:
        super().__init__(scenario)
        self.text = widgets.HTML()
        self._marked: object = None
        self._marked_drawing: object = None
        self.show(self.text)
        self.follow(self._draw_text, "data edges adjusted")

    def _draw_text(self) -> None:
        feedback, state = self.scenario.feedback, self.state
        if feedback is None:
            self.text.value = self._data()
            return
        drawing = (state.edges, state.adjusted)
        if feedback is not self._marked:
            self._marked, self._marked_drawing = feedback, drawing
        heading = "✓ Your analysis is sound." if feedback.right else "✗ Your analysis misleads."
        arrows = "".join(
            f'<li class="{"slem-warning" if mistake.mattered else ""}">'
            f"{escape(mistake.sentence())}</li>"
            for mistake in feedback.mistakes
        )
        changed = drawing != self._marked_drawing
        note = '<p class="slem-note">This is about your last commit. You have edited since.</p>'
        self.text.value = (
            f'<div class="slem-feedback"><div role="status"><p><b>{heading}</b> '
            f"{escape(feedback.verdict)}</p><ul>{arrows or '<li>Every arrow is right.</li>'}</ul>"
            f"{note if changed else ''}</div><figure>{self._true_picture()}"
            '<figcaption class="slem-note">The true DAG</figcaption></figure></div>'
        )

    def _true_picture(self) -> str:
        """In the student's own layout where it holds every variable, to compare at a glance."""
        true = true_dag(self.scenario.definition)
        if set(true) <= set(self.state.dag):
            nx.set_node_attributes(true, dict(self.state.dag.nodes(data="pos")), "pos")
        return slem.to_svg(true, title="The true DAG")

    def _data(self) -> str:
        table = self.state.data.head(PREVIEW_ROWS).to_html(
            index=False, border=0, classes="slem-table", float_format="{:.4g}".format
        )
        summary = f"The data: first {PREVIEW_ROWS} of {len(self.state.data):,} rows"
        return f'<details class="slem-data"><summary>{summary}</summary>{table}</details>'
