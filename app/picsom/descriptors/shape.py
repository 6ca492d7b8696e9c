"""MPEG-7 Region Shape: the angular radial transform of a segment's mask."""

from functools import cache

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.disk import magnitudes, polar_basis

ORDERS = [(n, m) for m in range(12) for n in range(3)]
"""(radial, angular)"""


@cache
def _basis() -> Floats:
    return polar_basis(lambda n, _, distance: (2 if n else 1) * np.cos(np.pi * n * distance), ORDERS)


def region_shape(scene: Scene) -> Floats:
    """The coefficients' magnitudes, divided by the first, which is the area and is left out: (nodes, 35)."""
    sizes = magnitudes(scene.silhouettes, _basis())
    return sizes[:, 1:] / sizes[:, :1]


SHAPE = Descriptor("shape", "MPEG-7 Region Shape", len(ORDERS) - 1, from_segments(region_shape))
