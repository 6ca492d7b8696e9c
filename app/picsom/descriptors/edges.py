"""MPEG-7 Edge Histogram: five kinds of edge in each of 4×4 parts of a segment's box."""

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.descriptors.descriptor import Descriptor, Scene, from_segments
from picsom.jit import njit

GRID = 4
BLOCKS = 1100
"""About how many blocks a box is cut into."""
THRESHOLD = 11_000
"""The weakest edge, in thousandths of a grey level."""
ROOT = 2**0.5
FILTERS = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [ROOT, 0, 0, -ROOT], [0, ROOT, -ROOT, 0], [2, -2, -2, 2]])
"""Vertical, horizontal, 45°, 135° and undirected, on a block's quarters in reading order."""
KINDS = len(FILTERS)


@njit(cache=True, nogil=True)
def count_edges(luma: Ints, top: int, left: int, mask: Bools, counts: Floats) -> None:
    """Count the blocks that lie wholly in the mask, whose corner is at ``top, left`` of the image.

    ``counts`` is (GRID, GRID, KINDS + 1); the last kind is "no edge".
    """
    height, width = mask.shape
    half = max(1, int(np.sqrt(height * width / BLOCKS) / 2))
    side = 2 * half
    for y in range(0, height - side + 1, side):
        for x in range(0, width - side + 1, side):
            inside = True
            for row in range(y, y + side):
                for column in range(x, x + side):
                    inside &= mask[row, column]
            if not inside:
                continue
            first = second = third = fourth = 0
            for row in range(top + y, top + y + half):
                for column in range(left + x, left + x + half):
                    first += luma[row, column]
                    second += luma[row, column + half]
                    third += luma[row + half, column]
                    fourth += luma[row + half, column + half]
            kind, strongest = KINDS, float(THRESHOLD * half * half)
            for candidate in range(KINDS):
                a, b, c, d = FILTERS[candidate]
                strength = abs(a * first + b * second + c * third + d * fourth)
                if strength > strongest:
                    kind, strongest = candidate, strength
            counts[(y + half) * GRID // height, (x + half) * GRID // width, kind] += 1


def edge_histogram(scene: Scene) -> Floats:
    """Each kind's share of the blocks in each part, and zeros for a part without blocks: (nodes, 80)."""
    counts = np.zeros((scene.segmentation.nodes, GRID, GRID, KINDS + 1))
    for ((rows, columns), mask), of_node in zip(scene.cutouts, counts, strict=True):
        count_edges(scene.luma, rows.start, columns.start, mask, of_node)
    shares = counts[..., :KINDS] / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return shares.reshape(len(counts), -1)


EDGES = Descriptor("edges", "MPEG-7 Edge Histogram", GRID * GRID * KINDS, from_segments(edge_histogram))
