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
Role = Literal["ranking", "segmenting", "text"]
"""Every space ranks. One network's tokens also cut the segments, and one's vectors compare with texts'."""


class SpaceKey(NamedTuple):
    descriptor: str
    kind: Kind

    def __str__(self) -> str:
        return f"{self.descriptor}-{self.kind}"


@dataclass(frozen=True, eq=False)
class Space:
    """One descriptor over one kind of object, with its map.

    One that is filled in after the first pass may hold only the library's first rows so far.
    """

    reduction: Reduction
    som: TreeSom
    codes: Ints
    """(rows, slots, bytes), for ``reduction.decode``: a slot for the image, or one for each leaf."""
    units: Ints
    """(rows, slots), uint16: the bottom-level unit of the image, or of each node, composites included."""
    postings: Postings
    """The images, or the leaves, on each bottom-level unit."""
    role: Role = "ranking"

    @property
    def filled(self) -> int:
        return len(self.codes)

    def has(self, rows: Ints) -> Bools:
        return rows < self.filled

    def vectors(self, rows: Ints) -> Floats:
        """The reduced vectors, as float32: (len(rows), slots, dimensions). Zero in rows that it lacks."""
        return self.reduction.decode(self._take(self.codes, rows))

    def units_of(self, rows: Ints) -> Ints:
        """(len(rows), slots). Zero in rows that it lacks, which is a real unit: see ``has``."""
        return self._take(self.units, rows)

    def _take(self, array: Ints, rows: Ints) -> Ints:
        has = self.has(rows)
        taken = array[np.where(has, rows, 0)]
        taken[~has] = 0
        return taken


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
        """(len(rows), slots): the slots of a space's vectors that are in use, and filled."""
        has = self.spaces[key].has(rows)[:, None]
        return self.is_leaf(rows) & has if key.kind == "segments" else has

    @property
    def segmenting(self) -> SpaceKey | None:
        """The segment space of the network whose tokens cut the segments. It has every row."""
        return self._with_role("segmenting", "segments")

    def text_space(self, kind: Kind) -> SpaceKey | None:
        """The space whose vectors can be compared with texts', through ``Reduction.direction``."""
        return self._with_role("text", kind)

    def _with_role(self, role: Role, kind: Kind) -> SpaceKey | None:
        return next((key for key, space in self.spaces_of(kind).items() if space.role == role), None)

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
