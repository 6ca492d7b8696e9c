"""One published state of a library, with the results that have been computed from it."""

from collections.abc import Hashable

import numpy as np
from sqlalchemy import Connection

from picsom.arrays import Bools, Ints
from picsom.errors import ConflictError
from picsom.library.cache import ResultCache
from picsom.library.listing import Page
from picsom.library.narrowing import Narrower
from picsom.limits import MEGABYTE
from picsom.relevance.index import Index
from picsom.storage import images, keywords
from picsom.storage.array_store import ArrayStore
from picsom.storage.images import Filter, Order
from picsom.storage.snapshot import NO_ROW, Snapshot

CACHE_BYTES = 128 * MEGABYTE
FEW = 2000
"""The database sorts or skips so many images sooner than the whole library's order is fetched."""


class View(Snapshot):
    """A snapshot, with what has been computed from it."""

    def __init__(
        self, store: ArrayStore, db: Connection, narrower: Narrower, damage: str | None = None
    ) -> None:
        super().__init__(store, db)
        self.damage, self._narrower = damage, narrower
        self.cache = ResultCache(CACHE_BYTES)

    @property
    def ready_index(self) -> Index:
        if self.index is None:
            raise ConflictError(
                self.damage or "The library can be searched once indexing has made its first maps."
            )
        return self.index

    @property
    def thumbnail_version(self) -> str:
        """Changes whenever an image gets another thumbnail."""
        return f"{self.manifest.generation.rpartition('-')[2]}-{self.outdated_rows}" if len(self.live) else ""

    def row(self, number: int) -> int:
        if (row := int(self.rows_of([number])[0])) == NO_ROW:
            raise ConflictError("This picture is still waiting to be indexed.")
        return row

    def allowed(self, db: Connection, narrow: Filter) -> Bools:
        """(rows,), read-only: the live images that pass the filter."""
        if narrow == Filter():
            return self.live

        return self.cache.get(
            ("allowed", _state_of(db, narrow)),
            lambda: self.live & self._passing(db, narrow).take(self.numbers, mode="clip"),
        )

    def page(self, db: Connection, narrow: Filter, order: Order, limit: int | None, offset: int) -> Page[int]:
        """The numbers of some of the images that pass the filter, described yet or not."""
        if narrow == Filter() and offset < FEW:
            total = self.cache.get("count", lambda: images.count(db))
            return Page(total, images.in_order(db, order, None, limit, offset).tolist())
        every = self.matching(db, narrow, order)
        return Page(len(every), every[offset:][:limit].tolist())

    def matching(self, db: Connection, narrow: Filter, order: Order = "path") -> Ints:
        """The numbers of all of them."""

        def compute() -> Ints:
            passing = self._passing(db, narrow)
            if np.count_nonzero(passing) <= FEW:
                return images.in_order(db, order, np.flatnonzero(passing))
            every = self.cache.get(order, lambda: images.in_order(db, order))
            return every[passing.take(every, mode="clip")]

        return self.cache.get((order, _state_of(db, narrow)), compute)

    def _passing(self, db: Connection, narrow: Filter) -> Bools:
        """By image number. The last place is False, and answers for images that have come since."""
        present = self.cache.get("present", lambda: images.presence(db))
        return self.cache.get(_state_of(db, narrow), lambda: self._narrower.passing(db, narrow, present))


def _state_of(db: Connection, narrow: Filter) -> Hashable:
    return narrow, keywords.revision(db) if narrow.reads_keywords else None
