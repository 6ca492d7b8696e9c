"""Fourier descriptors of a segment's contour (Viitaniemi and Laaksonen, equation 3)."""

import numpy as np

from picsom.arrays import Bools, Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.jit import njit

SAMPLES = 256
ORDERS = np.array([-1, *(sign * order for order in range(2, 9) for sign in (1, -1))])
"""The coefficients kept. The zeroth is the contour's place and the first its size."""


@njit(cache=True, nogil=True)
def _follow(mask: Bools, y: int, x: int, seen: Bools, points: Floats) -> tuple[int, int]:
    """Walk clockwise along the pixel sides from the top of pixel ``y, x``, round to it again.

    Writes each side's middle to ``points``. Returns their number and the area enclosed,
    which is negative for a hole. Pixels that touch at a corner belong together.
    """
    row, column, down, right = y, x, 0, 1
    count = area = 0
    while count == 0 or row != y or column != x or right != 1:
        seen[row, column] |= right == 1
        points[count, 0], points[count, 1] = column + down / 2, row - right / 2
        count += 1
        area += down * column + (down == 1)
        if mask[row + down - right, column + right + down]:
            row, column, down, right = row + down - right, column + right + down, -right, down
        elif mask[row + down, column + right]:
            row, column = row + down, column + right
        else:
            down, right = right, -down
    return count, area


@njit(cache=True, nogil=True)
def _follow_largest(mask: Bools, seen: Bools, points: Floats) -> int:
    largest = top = left = 0
    for y in range(1, mask.shape[0]):
        for x in range(mask.shape[1]):
            if mask[y, x] > mask[y - 1, x] and not seen[y, x]:
                area = _follow(mask, y, x, seen, points)[1]
                if area > largest:
                    largest, top, left = area, y, x
    return _follow(mask, top, left, seen, points)[0]


def outer_contour(mask: Bools) -> Floats:
    """The outline of the piece that encloses most, as the (x, y) of the middle of each pixel side."""
    height, width = mask.shape
    padded = np.zeros((height + 2, width + 2), bool)
    padded[1:-1, 1:-1] = mask
    points = np.empty((4 * mask.size, 2))
    return points[: _follow_largest(padded, np.zeros_like(padded), points)] - 1


def _rounded(contour: Floats) -> Floats:
    """Undo any stretch and shear: make the enclosed area spread alike in all directions.

    ``contour`` is closed: its last point is its first. Affine copies of a shape come out as
    scaled, turned or mirrored copies of one another.
    """
    here, ahead = contour[:-1], contour[1:]
    # The moments of the triangles between the origin and each side.
    areas = here[:, 0] * ahead[:, 1] - here[:, 1] * ahead[:, 0]
    shares, both = areas / areas.sum(), here + ahead
    centroid = shares @ both / 3
    second = sum((corner.T * shares) @ corner for corner in (here, ahead, both)) / 12
    (xx, xy), (_, yy) = second - centroid[:, None] * centroid
    # The inverse of the covariance's Cholesky factor, up to scale.
    return contour @ np.array([[np.sqrt(xx * yy - xy**2), -xy], [0, xx]])


def _sampled(contour: Floats) -> Floats:
    """SAMPLES points at equal steps of arc length along the rounded contour: (2, SAMPLES)."""
    ring = np.concatenate([contour[-1:], contour, contour[:2]])
    # Smooth the pixel staircase, which would make slanted stretches count as longer.
    x, y = _rounded(ring[:-2] + ring[1:-1] + ring[2:]).T
    lengths = np.zeros(len(x))
    lengths[1:] = np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).cumsum()
    steps = np.arange(SAMPLES) * (lengths[-1] / SAMPLES)
    return np.array([np.interp(steps, lengths, x), np.interp(steps, lengths, y)])


def fourier_contour(scene: Scene) -> Floats:
    """The coefficients' magnitudes relative to the largest, each times its order squared: (nodes, 15)."""
    points = np.stack([_sampled(outer_contour(cutout.mask)) for cutout in scene.cutouts])
    sizes = np.abs(np.fft.fft(points[:, 0] + 1j * points[:, 1]))
    return sizes[:, ORDERS] / sizes[:, 1:].max(axis=1, keepdims=True) * ORDERS**2


FOURIER = Descriptor("fourier", "Fourier contour", len(ORDERS), from_segments(fourier_contour))
