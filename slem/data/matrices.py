"""Long matrices, which are built and read a block of rows at a time so that none is copied."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

Matrix = np.ndarray | sparse.csr_array

_BLOCK = 16_384  # rows; what is made from so few stays in the processor's cache
_SPARSE = 0.25


def in_blocks(rows: int) -> list[slice]:
    """At least one, even of no rows."""
    return [slice(start, start + _BLOCK) for start in range(0, max(rows, 1), _BLOCK)]


def side_by_side(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Like `np.hstack`, but each column lies in one piece, which is several times quicker."""
    joined = np.empty((len(blocks[0]), sum(block.shape[1] for block in blocks)), order="F")
    return np.concatenate(blocks, axis=1, out=joined)


def from_blocks(of_block: Callable[[slice], np.ndarray], rows: int) -> np.ndarray:
    """The array of so many `rows` whose blocks the function gives."""
    first, *later = in_blocks(rows)
    start = of_block(first)
    if not later:
        return start
    whole = np.empty_like(start, shape=(rows, *start.shape[1:]))
    whole[first] = start
    for block in later:
        whole[block] = of_block(block)
    return whole


def compact(of_block: Callable[[slice], np.ndarray], rows: int) -> Matrix:
    """Like `from_blocks`, but sparse if it is long and mostly zeros, as categories make it."""
    blocks = in_blocks(rows)
    if blocks[1:] and (of_block(blocks[0]) != 0).mean() < _SPARSE:
        return sparse.vstack([sparse.csr_array(of_block(block)) for block in blocks])
    return from_blocks(of_block, rows)


def gram(matrix: Matrix, weights: np.ndarray) -> np.ndarray:
    """The weighted sums of the columns' products."""
    total = np.zeros((matrix.shape[1],) * 2)
    for block in in_blocks(len(weights)):
        part = matrix[block] * np.sqrt(weights[block, None])
        total = total + part.T @ part
    return total


def squared_lengths(matrix: Matrix, transform: np.ndarray) -> np.ndarray:
    """Those of the rows of `matrix @ transform`."""

    def of_block(block: slice) -> np.ndarray:
        part = matrix[block] @ transform
        return np.einsum("ij,ij->i", part, part)

    return from_blocks(of_block, matrix.shape[0])


def totals(
    values: Matrix, labels: np.ndarray, least: int = 0, factors: np.ndarray | None = None
) -> Matrix:
    """The sum of the rows, times their `factors`, for each label and for at `least` so many."""
    if sparse.issparse(values):
        factors = np.ones(len(labels)) if factors is None else factors
        return sparse.csr_array((factors, (labels, np.arange(len(labels))))) @ values
    sums = np.empty((max(labels.max(initial=-1) + 1, least), values.shape[1]), order="F")
    for total, column in zip(sums.T, values.T, strict=True):
        total[:] = np.bincount(labels, column if factors is None else column * factors, len(total))
    return sums
