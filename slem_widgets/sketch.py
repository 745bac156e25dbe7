"""The editor without data: a DAG can be drawn, reasoned about and saved, but has no numbers."""

from typing import Any

import ipywidgets as widgets
import networkx as nx
import pandas as pd

import slem
from slem.graph.dag import latents
from slem_widgets.cells import replace_earlier_runs
from slem_widgets.document import Document, History
from slem_widgets.editor import DAGEditor
from slem_widgets.saving import Keeper, SavingPanel
from slem_widgets.saving.files import PathLike
from slem_widgets.saving.study import read_study
from slem_widgets.state import ExplorerState
from slem_widgets.style import escape
from slem_widgets.view import View


class SketchState(ExplorerState):
    """Takes each edit as it is, and fits nothing. Its frame only lists the variables' names."""

    def _apply(self, document: Document, history: History, source: Any = None) -> None:
        self.document, self._history = document, history
        self._publish(
            **document.values(),
            edges=sorted(document.dag.edges),
            data=self._source.data,
            can_undo=bool(history.past),
            can_redo=bool(history.future),
            error="",
            failure=None,
        )


class Sketch(View):
    """What a `%%dag` cell shows when it names no data. `dag` is the drawing as it stands."""

    def __init__(self, dag: Any, path: PathLike | None = None, **question: str) -> None:
        graph, keeper = slem.as_dag(dag), Keeper(path, SketchState)
        names = set(graph) - latents(graph)
        if keeper.path is not None and keeper.path.exists():
            names.update(read_study(keeper.path)[0].document.measured)
        # The state checks its DAG against a frame. These rows are never fitted or shown.
        columns = pd.DataFrame(dict.fromkeys(sorted(names), range(20)), index=range(20))
        super().__init__(keeper.open(columns, graph, **question))
        self.editor, self.saving = DAGEditor(self.state), SavingPanel(self.state, keeper)
        self._text = widgets.HTML()
        self.show(self.editor, self.saving, self._text)
        self.watch("dag treatment outcome adjusted", self._write_text)
        replace_earlier_runs(self)

    @property
    def dag(self) -> nx.DiGraph:
        return self.state.document.marked_dag()

    def close(self) -> None:
        super().close()
        if hasattr(self, "state"):
            self.state.close()

    def _write_text(self) -> None:
        self._text.value = (
            "<details><summary>This drawing as DAGitty text. For estimates, name a data frame: "
            "<code>%%dag data</code></summary>"
            f"<pre>{escape(slem.to_dagitty(self.dag))}</pre></details>"
        )
