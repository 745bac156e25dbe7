"""Long matrices, which are built and read a block of rows at a time so that none is copied."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array

_BLOCK = 16_384  # rows; what is made from so few stays in the processor's cache
_MOST_FULL_CELLS = 4_000_000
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
    """Like `from_blocks`, for columns of about unit size, to be read by the functions below.

    A large one is kept to seven digits, and sparse if it is mostly zeros, as categories make it.
    """
    first, *later = in_blocks(rows)
    start = of_block(first)

    def part(block: slice) -> np.ndarray:
        return start if block == first else of_block(block)

    if rows * start.shape[1] <= _MOST_FULL_CELLS:
        return from_blocks(part, rows)
    if (start != 0).mean() > _SPARSE:
        return from_blocks(lambda block: part(block).astype(np.float32), rows)
    return sparse.vstack([sparse.csr_array(part(b), dtype=np.float32) for b in (first, *later)])


def times(matrix: Matrix, right: np.ndarray) -> np.ndarray:
    return from_blocks(lambda block: _read(matrix, block) @ right, matrix.shape[0])


def products(matrix: Matrix, weights: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The weighted sums of its columns' products with `other`, which has as many rows."""
    blocks = in_blocks(len(weights))
    return np.sum([_read(matrix, b).T @ (other[b].T * weights[b]).T for b in blocks], axis=0)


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
        part = _read(matrix, block) @ transform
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


def _read(matrix: Matrix, block: slice) -> Matrix:
    return matrix[block].astype(float, copy=False)
