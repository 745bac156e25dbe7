"""The DAG editor: the only code that knows ipycytoscape."""

from slem_widgets.editor.dag_editor import DAGEditor

__all__ = ["DAGEditor"]
