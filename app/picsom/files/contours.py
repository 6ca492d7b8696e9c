"""Trace the borders of a mask. scikit-image's way takes a second for a large picture, and one to import."""

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.jit import njit


def contours(mask: Bools, tolerance: float) -> list[Floats]:
    """(corners, 2) of x and y for each border, the outer one first. Pixel (0, 0) spans 0 to 1."""
    padded = np.pad(mask, 1)
    untraced = padded & ~np.roll(padded, 1, axis=0)
    rings = []
    for start in np.flatnonzero(untraced).tolist():
        if untraced.flat[start]:
            ring = _follow(padded, untraced, *divmod(start, padded.shape[1])) - 1
            fewer = ring[_simplify(ring, tolerance)]
            rings.append((fewer if len(fewer) > 3 else ring)[:-1])
    return rings


@njit(cache=True, nogil=True)
def _follow(mask: Bools, untraced: Bools, row: int, column: int) -> Floats:
    """Crack following from a pixel's top side, with the inside on the right: the middle of each side passed.

    The ring is closed by its first point. Pixels that meet only at a corner are apart.
    """
    x, y, dx, dy = column, row, 1, 0
    points = [(x + 0.5, y + 0.0)]
    while True:
        if dx == 1:
            untraced[y, x] = False
        x, y = x + dx, y + dy
        if not mask[y + (dy + dx - 1) // 2, x + (dx - dy - 1) // 2]:  # ahead, to the right
            dx, dy = -dy, dx
        elif mask[y + (dy - dx - 1) // 2, x + (dx + dy - 1) // 2]:  # ahead, to the left
            dx, dy = dy, -dx
        points.append((x + dx / 2, y + dy / 2))
        if x == column and y == row and dx == 1:
            return np.array(points)


@njit(cache=True, nogil=True)
def _simplify(points: Floats, tolerance: float) -> Bools:
    """Which points the algorithm of Douglas and Peucker (1973) keeps."""
    kept = np.zeros(len(points), np.bool_)
    kept[0] = kept[-1] = True
    spans = [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        dx, dy = points[last, 0] - points[first, 0], points[last, 1] - points[first, 1]
        farthest, most = 0, tolerance**2
        for place in range(first + 1, last):
            x, y = points[place, 0] - points[first, 0], points[place, 1] - points[first, 1]
            along = min(max((x * dx + y * dy) / max(dx**2 + dy**2, 1e-9), 0.0), 1.0)
            squared = (x - along * dx) ** 2 + (y - along * dy) ** 2
            if squared > most:
                farthest, most = place, squared
        if farthest:
            kept[farthest] = True
            spans += [(first, farthest), (farthest, last)]
    return kept
