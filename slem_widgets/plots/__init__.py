"""The plots. Each takes an Explorer or an ExplorerState, and can sit in any layout."""

from slem_widgets.plots.distribution import DistributionPlot
from slem_widgets.plots.effect import EffectPlot
from slem_widgets.plots.moderation import ModerationPlot
from slem_widgets.plots.overlap import OverlapPlot

__all__ = ["DistributionPlot", "EffectPlot", "ModerationPlot", "OverlapPlot"]
