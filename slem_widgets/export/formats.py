"""The forms in which work leaves the explorer."""

from collections.abc import Callable
from dataclasses import dataclass

from slem.drawing.tikz import to_tikz
from slem.formats.write_dagitty import to_dagitty
from slem.formats.write_dot import to_dot
from slem.formats.write_lavaan import to_lavaan
from slem_widgets.export.script import script
from slem_widgets.present.graph import dag_svg
from slem_widgets.present.report import report_html
from slem_widgets.saving.study import Study
from slem_widgets.state.analysis import Analysis


@dataclass(frozen=True)
class Format:
    label: str
    file_name: str
    write: Callable[[Analysis], str]


def _report(analysis: Analysis) -> str:
    return report_html(analysis, script(analysis))


def _study(analysis: Analysis) -> str:
    return Study(analysis.document, analysis.options).to_bytes().decode()


def _of_dag(write: Callable[..., str]) -> Callable[[Analysis], str]:
    return lambda analysis: write(analysis.document.marked_dag())


FORMATS = {
    "code": Format("Python", "analysis.py", script),
    "dagitty": Format("DAGitty", "dag.dagitty", _of_dag(to_dagitty)),
    "lavaan": Format("lavaan", "model.lav", _of_dag(to_lavaan)),
    "dot": Format("DOT", "dag.dot", _of_dag(to_dot)),
    "tikz": Format("TikZ", "dag.tex", _of_dag(to_tikz)),
    "svg": Format("SVG", "dag.svg", lambda analysis: str(dag_svg(analysis))),
    "study": Format("Study file", "study.json", _study),
    "report": Format("Report", "report.html", _report),
}
