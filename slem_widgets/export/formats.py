"""The forms in which work leaves the explorer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import networkx as nx

from slem.drawing.svg import to_svg
from slem.drawing.tikz import to_tikz
from slem.errors import SlemError
from slem.formats.write_dagitty import to_dagitty
from slem.formats.write_dot import to_dot
from slem.formats.write_lavaan import to_lavaan
from slem_widgets.export.script import drawing_script, script
from slem_widgets.present.diagram import dag_svg
from slem_widgets.present.for_readers import ForReaders
from slem_widgets.present.report import report_html
from slem_widgets.present.shared_page import shared_page
from slem_widgets.saving.study import Study
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.explorer_state import ExplorerState


@dataclass(frozen=True)
class Format:
    """Written from the analysis where there are data, and otherwise from the drawing."""

    label: str
    file_name: str
    of_analysis: Callable[[Analysis], str] | None = None
    of_drawing: Callable[[nx.DiGraph], str] | None = None

    def suits(self, state: ExplorerState) -> bool:
        return self.of_drawing is not None or state.data is not None

    def writer(self, state: ExplorerState) -> Callable[[], str]:
        """What writes this moment's text. A job can call it."""
        if self.of_analysis and state.data is not None:
            return partial(self.of_analysis, state.analysis())
        state.require_open()
        if self.of_drawing is None:
            raise SlemError(f"{self.file_name} needs data. Name a data frame, as in: %%dag data")
        return partial(self.of_drawing, state.document.marked_dag())


def _report(analysis: Analysis) -> str:
    return report_html(analysis, script(analysis))


def _drawing(analysis: Analysis) -> str:
    return str(dag_svg(ForReaders.of(analysis)))


def _study(analysis: Analysis) -> str:
    return Study(analysis.document, analysis.options, sample=analysis.sample).to_bytes().decode()


TEXTS = {
    "code": Format("Python", "analysis.py", script, drawing_script),
    "dagitty": Format("DAGitty", "dag.dagitty", of_drawing=to_dagitty),
    "lavaan": Format("lavaan", "model.lav", of_drawing=to_lavaan),
    "dot": Format("DOT", "dag.dot", of_drawing=to_dot),
    "tikz": Format("TikZ", "dag.tex", of_drawing=to_tikz),
    "svg": Format("SVG", "dag.svg", _drawing, to_svg),
    "study": Format("Study file", "study.json", _study),
}
# These take a while, so the Export tab writes them only when asked.
PAGES = {
    "report": Format("Report", "report.html", _report),
    "page": Format("Page with sliders", "explorer.html", shared_page),
}
FORMATS = TEXTS | PAGES
