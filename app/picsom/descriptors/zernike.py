"""Zernike moments of a segment's mask (Viitaniemi and Laaksonen, equations 4 to 6)."""

from functools import cache
from math import comb

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.disk import SIDE, magnitudes, polar_basis

HIGHEST_ORDER = 8
ORDERS = [(n, m) for n in range(HIGHEST_ORDER + 1) for m in range(n % 2, n + 1, 2) if n != 1]
"""(order, repetition). About the centroid, the moment of order 1 is always zero."""


def radial_polynomial(n: int, m: int, distance: Floats) -> Floats:
    """Equation 6, with its factorials written as binomial coefficients. The sum runs to (n − m) / 2."""
    last = (n - m) // 2
    terms = [
        (-1) ** s * comb(n - s, s) * comb(n - 2 * s, last - s) * distance ** (n - 2 * s)
        for s in range(last + 1)
    ]
    return np.sum(terms, axis=0)


@cache
def _basis() -> Floats:
    cell_area = (2 / SIDE) ** 2
    return polar_basis(lambda n, m, at: (n + 1) / np.pi * cell_area * radial_polynomial(n, m, at), ORDERS)


def zernike_moments(scene: Scene) -> Floats:
    """The moments' magnitudes: (nodes, 24). The first is the share of the disk that the segment fills."""
    return magnitudes(scene.silhouettes, _basis())


ZERNIKE = Descriptor("zernike", "Zernike moments", len(ORDERS), from_segments(zernike_moments))
