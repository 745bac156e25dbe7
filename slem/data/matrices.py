"""Building a matrix from its columns, and reading a long one a block of rows at a time."""

from collections.abc import Sequence

import numpy as np

_BLOCK = 250_000


def in_blocks(rows: int) -> list[slice]:
    """At least one, even of no rows."""
    return [slice(start, start + _BLOCK) for start in range(0, max(rows, 1), _BLOCK)]


def side_by_side(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Like `np.hstack`, but each column lies in one piece, which is several times quicker."""
    joined = np.empty((len(blocks[0]), sum(block.shape[1] for block in blocks)), order="F")
    return np.concatenate(blocks, axis=1, out=joined)
