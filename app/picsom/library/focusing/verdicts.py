"""What a user has said about an image's segments: a yes or no on one, or an approved outline.

Both are stored as pixels, so they outlive the segmentation.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Floats, Ints
from picsom.errors import ConflictError
from picsom.files.shapes import PackedInstance, Shape, union
from picsom.library import geometry
from picsom.library.cache import ResultCache
from picsom.library.view import View
from picsom.limits import MEGABYTE
from picsom.storage import keywords, outlines, verdicts
from picsom.storage.history import Recording
from picsom.storage.keyword_tree import Keyword

CACHE_BYTES = 16 * MEGABYTE
TEACHING_OUTLINES = 256
"""A keyword learns from this many approved outlines, the latest."""


class Judged(NamedTuple):
    node: int | None
    """The segment that is most like a verdict's mask. None for an approved outline."""
    accepted: bool
    signs: Floats
    """(leaves,): from 1 for yes to −1 for no, and 0 where this says nothing."""


class Verdicts:
    def __init__(self) -> None:
        self._on_leaves = ResultCache(CACHE_BYTES)

    def read(self, view: View, db: Connection, keyword: int, rows: Ints) -> dict[int, list[Judged]]:
        """By row, for those of ``rows`` that have any: verdicts, the oldest first, and then the outline."""
        found = defaultdict(list)
        given, approved = (
            verdicts.of_keyword(db, keyword),
            outlines.latest_approved(db, keyword, TEACHING_OUTLINES),
        )
        for place, row in _among(view, [verdict.image for verdict in given], rows):
            found[row].append(self._judged(view, row, given[place].mask, given[place].accepted))
        for place, row in _among(view, [outline.image for outline in approved], rows):
            key = view.manifest.generation, row, keyword, approved[place].made
            found[row].append(
                self._on_leaves.get(key, partial(_outlined, view, row, approved[place].objects))
            )
        return dict(found)

    def give(
        self, view: View, change: Recording, name: str, row: int, nodes: Sequence[int], accepted: bool | None
    ) -> None:
        """None takes the verdicts back."""
        number, tree = int(view.numbers[row]), view.image_rows.segmentation(row)
        keyword = held(change.db, name, [number])
        masks = [geometry.mask_png(geometry.node_mask(tree, node)) for node in dict.fromkeys(nodes)]
        # After a new segmentation, a node stands for verdicts whose masks differ from its own.
        replaced = [
            earlier.id
            for earlier in verdicts.of_keyword(change.db, keyword.id)
            if earlier.image == number
            and self._judged(view, row, earlier.mask, earlier.accepted).node in nodes
        ]
        verdicts.remove(change, replaced)
        if accepted is not None:
            verdicts.add(change, keyword.id, number, masks, accepted)
        said = {True: "Said that a part is", False: "Said that a part is not", None: "Took back an answer on"}
        change.summary = f"{said[accepted]} “{keyword.name}”"

    def _judged(self, view: View, row: int, png: bytes, accepted: bool) -> Judged:
        key = view.manifest.generation, row, png, accepted
        return self._on_leaves.get(key, partial(_nearest_segment, view, row, png, accepted))


def held(db: Connection, name: str, numbers: Collection[int]) -> Keyword:
    """The keyword, which can be corrected only in images that have it."""
    keyword = keywords.find(db, name)
    if keywords.members_among(db, keyword.id, numbers) != set(numbers):
        raise ConflictError(f"This picture does not have the keyword “{keyword.name}”.")
    return keyword


def signs(judged: Sequence[Judged]) -> Floats:
    """(leaves,): from 1 for yes to −1 for no, or 0. The latest word on a leaf holds."""
    values = np.zeros_like(judged[0].signs)
    for one in judged:
        np.copyto(values, one.signs, where=one.signs != 0)
    return values


def _among(view: View, numbers: list[int], rows: Ints) -> list[tuple[int, int]]:
    """The place and row of each image that is in one of ``rows``."""
    own = view.rows_of(numbers)
    return [(place, int(own[place])) for place in np.flatnonzero(np.isin(own, rows)).tolist()]


def _nearest_segment(view: View, row: int, png: bytes, accepted: bool) -> Judged:
    tree = view.image_rows.segmentation(row)
    cover = geometry.cover(tree, geometry.mask_from_png(png, tree.labels.shape))
    covered = cover * tree.areas[: tree.leaves]
    inside = tree.under @ covered
    node = int((inside / (tree.areas + covered.sum() - inside)).argmax())
    return Judged(node, accepted, (cover > cover.max() / 2) * np.float32(1 if accepted else -1))


def _outlined(view: View, row: int, objects: list[PackedInstance]) -> Judged:
    tree = view.image_rows.segmentation(row)
    height, width = tree.labels.shape
    shares = 2 * geometry.cover(tree, union([Shape.decoded(one) for one in objects], (width, height))) - 1
    return Judged(None, bool(objects), np.where(shares == 0, np.float32(1e-3), shares))
