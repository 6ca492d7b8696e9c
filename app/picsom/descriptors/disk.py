"""Shapes fitted inside the unit disk, and their moments there. Region Shape and Zernike share these."""

from collections.abc import Callable, Sequence

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.descriptors.cutout import overlaps

SIDE = 64
"""Cells along the disk's diameter."""


def silhouette(mask: Bools) -> Floats:
    """The share of each cell that the mask covers: (SIDE, SIDE).

    The disk is centred on the mask's centroid and reaches its farthest pixel corner.
    Every row and column at the mask's edge must hold a pixel, as in a cutout.
    """
    height, width = mask.shape
    filled = mask.astype(np.float32)
    per_row, per_column = filled @ np.ones(width, np.float32), np.ones(height, np.float32) @ filled
    rows, columns = np.arange(height), np.arange(width)
    y, x = per_row @ (rows + 0.5) / per_row.sum(), per_column @ (columns + 0.5) / per_row.sum()
    across = np.maximum(x - mask.argmax(axis=1), width - mask[:, ::-1].argmax(axis=1) - x)
    radius = np.hypot(across, np.abs(rows + 0.5 - y) + 0.5)[per_row > 0].max()
    down = overlaps(y - radius, y + radius, SIDE, height)
    right = overlaps(x - radius, x + radius, SIDE, width)
    return down @ filled @ right.T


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
