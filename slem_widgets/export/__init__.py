"""Taking work out of the explorer: the DAG as text, the analysis as code, and the report."""

from slem_widgets.export.methods import ExportMethods

__all__ = ["ExportMethods"]
