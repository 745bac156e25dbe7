"""Building a matrix from its columns."""

from collections.abc import Sequence

import numpy as np


def side_by_side(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Like `np.hstack`, but each column lies in one piece, which is several times quicker."""
    joined = np.empty((len(blocks[0]), sum(block.shape[1] for block in blocks)), order="F")
    return np.concatenate(blocks, axis=1, out=joined)
