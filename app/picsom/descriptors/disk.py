"""Shapes fitted inside the unit disk, and their moments there. Region Shape and Zernike share these."""

from collections.abc import Callable, Sequence

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.jit import njit

SIDE = 64
"""Cells along the disk's diameter."""


@njit(cache=True, nogil=True)
def _enclosing_disk(mask: Bools) -> tuple[float, float, float]:
    """The centroid's y and x, and the distance from it to the farthest pixel corner."""
    height, width = mask.shape
    area = rows = columns = 0
    for row in range(height):
        for column in range(width):
            area += mask[row, column]
            rows += mask[row, column] * row
            columns += mask[row, column] * column
    y, x, farthest = rows / area + 0.5, columns / area + 0.5, 0.0
    for row in range(height):
        left, right = 0, width
        while left < right and not mask[row, left]:
            left += 1
        while left < right and not mask[row, right - 1]:
            right -= 1
        if left < right:
            farthest = max(farthest, max(x - left, right - x) ** 2 + (abs(row + 0.5 - y) + 0.5) ** 2)
    return y, x, np.sqrt(farthest)


@njit(cache=True, nogil=True)
def _draw(mask: Bools, cells: Floats) -> None:
    """Add to ``cells``, (SIDE, SIDE), the share of each that the mask covers, one run of pixels at a time."""
    height, width = mask.shape
    y, x, radius = _enclosing_disk(mask)
    scale = SIDE / 2 / radius
    for row in range(height):
        top = (row - y + radius) * scale
        column = 0
        while column < width:
            start = column
            while column < width and mask[row, column]:
                column += 1
            if column > start:
                left, right = (start - x + radius) * scale, (column - x + radius) * scale
                for down in range(int(top), min(int(top + scale) + 1, SIDE)):
                    share = min(top + scale, down + 1) - max(top, down)
                    for across in range(int(left), min(int(right) + 1, SIDE)):
                        cells[down, across] += share * (min(right, across + 1) - max(left, across))
            while column < width and not mask[row, column]:
                column += 1


def silhouettes(masks: Sequence[Bools]) -> Floats:
    """Each mask, fitted inside the disk and resampled by area: (masks, SIDE²)."""
    cells = np.zeros((len(masks), SIDE, SIDE), np.float32)
    for mask, own in zip(masks, cells, strict=True):
        _draw(mask, own)
    return cells.reshape(len(masks), -1)


def polar_basis(radial: Callable[[int, int, Floats], Floats], orders: Sequence[tuple[int, int]]) -> Floats:
    """``radial(n, m, ρ) · exp(imθ)`` at each cell's centre, for each order (n, m): (2, cells, orders).

    The real parts come first, then the imaginary ones.
    """
    centres = (np.arange(SIDE) + 0.5) / SIDE * 2 - 1
    points = (centres + 1j * centres[:, None]).ravel()
    # A cell on the rim can hold some of the shape although its centre is outside.
    distance, angle = np.minimum(np.abs(points), 1), np.angle(points)
    basis = np.stack([radial(n, m, distance) * np.exp(1j * m * angle) for n, m in orders], axis=1)
    return np.stack([basis.real, basis.imag]).astype(np.float32)


def magnitudes(silhouettes: Floats, basis: Floats) -> Floats:
    """The size of each moment, which turning or mirroring a shape leaves alone: (nodes, orders)."""
    return np.hypot(*(silhouettes @ basis))
