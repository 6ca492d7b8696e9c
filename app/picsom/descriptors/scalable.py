"""MPEG-7 Scalable Color: the Haar transform of an HSV histogram."""

from functools import cache

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.sums import histograms

LEVELS = (16, 4, 4)
"""Of hue, saturation and value."""
KEPT = (8, 2, 4)
"""The resolution that the standard's first 64 coefficients hold."""


def haar(size: int) -> Floats:
    """The orthonormal Haar basis of a power of two, coarsest row first: (size, size)."""
    if size == 1:
        return np.ones((1, 1))
    return np.vstack([np.kron(haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]) / np.sqrt(2)


@cache
def _transform() -> Floats:
    hue, saturation, value = (haar(levels)[:kept] for levels, kept in zip(LEVELS, KEPT, strict=True))
    return np.kron(np.kron(hue, saturation), value).T


def scalable_color(scene: Scene) -> Floats:
    """(nodes, 64)"""
    bins = np.zeros(scene.rgb.shape[:2], np.uint8)
    for channel, levels in enumerate(LEVELS):
        bins = bins * levels + np.minimum((scene.hsv[..., channel] * levels).astype(np.uint8), levels - 1)
    shares = histograms(scene.segmentation, bins, 256)
    # The curve of the standard's four-bit quantiser, which lets small shares count.
    return np.minimum(shares / 0.4, 1) ** 0.4 @ _transform()


SCALABLE = Descriptor("scalable", "MPEG-7 Scalable Color", 64, from_segments(scalable_color))
