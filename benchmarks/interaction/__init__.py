"""How soon the picture follows the mouse in Chromium."""

from benchmarks.interaction.timing import timed

OPEN = "ex = Explorer(study.data, study.dag, 'X', 'Y', 'RM', var_types=study.var_types, k=6)"

__all__ = ["OPEN", "timed"]
