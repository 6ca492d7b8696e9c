"""What it costs to merge two adjacent regions.

A criterion summarises each region as a point, and prices a pair from the squared distance
between their points, their shares of the image and the edge strength between them.
"""

from enum import IntEnum

import numpy as np

from picsom.arrays import Floats
from picsom.jit import njit


class Criterion(IntEnum):
    MOMENTS = 0
    """Sjöberg et al., equation 4. Features: HSV, its squares and its cubes."""
    EDGES = 1
    """Viitaniemi and Laaksonen, equations 1 and 2. Features: Lab."""
    VARIANCE = 2
    """Ward's: the growth in squared error. Any features."""
    TOKENS = 3
    """The angle between mean vectors. Features: patch tokens and colour."""


# The retrieval paper leaves its b open, so it has the focusing paper's.
EDGE_WEIGHT_GAMMA = 40
SIZE_CAP_A = 0.02
SIZE_FLOOR_B = 0.002


@njit(cache=True, nogil=True, error_model="numpy")
def summarise(criterion: int, sums: Floats, sizes: Floats, region: int, points: Floats) -> None:
    """Set ``points[region]`` from the region's summed features."""
    scale = 1 / sizes[region]
    if criterion == Criterion.TOKENS:
        squares = 1e-12
        for feature in range(sums.shape[1]):
            squares += sums[region, feature] ** 2
        scale = 1 / np.sqrt(squares)
    for feature in range(sums.shape[1]):
        points[region, feature] = sums[region, feature] * scale
    if criterion == Criterion.MOMENTS:
        for channel in range(3):
            mean = sums[region, channel] * scale
            square, cube = sums[region, 3 + channel] * scale, sums[region, 6 + channel] * scale
            points[region, 3 + channel] = np.sqrt(max(square - mean**2, 0))
            points[region, 6 + channel] = np.cbrt(cube - 3 * mean * square + 2 * mean**3)


@njit(cache=True, nogil=True, error_model="numpy")
def cost(criterion: int, squared_distance: float, share: float, other_share: float, edge: float) -> float:
    smaller = min(share, other_share)
    if criterion == Criterion.MOMENTS:
        return squared_distance * (np.sqrt(smaller) + SIZE_FLOOR_B)
    if criterion == Criterion.EDGES:
        return (min(smaller, SIZE_CAP_A) + SIZE_FLOOR_B) * (
            np.sqrt(squared_distance) + EDGE_WEIGHT_GAMMA * edge
        )
    weight = share * other_share / (share + other_share)
    return squared_distance * (weight if criterion == Criterion.VARIANCE else np.sqrt(weight))
