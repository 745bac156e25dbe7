"""Keeping a study in a file, and keeping unsaved drawings across reruns of a cell."""

from slem_widgets.saving.keeper import Keeper
from slem_widgets.saving.panel import SavingPanel

__all__ = ["Keeper", "SavingPanel"]
