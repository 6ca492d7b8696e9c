"""The geometry of one level of a map. Unit ``y * side + x`` lies in row y and column x."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from picsom.arrays import Floats, Ints

BRANCHING = 4
"""Each unit has this many children along each axis."""
SEARCH_MARGIN = 4
"""How far around a unit's children the level below is searched."""
HALF_LENGTHS = {4: 1, 16: 2, 64: 4, 256: 8}
"""The low-pass kernel's half-length for each side."""


@dataclass(frozen=True)
class Grid:
    side: int
    toroidal: bool = False

    @property
    def size(self) -> int:
        return self.side**2

    def density(self, units: Ints) -> Floats:
        """(side, side): the share of ``units`` that falls on each unit. All zero when there are none."""
        counts = np.bincount(np.ravel(units).astype(np.intp), minlength=self.size)
        return (counts.astype(np.float32) / max(np.size(units), 1)).reshape(self.side, self.side)

    def low_pass(self, field: Floats) -> Floats:
        """Blur (..., side, side) with a separable triangular kernel, renormalised at the borders."""
        kernel = _low_pass_kernel(self)
        return kernel @ field @ kernel.T

    def apart(self, first: Floats | Ints, second: Floats | Ints) -> Floats:
        """The distance between positions along one axis."""
        gap = np.abs(np.subtract(first, second, dtype=np.float32))
        return np.minimum(gap, self.side - gap) if self.toroidal else gap

    def triangle(self, centres: Floats | Ints, reach: float) -> Floats:
        """(len(centres), side): weights along one axis that sum to one and end ``reach`` from each centre."""
        weights = (1 - self.apart(centres[:, None], np.arange(self.side)) / np.float32(reach)).clip(0)
        return weights / weights.sum(1, keepdims=True)

    def search_windows(self) -> Ints:
        """(units of the level above, window): each one's children, and their neighbours, on this level."""
        return _search_windows(self)


@cache
def _low_pass_kernel(grid: Grid) -> Floats:
    return grid.triangle(np.arange(grid.side), HALF_LENGTHS[grid.side] + 1)


@cache
def _search_windows(grid: Grid) -> Ints:
    width = min(BRANCHING + 2 * SEARCH_MARGIN, grid.side)
    starts = np.arange(0, grid.side, BRANCHING) - SEARCH_MARGIN
    if not grid.toroidal:
        starts = starts.clip(0, grid.side - width)
    spans = (starts[:, None] + np.arange(width)) % grid.side
    windows = spans[:, None, :, None] * grid.side + spans[None, :, None, :]
    return windows.reshape(-1, width**2).astype(np.uint16)
