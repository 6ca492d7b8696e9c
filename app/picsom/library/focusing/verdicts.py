"""A user's yes or no on a segment. It is stored as a mask, so it outlives the segmentation."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Bools, Floats, Ints
from picsom.library import geometry
from picsom.library.cache import ResultCache
from picsom.library.view import View
from picsom.limits import MEGABYTE
from picsom.storage import verdicts

CACHE_BYTES = 16 * MEGABYTE


class Judged(NamedTuple):
    node: int
    """The segment that is most like the stored mask."""
    accepted: bool
    leaves: Bools
    stored: bytes


class Verdicts:
    def __init__(self) -> None:
        self._segments = ResultCache(CACHE_BYTES)

    def read(self, view: View, db: Connection, keyword: int, rows: Ints) -> dict[int, list[Judged]]:
        """By row, for those of ``rows`` that have any: the oldest first."""
        stored = verdicts.of_keyword(db, keyword)
        judged_rows = view.rows_of(verdict.image for verdict in stored)
        found = defaultdict(list)
        for place in np.flatnonzero(np.isin(judged_rows, rows)).tolist():
            row, verdict = int(judged_rows[place]), stored[place]
            node, leaves = self._segments.get(
                (view.manifest.described_with, verdict.image, verdict.mask),
                partial(_nearest_segment, view, row, verdict.mask),
            )
            found[row].append(Judged(node, verdict.accepted, leaves, verdict.mask))
        return dict(found)

    def give(
        self, view: View, db: Connection, keyword: int, row: int, node: int, accepted: bool | None
    ) -> None:
        number = int(view.numbers[row])
        mask = geometry.mask_png(geometry.node_mask(view.image_rows.segmentation(row), node))
        # After a new segmentation, the node stands for verdicts whose masks differ from its own.
        for earlier in self.read(view, db, keyword, np.array([row])).get(row, []):
            if earlier.node == node:
                verdicts.record(db, keyword, number, earlier.stored, None)
        verdicts.record(db, keyword, number, mask, accepted)


def signs(judged: Sequence[Judged]) -> Floats:
    """(leaves,): 1 for yes, −1 for no, or 0. The latest verdict on a leaf holds."""
    values = np.zeros(len(judged[0].leaves), np.float32)
    for verdict in judged:
        values[verdict.leaves] = 1 if verdict.accepted else -1
    return values


def _nearest_segment(view: View, row: int, png: bytes) -> tuple[int, Bools]:
    tree = view.image_rows.segmentation(row)
    cover = geometry.cover(tree, geometry.mask_from_png(png, tree.labels.shape))
    covered = cover * tree.areas[: tree.leaves]
    inside = tree.under @ covered
    return int((inside / (tree.areas + covered.sum() - inside)).argmax()), cover > cover.max() / 2
