"""Statistics of every segment from one pass over the pixels: a composite adds up its leaves' sums."""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.jit import njit
from picsom.segmentation.tree import Segmentation


@njit(cache=True, nogil=True)
def power_sums(groups: Ints, colours: Floats, count: int) -> Floats:
    """Sum the colours, (pixels, 3), of each group to the powers 0 to 3: (count, 4, 3)."""
    sums = np.zeros((count, 4, 3))
    for pixel in range(len(groups)):
        group = groups[pixel]
        for channel in range(3):
            value = np.float64(colours[pixel, channel])
            sums[group, 0, channel] += 1
            sums[group, 1, channel] += value
            sums[group, 2, channel] += value * value
            sums[group, 3, channel] += value * value * value
    return sums


def node_sums(segmentation: Segmentation, leaf_sums: Floats) -> Floats:
    """(leaves, ...) to (nodes, ...)."""
    return np.tensordot(segmentation.under.astype(np.float64), leaf_sums, 1)


def raw_moments(segmentation: Segmentation, colours: Floats) -> Floats:
    """The mean of the colours, (height, width, 3), of their squares and of their cubes: (3, nodes, 3)."""
    leaves = segmentation.labels.ravel().astype(np.int32)
    sums = node_sums(segmentation, power_sums(leaves, colours.reshape(-1, 3), segmentation.leaves))
    return (sums[:, 1:] / sums[:, :1]).swapaxes(0, 1)


def leaf_bins(segmentation: Segmentation, bins: Ints, count: int) -> Ints:
    """Number each pixel by its leaf and its bin, which is below ``count``: (pixels,)."""
    return (segmentation.labels.astype(np.int32) * count + bins).ravel()


def histograms(segmentation: Segmentation, bins: Ints, count: int) -> Floats:
    """The share of each node's pixels in each bin: (nodes, count)."""
    pixels = np.bincount(leaf_bins(segmentation, bins, count), minlength=segmentation.leaves * count)
    sums = node_sums(segmentation, pixels.reshape(-1, count).astype(np.float64))
    return sums / sums.sum(axis=1, keepdims=True)
