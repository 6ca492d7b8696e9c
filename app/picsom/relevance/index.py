"""What ranking and focusing see of a library: arrays with one row for each image.

Every image has the same number of slots for segments, so the arrays can be memory-mapped.
An image with n leaves uses the first n leaf slots and the first 2n − 1 node slots; the
others are zero. Nothing here reads a whole array, so costs follow the rows that are asked for.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.postings import Postings
from picsom.relevance.reduction import Reduction
from picsom.som import TreeSom

Kind = Literal["images", "segments"]


class SpaceKey(NamedTuple):
    descriptor: str
    kind: Kind

    def __str__(self) -> str:
        return f"{self.descriptor}-{self.kind}"


@dataclass(frozen=True, eq=False)
class Space:
    """One descriptor over one kind of object, with its map."""

    reduction: Reduction
    som: TreeSom
    codes: Ints
    """(rows, slots, dimensions), int8: one slot in an image space, one for each leaf in a segment space."""
    units: Ints
    """(rows, slots), uint16: the bottom-level unit of the image, or of each node, composites included."""
    postings: Postings
    """The images, or the leaves, on each bottom-level unit."""

    def vectors(self, rows: Ints) -> Floats:
        """The reduced vectors, as float32: (len(rows), slots, dimensions)."""
        return self.reduction.decode(self.codes[rows])


@dataclass(frozen=True)
class Index:
    spaces: Mapping[SpaceKey, Space]
    leaf_counts: Ints
    """(rows,)"""
    merges: Ints
    """(rows, leaves − 1, 2), as in ``Segmentation``."""
    areas: Floats
    """(rows, 2·leaves − 1), float16: each node's share of its image."""
    boxes: Ints
    """(rows, leaves, 4), uint8: each leaf's left, top, right and bottom, in 255ths of the image."""
    hashes: Ints
    """(rows,), uint64: the start of each image's content hash, which orders equal scores."""
    live: Bools
    """(rows,): False where the image has left the library."""

    def __len__(self) -> int:
        return len(self.leaf_counts)

    @property
    def leaves(self) -> int:
        return int(self.boxes.shape[1])

    def is_leaf(self, rows: Ints) -> Bools:
        """(len(rows), leaves): the leaf slots that are in use."""
        return np.arange(self.leaves) < self.leaf_counts[rows][:, None]

    def is_object(self, key: SpaceKey, rows: Ints) -> Bools:
        """(len(rows), slots): the slots of a space's vectors that are in use."""
        return self.is_leaf(rows) if key.kind == "segments" else np.ones((len(rows), 1), bool)

    def roots(self, rows: Ints) -> Ints:
        """The node that is the whole image."""
        return 2 * self.leaf_counts[rows].astype(np.intp) - 2

    def spaces_of(self, objects: Kind | Literal["both"]) -> dict[SpaceKey, Space]:
        return {key: space for key, space in self.spaces.items() if objects in ("both", key.kind)}

    def is_node(self, rows: Ints) -> Bools:
        """(len(rows), 2·leaves − 1): the node slots that are in use."""
        return np.arange(2 * self.leaves - 1) < 2 * self.leaf_counts[rows].astype(int)[:, None] - 1

    def best_first(self, rows: Ints, scores: Floats) -> Ints:
        """The order that sorts rows by falling score, and equal scores by content hash."""
        return np.lexsort((self.hashes[rows], -scores))
