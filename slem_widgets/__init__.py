"""Notebook widgets for slem: draw a DAG, drag a slider, see the effect."""

from slem_widgets.classroom.room import Classroom
from slem_widgets.editor.dag_editor import DAGEditor
from slem_widgets.explorer import Explorer
from slem_widgets.export.panel import ExportPanel
from slem_widgets.magic import load_ipython_extension
from slem_widgets.panels.assumptions import AssumptionsPanel
from slem_widgets.panels.benefits import BalancePanel, BenefitsPanel
from slem_widgets.panels.design import DesignPanel
from slem_widgets.panels.headline import DetailsPanel, Headline
from slem_widgets.panels.mediation import MediationPanel
from slem_widgets.panels.question_bar import QuestionBar
from slem_widgets.panels.sliders import Sliders
from slem_widgets.panels.status import StatusLine
from slem_widgets.panels.tables import ModelsPanel, PathsPanel
from slem_widgets.plots.views import DistributionPlot, EffectPlot, ModerationPlot, OverlapPlot
from slem_widgets.runtime.colab import adapt_to_colab
from slem_widgets.state.explorer_state import ExplorerState

adapt_to_colab()

__all__ = [
    "AssumptionsPanel",
    "BalancePanel",
    "BenefitsPanel",
    "Classroom",
    "DAGEditor",
    "DesignPanel",
    "DetailsPanel",
    "DistributionPlot",
    "EffectPlot",
    "Explorer",
    "ExplorerState",
    "ExportPanel",
    "Headline",
    "MediationPanel",
    "ModelsPanel",
    "ModerationPlot",
    "OverlapPlot",
    "PathsPanel",
    "QuestionBar",
    "Sliders",
    "StatusLine",
    "load_ipython_extension",
]
