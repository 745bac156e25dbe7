"""A record of which parts of the page are taken, so that a collision is a look-up."""

import numpy as np

from slem.drawing.boxes import Box

CLEARANCE = 3  # between an arrow and a box that it passes
_MOST_CELLS = 1400  # along one side of the grid


class Occupancy:
    """Squared paper that counts the boxes, and the arrows, on each cell."""

    def __init__(self, boxes: list[Box]) -> None:
        bounds = np.array([box.bounds(160) for box in boxes])
        self.origin = bounds[:, :2].min(axis=0).tolist()
        size = bounds[:, 2:].max(axis=0) - self.origin
        self.cell = max(2.0, float(size.max()) / _MOST_CELLS)
        self.shape = (size // self.cell).astype(int) + 1
        self.solid = np.zeros(self.shape, dtype=np.int16)
        self.ink = np.zeros(self.shape, dtype=np.int16)
        self.near_ink = np.zeros(self.shape // 3 + 1, dtype=np.int16)
        self.near_box = np.zeros(self.shape, dtype=bool)
        for box in boxes:
            self.block(box)
            self.near_box[self.area(box, 8)] = True

    def cells(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._along(0, points[..., 0]), self._along(1, points[..., 1])

    def area(self, box: Box, margin: float) -> tuple[slice, slice]:
        left, top, right, bottom = box.bounds(margin)
        return self._span(0, left, right), self._span(1, top, bottom)

    def block(self, box: Box, amount: int = 1) -> None:
        self.solid[self.area(box, CLEARANCE)] += amount

    def stroke(self, line: np.ndarray, amount: int) -> None:
        column, row = self.cells(line)
        self.ink[column, row] += amount
        self.near_ink[column // 3, row // 3] += amount

    def may_hold(self, spots: np.ndarray, width: float, height: float) -> np.ndarray:
        """A quick look along the top and bottom of a box at each spot, to rule most of them out."""
        columns = self._along(0, spots[:, :1] + np.arange(-width / 2, width / 2, self.cell))
        rows = self._along(1, spots[:, 1:] + [-height / 2, height / 2])
        cells = columns[:, None, :] * self.shape[1] + rows[:, :, None]
        return ~(self.ink.take(cells) + self.solid.take(cells)).any(axis=(1, 2))

    def _span(self, axis: int, low: float, high: float) -> slice:
        zero, cell = self.origin[axis], self.cell
        return slice(max(0, int((low - zero) / cell)), max(0, int((high - zero) / cell) + 1))

    def _along(self, axis: int, places: np.ndarray) -> np.ndarray:
        cells = ((places - self.origin[axis]) / self.cell).astype(int)
        return np.minimum(np.maximum(cells, 0), self.shape[axis] - 1)
