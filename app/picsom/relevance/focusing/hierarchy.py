"""Walk the segment trees of many images at once."""

from collections.abc import Iterator

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Index


def joins(leaf_counts: Ints, merges: Ints) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """Children before parents: the images that have one more composite, that node, and its two children."""
    counts = leaf_counts.astype(np.intp)
    for step in range(counts.max(initial=1) - 1):
        places = np.flatnonzero(counts > step + 1)
        yield places, counts[places] + step, merges[places, step, 0], merges[places, step, 1]


def node_sums(index: Index, rows: Ints, values: Floats) -> Floats:
    """Add up the leaves' ``values`` (rows, leaves) under each node: (rows, nodes)."""
    sums = np.zeros((len(rows), 2 * index.leaves - 1), np.float32)
    sums[:, : index.leaves] = values * index.is_leaf(rows)
    for places, node, left, right in joins(index.leaf_counts[rows], index.merges[rows]):
        sums[places, node] = sums[places, left] + sums[places, right]
    return sums


def leaves_of(index: Index, rows: Ints, nodes: Ints) -> Bools:
    """(rows, leaves): the leaves under one node of each image."""
    under = np.arange(2 * index.leaves - 1) == nodes[:, None]
    for places, node, left, right in reversed(list(joins(index.leaf_counts[rows], index.merges[rows]))):
        under[places, left] |= under[places, node]
        under[places, right] |= under[places, node]
    return under[:, : index.leaves] & index.is_leaf(rows)
