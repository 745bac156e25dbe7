"""When a chance, of a treatment or of being followed, is too small to weigh rows by."""

import numpy as np

from slem.model import thinning

RARE = 0.025
SHARE_RARE = 0.1  # of the rows. More than this with a rare chance earns a note.


def least_chance(decisions: float) -> float:
    """The bound on a chance whose inverse is a weight.

    It stops falling where models stop learning from more rows, or one row in a tail that its model
    never saw could outweigh thousands.
    """
    count = np.clip(decisions, 3, thinning.MOST_ROWS)
    return min(5 / (np.sqrt(count) * np.log(count)), 0.1)
