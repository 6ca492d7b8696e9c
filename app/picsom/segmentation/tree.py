"""An image's segments and their hierarchy.

With n leaves, nodes 0 to n − 1 are the leaves, node n + k joins the two nodes in
``merges[k]``, and the last node, 2n − 2, is the whole image.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from picsom.arrays import Bools, Floats, Ints, Pixels


def leaves_under(merges: Ints) -> Bools:
    """Which leaves make up each node: (2n − 1, n)."""
    leaves = len(merges) + 1
    under = np.eye(2 * leaves - 1, leaves, dtype=bool)
    for node, (left, right) in enumerate(merges.tolist(), leaves):
        under[node] = under[left] | under[right]
    return under


@dataclass(frozen=True)
class Segmentation:
    labels: Pixels
    """(height, width): the leaf of each pixel. Every leaf has at least one."""
    merges: Pixels
    """(n − 1, 2): the children of each composite node."""

    @property
    def leaves(self) -> int:
        return len(self.merges) + 1

    @property
    def nodes(self) -> int:
        return 2 * self.leaves - 1

    @cached_property
    def under(self) -> Bools:
        return leaves_under(self.merges)

    @cached_property
    def areas(self) -> Floats:
        """Each node's share of the image: (2n − 1,)."""
        pixels = np.bincount(self.labels.ravel(), minlength=self.leaves)
        return (self.under @ pixels / self.labels.size).astype(np.float32)

    def mask(self, node: int) -> Bools:
        return self.under[node][self.labels]
