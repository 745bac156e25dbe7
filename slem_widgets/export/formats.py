"""The forms in which work leaves the explorer."""

from collections.abc import Callable
from dataclasses import dataclass

import slem
from slem_widgets.export.report import report_html
from slem_widgets.export.scene import Scene
from slem_widgets.export.script import script
from slem_widgets.saving.study import Study


@dataclass(frozen=True)
class Format:
    label: str
    file_name: str
    write: Callable[[Scene], str]


def _drawing(scene: Scene) -> str:
    return slem.to_svg(scene.document.marked_dag(), effects=scene.snapshot.path_effects)


def _study(scene: Scene) -> str:
    return Study(scene.document, scene.options).to_bytes().decode()


def _of_dag(write: Callable[..., str]) -> Callable[[Scene], str]:
    return lambda scene: write(scene.document.marked_dag())


FORMATS = {
    "code": Format("Python", "analysis.py", script),
    "dagitty": Format("DAGitty", "dag.dagitty", _of_dag(slem.to_dagitty)),
    "lavaan": Format("lavaan", "model.lav", _of_dag(slem.to_lavaan)),
    "dot": Format("DOT", "dag.dot", _of_dag(slem.to_dot)),
    "tikz": Format("TikZ", "dag.tex", _of_dag(slem.to_tikz)),
    "svg": Format("SVG", "dag.svg", _drawing),
    "study": Format("Study file", "study.json", _study),
    "report": Format("Report", "report.html", report_html),
}
