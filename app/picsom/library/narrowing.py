"""Which images pass a filter, as a mask over their numbers.

Each condition is one range of an index, fetched as an array, and numpy combines them. A keyword's images
are kept between requests, and fetched again only when that keyword changes.
"""

from threading import Lock

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from picsom.arrays import Bools, Ints
from picsom.errors import InputError, NotFoundError
from picsom.storage import folders, images, keyword_tree, keywords
from picsom.storage.images import Filter
from picsom.storage.tables import taggings


class TaggedImages:
    """For each keyword, the images whose tagging with it meets a condition."""

    def __init__(self, condition: ColumnElement[bool]) -> None:
        self._statement = select(taggings.c.image).where(condition)
        self._known: dict[int, tuple[int | None, Ints]] = {}
        self._counts = np.zeros(0, np.int32)
        """By image number, in how many of the known arrays it is."""
        self._lock = Lock()

    def with_keyword(self, db: Connection, name: str) -> Ints:
        """Or with a descendant of it, so an image may come more than once."""
        tree = keyword_tree.load(db)
        if tree.is_deleted(name):  # a stored filter outlives its keyword
            return np.zeros(0, np.intp)
        subtree = tree.subtree(tree.find(name).id)
        with self._lock:
            self._refresh(db, subtree)
            return np.concatenate([self._known[keyword][1] for keyword in subtree])

    def with_any(self, db: Connection, size: int) -> Bools:
        """(size,), by image number."""
        every = [keyword.id for keyword in keyword_tree.load(db)]
        with self._lock:
            for deleted in self._known.keys() - set(every):
                self._counts[self._known.pop(deleted)[1]] -= 1
            self._refresh(db, every)
            return np.pad(self._counts[:size] > 0, (0, max(0, size - len(self._counts))))

    def _refresh(self, db: Connection, ids: list[int]) -> None:
        revisions = dict(keywords.revisions(db, ids))
        for keyword in ids:
            known = self._known.get(keyword)
            if known and known[0] == revisions.get(keyword):
                continue
            numbers = images.as_array(db, self._statement.where(taggings.c.keyword == keyword))
            if (missing := numbers.max(initial=0) + 1 - len(self._counts)) > 0:
                self._counts = np.pad(self._counts, (0, missing))
            if known:
                self._counts[known[1]] -= 1
            self._counts[numbers] += 1
            self._known[keyword] = revisions.get(keyword), numbers


class Narrower:
    """It outlives the library's views."""

    def __init__(self) -> None:
        self._tagged = TaggedImages(taggings.c.accepted.is_(True))
        self._unchecked = TaggedImages(taggings.c.accepted & (taggings.c.source == "model"))

    def passing(self, db: Connection, narrow: Filter, present: Bools) -> Bools:
        def mask(numbers: Ints) -> Bools:
            among = np.zeros(len(present), bool)
            among[numbers[numbers < len(present)]] = True
            return among

        passing = present.copy()
        for statement in images.meeting(narrow):
            passing &= mask(images.as_array(db, statement))
        for name in narrow.keywords:
            passing &= mask(self._tagged.with_keyword(db, name))
        for name in narrow.without:
            passing &= ~mask(self._tagged.with_keyword(db, name))
        if narrow.untagged:
            passing &= ~self._tagged.with_any(db, len(present))
        if narrow.unchecked:
            passing &= self._unchecked.with_any(db, len(present))
        return passing


def check(db: Connection, narrow: Filter) -> None:
    """Refuse a filter that can only be a slip. A stored one is not checked: its subfolder may have gone."""
    if narrow.taken_from and narrow.taken_to and narrow.taken_from > narrow.taken_to:
        raise InputError(f"The first day, {narrow.taken_from}, is after the last, {narrow.taken_to}.")
    if narrow.folder is None and not narrow.under:
        return
    among = [folder.id for folder in folders.every(db) if narrow.folder in (None, folder.id)]
    if narrow.folder is not None and not among:
        raise NotFoundError(f"There is no folder {narrow.folder} in the library.")
    if narrow.under and not folders.has_subfolder(db, among, narrow.under):
        raise NotFoundError(f"There is no subfolder {narrow.under!r} with pictures in it.")
