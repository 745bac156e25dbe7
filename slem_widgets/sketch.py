"""The editor without data: a DAG can be drawn, reasoned about and saved, but has no numbers."""

from typing import Any

import networkx as nx

from slem.formats.reading import as_dag
from slem.graph.dag import latents
from slem_widgets.editor.dag_editor import DAGEditor
from slem_widgets.export.methods import ExportMethods
from slem_widgets.export.panel import ExportPanel
from slem_widgets.present.markup import render
from slem_widgets.runtime.cells import replace_earlier_runs
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.files import PathLike, as_path
from slem_widgets.saving.panel import SavingPanel
from slem_widgets.saving.study import read_study
from slem_widgets.state.fitter import NoData
from slem_widgets.view import box, html


class Sketch(ExportMethods):
    """What a `%%dag` cell shows when it names no data. `dag` is the drawing as it stands."""

    _owns_state = True

    def __init__(self, dag: Any, path: PathLike | None = None, **question: Any) -> None:
        graph = as_dag(dag)
        names = set(graph) - latents(graph)
        if path is not None and as_path(path).exists():
            names.update(read_study(as_path(path))[0].document.measured)
        self.autosave = Autosave(path, NoData(sorted(names)), graph, **question)
        super().__init__(self.autosave.state)
        replace_earlier_runs(self)

    def build(self) -> None:
        self.editor, self.saving = DAGEditor(self.state), SavingPanel(self.autosave)
        self.exports = ExportPanel(self.state)
        hint = html(text=render("parts.small", "For estimates, name a data frame: %%dag data"))
        self.add_class("slem-sketch")
        drawing = box("slem-drawing", self.editor, self.saving)
        self.show(drawing, box("slem-texts", self.exports, hint))

    @property
    def dag(self) -> nx.DiGraph:
        return self.state.document.marked_dag()
