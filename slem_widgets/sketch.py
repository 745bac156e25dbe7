"""The editor without data: a DAG can be drawn, reasoned about and saved, but has no numbers."""

from typing import Any

import networkx as nx

from slem.formats.reading import as_dag
from slem.formats.write_dagitty import to_dagitty
from slem.graph.dag import latents
from slem_widgets.editor.dag_editor import DAGEditor
from slem_widgets.present.markup import render
from slem_widgets.runtime.cells import replace_earlier_runs
from slem_widgets.saving.autosave import Autosave
from slem_widgets.saving.files import PathLike, as_path
from slem_widgets.saving.panel import SavingPanel
from slem_widgets.saving.study import read_study
from slem_widgets.state.fitter import NoData
from slem_widgets.view import View, html


class Sketch(View):
    """What a `%%dag` cell shows when it names no data. `dag` is the drawing as it stands."""

    _owns_state = True

    def __init__(self, dag: Any, path: PathLike | None = None, **question: str) -> None:
        graph = as_dag(dag)
        names = set(graph) - latents(graph)
        if path is not None and as_path(path).exists():
            names.update(read_study(as_path(path))[0].document.measured)
        self._autosave = Autosave(path, NoData(sorted(names)), graph, **question)
        super().__init__(self._autosave.state)
        replace_earlier_runs(self)

    def build(self) -> None:
        self.editor, self.saving = DAGEditor(self.state), SavingPanel(self._autosave)
        self._text = html()
        self.show(self.editor, self.saving, self._text)
        self.watch("dag treatment outcome adjusted", self._write_text)

    @property
    def dag(self) -> nx.DiGraph:
        return self.state.document.marked_dag()

    def _write_text(self) -> None:
        self._text.value = render("parts.dagitty", to_dagitty(self.dag))
