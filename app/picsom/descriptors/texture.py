"""Texture neighbourhood (Sjöberg et al., equation 3)."""

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.sums import histograms

NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))
"""(down, right), in the order of the vector."""


def texture_neighbourhood(scene: Scene) -> Floats:
    """How often each of a pixel's eight neighbours is brighter than it: (nodes, 8).

    A neighbour may lie in another segment. One outside the image is not brighter.
    """
    height, width = scene.luma.shape
    padded = np.pad(scene.luma, 1)
    # One bit for each neighbour, so that one histogram counts all eight.
    patterns = np.zeros((height, width), np.uint8)
    for down, right in NEIGHBOURS:
        patterns += patterns
        patterns += padded[1 + down : 1 + down + height, 1 + right : 1 + right + width] > scene.luma
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    return histograms(scene.segmentation, patterns, 256) @ bits


TEXTURE = Descriptor("texture", "Texture neighbourhood", 8, from_segments(texture_neighbourhood), pooled=True)
