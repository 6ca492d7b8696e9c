"""ISODATA: k-means that splits wide clusters, joins close ones and drops tiny ones."""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.jit import njit
from picsom.segmentation.merging import add_up

CLUSTERS = 15
SAMPLE = 1024
ROUNDS = 10
SETTLING_ROUNDS = 3
SMALLEST_SHARE = 0.004


def isodata(points: Floats, resolution: float) -> Ints:
    """The cluster of each of ``points`` (n, features), float32, from centres fitted on a sample.

    A cluster whose spread is within ``resolution`` is not split, and centres that close are joined.
    """
    # Steps of the golden ratio cover the image evenly whatever its width.
    picks = (np.arange(min(SAMPLE, len(points))) * (np.sqrt(5) - 1) / 2 % 1 * len(points)).astype(int)
    sample = points[picks] if len(points) > SAMPLE else points
    powers = np.hstack([sample, sample**2])
    centres = sample[:1]
    for done in range(ROUNDS):
        sums, sizes = add_up(_nearest(sample, centres), powers, len(centres))
        kept = sizes > SMALLEST_SHARE * len(sample)
        means = sums[kept] / sizes[kept, None]
        centres, squares = means[:, : sample.shape[1]], means[:, sample.shape[1] :]
        if done < ROUNDS - SETTLING_ROUNDS:
            spreads = np.sqrt((squares - centres**2).clip(0))
            # Of two close centres one goes; the next round moves the other to their joint mean.
            apart = ~np.tril(np.linalg.norm(centres[:, None] - centres, axis=2) < resolution, -1).any(1)
            centres = _split(centres[apart], spreads[apart], resolution)
        centres = centres.astype(np.float32)
    return _nearest(points, centres)


def _split(centres: Floats, spreads: Floats, resolution: float) -> Floats:
    """Halve the widest clusters along their widest axis, while there is room for more."""
    widths = spreads.max(1)
    widest = np.argsort(-widths, kind="stable")[: CLUSTERS - len(centres)]
    widest = widest[widths[widest] > resolution]
    shifts = np.zeros_like(centres)
    shifts[widest, spreads[widest].argmax(1)] = widths[widest]
    return np.vstack([centres - shifts, (centres + shifts)[widest]])


@njit(cache=True, nogil=True)
def _nearest(points: Floats, centres: Floats) -> Ints:
    columns = points.T.copy()
    nearest = np.zeros(len(points), np.int32)
    least, distances = np.full(len(points), np.inf, np.float32), np.zeros(len(points), np.float32)
    for centre in range(len(centres)):
        for feature in range(len(columns)):
            value = centres[centre, feature]
            for point in range(len(points)):
                distances[point] += (columns[feature, point] - value) ** 2
        for point in range(len(points)):
            nearest[point] = centre if distances[point] < least[point] else nearest[point]
            least[point] = min(least[point], distances[point])
            distances[point] = 0
    return nearest
