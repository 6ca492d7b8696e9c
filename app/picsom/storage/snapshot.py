"""One published state of the derived data, joined to the catalogue's images."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row

from picsom.arrays import Bools, Ints
from picsom.storage import images
from picsom.storage.array_store import ArrayStore, DamagedError
from picsom.storage.image_rows import ImageRows, hash_start
from picsom.storage.spaces import read_index

NO_ROW = -1


class Snapshot:
    """It never changes, so whatever is computed from it can be cached with it."""

    def __init__(self, store: ArrayStore, db: Connection) -> None:
        self.manifest = store.manifest.model_copy(deep=True)
        self.image_rows = ImageRows(store)
        self.numbers = self.image_rows.numbers
        """Each row's image number."""
        self._check_origin(db)
        # One spare place at the end answers for every number that is beyond it.
        self._rows = np.full(int(self.numbers.max(initial=0)) + 2, NO_ROW, np.int32)
        np.maximum.at(self._rows, self.numbers, np.arange(len(self.numbers), dtype=np.int32))
        self._drop_outdated_rows(db)
        self.live = np.zeros(len(self.numbers), bool)
        self.live[self._rows[self._rows != NO_ROW]] = True
        self.outdated_rows = len(self.live) - int(np.count_nonzero(self.live))
        """Those of images that have been edited since. The edited image has a later row, or will."""
        self.live[self.described(images.absent(db))] = False
        self.live.flags.writeable = False
        self.index = read_index(store, self.image_rows, self.live)

    def _check_origin(self, db: Connection) -> None:
        """Catch a catalogue that was swapped for another, or for an older copy of itself."""
        if len(self.numbers):
            row = int(self.numbers.argmax())
            image = images.records(db, [int(self.numbers[row])]).get(int(self.numbers[row]))
            if image is None or not (image.edited or self._shows(row, image)):
                raise DamagedError("they belong to another catalogue")

    def _drop_outdated_rows(self, db: Connection) -> None:
        for image in images.edited(db):
            if self.rows_of([image.number])[0] != NO_ROW and not self.has_row(image):
                self._rows[image.number] = NO_ROW

    def _shows(self, row: int, image: Row[Any]) -> bool:
        return bool(self.image_rows.columns["hashes"][row] == hash_start(images.version(image)))

    def has_row(self, image: Row[Any]) -> bool:
        """Whether the image was described as it is now."""
        row = int(self.rows_of([image.number])[0])
        return row != NO_ROW and self._shows(row, image)

    def waiting(self, db: Connection) -> list[int]:
        """The present images that have no row."""
        if images.count(db) == np.count_nonzero(self.live):
            return []
        present = images.in_order(db, "path")
        return present[self.rows_of(present) == NO_ROW].tolist()

    def rows_of(self, numbers: Iterable[int]) -> Ints:
        """Each image's row, or ``NO_ROW`` if it has not been described yet."""
        wanted = numbers if isinstance(numbers, np.ndarray) else np.fromiter(numbers, np.intp)
        return self._rows.take(wanted, mode="clip").astype(np.intp)

    def described(self, numbers: Iterable[int]) -> Ints:
        """The rows of those images that have one."""
        rows = self.rows_of(numbers)
        return rows[rows != NO_ROW]

    def mask_of(self, numbers: Iterable[int]) -> Bools:
        mask = np.zeros(len(self.numbers), bool)
        mask[self.described(numbers)] = True
        return mask
