"""One published state of a library, with the results that have been computed from it."""

from collections.abc import Hashable

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Bools, Ints
from picsom.errors import ConflictError
from picsom.library.cache import ResultCache
from picsom.library.listing import Page
from picsom.limits import MEGABYTE
from picsom.relevance.index import Index
from picsom.storage import images, keywords
from picsom.storage.array_store import ArrayStore
from picsom.storage.images import Filter, Order
from picsom.storage.snapshot import NO_ROW, Snapshot

CACHE_BYTES = 128 * MEGABYTE


class View(Snapshot):
    """A snapshot, with what has been computed from it."""

    def __init__(self, store: ArrayStore, db: Connection, damage: str | None = None) -> None:
        super().__init__(store, db)
        self.damage = damage
        self.cache = ResultCache(CACHE_BYTES)

    @property
    def ready_index(self) -> Index:
        if self.index is None:
            raise ConflictError(self.damage or "The library cannot be searched yet: no pictures are indexed.")
        return self.index

    def row(self, number: int) -> int:
        if (row := int(self.rows_of([number])[0])) == NO_ROW:
            raise ConflictError("This image is still waiting to be indexed.")
        return row

    def allowed(self, db: Connection, narrow: Filter) -> Bools:
        """(rows,), read-only: the live images that pass the filter."""
        if narrow == Filter():
            return self.live

        def compute() -> Bools:
            if narrow.only_excludes:
                return self.live & ~self.mask_of(images.with_any_of(db, narrow.without))
            return self.mask_of(self._matching(db, narrow, "path"))

        return self.cache.get(("allowed", _state_of(db, narrow)), compute)

    def page(self, db: Connection, narrow: Filter, order: Order, limit: int | None, offset: int) -> Page[int]:
        """The numbers of some of the images that pass the filter, described yet or not."""
        if not narrow.only_excludes:
            every = self._matching(db, narrow, order)
            return Page(len(every), every[offset:][:limit].tolist())

        def count() -> int:
            excluded = images.with_any_of(db, narrow.without)
            if excluded:
                excluded.difference_update(images.absent(db))
            return self.cache.get("present", lambda: images.count(db)) - len(excluded)

        total = self.cache.get(("count", _state_of(db, narrow)), count)
        return Page(total, images.matching(db, narrow, order, limit, offset) if offset < total else [])

    def _matching(self, db: Connection, narrow: Filter, order: Order) -> Ints:
        return self.cache.get(
            (order, _state_of(db, narrow)), lambda: np.array(images.matching(db, narrow, order), np.int32)
        )


def _state_of(db: Connection, narrow: Filter) -> Hashable:
    return narrow, keywords.revision(db) if narrow.keywords or narrow.without else None
