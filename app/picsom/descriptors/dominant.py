"""MPEG-7 Dominant Color: cluster a segment's colours, and keep the two largest clusters.

The clustering is the standard's: the generalised Lloyd algorithm splits its way to eight
clusters, and those that look alike are then joined. It runs on a histogram of mean colours, which
a composite adds up from its leaves'.
"""

import numpy as np

from picsom.arrays import Floats
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.descriptors.sums import leaf_bins, node_sums, power_sums
from picsom.jit import njit

CLUSTERS = 8
SETTLED = 0.02
"""Lloyd's steps end when one lowers the distortion by less than this share."""
ALIKE = 255.0
"""The squared distance in Lab below which two clusters are one colour."""
SHARE_WEIGHT = 0.5
"""A cluster's share going from none to all counts like half the way from black to white."""


@njit(cache=True, nogil=True)
def _lloyd_step(colours: Floats, pixels: Floats, centres: Floats, sizes: Floats, spreads: Floats) -> float:
    """Move the centres to the means of their nearest colours, and return the distortion before the move.

    Fills ``sizes`` with each cluster's pixels, and ``spreads`` with its squared errors by channel.
    """
    shifts = np.zeros(centres.shape)
    sizes[:] = 0
    spreads[:] = 0
    distortion = 0.0
    for colour in range(len(colours)):
        nearest, least = 0, np.inf
        for cluster in range(len(centres)):
            distance = 0.0
            for channel in range(3):
                distance += (colours[colour, channel] - centres[cluster, channel]) ** 2
            if distance < least:
                nearest, least = cluster, distance
        distortion += pixels[colour] * least
        sizes[nearest] += pixels[colour]
        for channel in range(3):
            error = colours[colour, channel] - centres[nearest, channel]
            shifts[nearest, channel] += pixels[colour] * error
            spreads[nearest, channel] += pixels[colour] * error**2
    for cluster in range(len(centres)):
        for channel in range(3):
            centres[cluster, channel] += shifts[cluster, channel] / max(sizes[cluster], 1)
    return distortion


@njit(cache=True, nogil=True)
def split_clusters(colours: Floats, pixels: Floats, centres: Floats, sizes: Floats) -> None:
    """Cluster colours, (n, 3), that have ``pixels`` each, into ``centres`` and ``sizes``, which start at 0.

    Each new cluster comes from halving the one with the largest error along a channel.
    """
    spreads = np.zeros(centres.shape)
    for count in range(1, len(centres) + 1):
        before = np.inf
        while True:
            distortion = _lloyd_step(colours, pixels, centres[:count], sizes, spreads)
            if distortion >= before * (1 - SETTLED):
                break
            before = distortion
        if count < len(centres):
            largest = spreads.argmax()
            widest, along = largest // 3, largest % 3
            for channel in range(3):
                centres[count, channel] = centres[widest, channel]
            step = np.sqrt(spreads[widest, along] / max(sizes[widest], 1)) / 2
            centres[count, along] += step
            centres[widest, along] -= step


@njit(cache=True, nogil=True)
def join_alike(centres: Floats, sizes: Floats) -> None:
    """Join the two nearest clusters until all look different. A cluster that is gone has size zero."""
    while True:
        kept, gone, least = 0, 0, ALIKE
        for one in range(len(centres)):
            for other in range(one):
                distance = 0.0
                for channel in range(3):
                    distance += (centres[one, channel] - centres[other, channel]) ** 2
                if distance < least and sizes[one] > 0 and sizes[other] > 0:
                    kept, gone, least = other, one, distance
        if kept == gone:
            return
        sizes[kept] += sizes[gone]
        for channel in range(3):
            centres[kept, channel] += (
                (centres[gone, channel] - centres[kept, channel]) * sizes[gone] / sizes[kept]
            )
        sizes[gone] = 0


def _colour_sums(scene: Scene) -> Floats:
    """For each node and each of the 16³ RGB cells that the image uses, its pixels and their Lab sums."""
    red, green, blue = (scene.rgb[..., channel].astype(np.int32) >> 4 for channel in range(3))
    cells = red << 8 | green << 4 | blue
    used = np.bincount(cells.ravel()) > 0
    count, leaves = int(used.sum()), scene.segmentation.leaves
    groups = leaf_bins(scene.segmentation, (used.cumsum(dtype=np.int32) - 1).take(cells), count)
    sums = power_sums(groups, scene.lab.reshape(-1, 3), leaves * count).reshape(leaves, count, 4, 3)
    return node_sums(scene.segmentation, np.concatenate([sums[:, :, 0, :1], sums[:, :, 1]], axis=2))


def dominant_color(scene: Scene) -> Floats:
    """Lab, in hundreds, and share of the largest cluster, then of the second: (nodes, 8).

    A segment of one colour repeats it, with a share of zero.
    """
    nodes = scene.segmentation.nodes
    centres, sizes = np.zeros((nodes, CLUSTERS, 3)), np.zeros((nodes, CLUSTERS))
    for node, sums in enumerate(_colour_sums(scene)):
        present = sums[sums[:, 0] > 0]
        split_clusters(present[:, 1:] / present[:, :1], present[:, 0].copy(), centres[node], sizes[node])
        join_alike(centres[node], sizes[node])
    largest = np.arange(nodes)[:, None], np.argsort(-sizes, axis=1, kind="stable")[:, :2]
    shares = (sizes[largest] / sizes.sum(axis=1, keepdims=True))[..., None]
    colours = np.where(shares > 0, centres[largest], centres[largest][:, :1])
    return np.concatenate([colours / 100, SHARE_WEIGHT * shares], axis=2).reshape(nodes, -1)


DOMINANT = Descriptor("dominant", "MPEG-7 Dominant Color", 8, from_segments(dominant_color))
