"""One published state of the derived data, joined to the catalogue's images."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import Connection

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
        self._rows[self.numbers] = np.arange(len(self.numbers), dtype=np.int32)
        self.live = ~self.mask_of(images.absent(db))
        self.live.flags.writeable = False
        self.index = read_index(store, self.image_rows, self.live)

    def _check_origin(self, db: Connection) -> None:
        """Catch a catalogue that was swapped for another, or for an older copy of itself."""
        if len(self.numbers):
            row = int(self.numbers.argmax())
            image = images.records(db, [int(self.numbers[row])]).get(int(self.numbers[row]))
            if image is None or hash_start(image.id) != self.image_rows.columns["hashes"][row]:
                raise DamagedError("they belong to another catalogue")

    def rows_of(self, numbers: Iterable[int]) -> Ints:
        """Each image's row, or ``NO_ROW`` if it has not been described yet."""
        return self._rows.take(np.fromiter(numbers, np.intp), mode="clip").astype(np.intp)

    def described(self, numbers: Iterable[int]) -> Ints:
        """The rows of those images that have one."""
        rows = self.rows_of(numbers)
        return rows[rows != NO_ROW]

    def mask_of(self, numbers: Iterable[int]) -> Bools:
        mask = np.zeros(len(self.numbers), bool)
        mask[self.described(numbers)] = True
        return mask
