"""Look up the objects that lie on a map's units."""

from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Ints


@dataclass(frozen=True)
class Listing:
    """Objects sorted by unit: those of unit u are ``objects[starts[u]:starts[u + 1]]``."""

    starts: Ints
    objects: Ints
    """row · slots + slot"""

    @classmethod
    def of(cls, units: Ints, used: Bools, hashes: Ints, size: int, first_row: int = 0) -> "Listing":
        """List the used slots of ``units`` (rows, slots), in hash order within a unit."""
        slots = units.shape[1]
        rows = np.argsort(hashes).astype(np.uint32)
        objects = ((rows[:, None] + np.uint32(first_row)) * np.uint32(slots)) + np.arange(
            slots, dtype=np.uint32
        )
        objects, listed = objects[used[rows]], units[rows][used[rows]]
        starts = np.concatenate([[0], np.bincount(listed, minlength=size).cumsum()])
        return cls(starts, objects[np.argsort(listed, kind="stable")])

    def counts(self, units: Ints) -> Ints:
        return self.starts[units + 1] - self.starts[units]

    def gather(self, units: Ints, most: int | None) -> tuple[Ints, Ints]:
        counts = np.minimum(self.counts(units), most or len(self.objects))
        places = np.repeat(np.arange(len(units)), counts)
        offsets = self.starts[units] - (counts.cumsum() - counts)
        return self.objects[np.arange(len(places)) + offsets[places]], places


@dataclass(frozen=True)
class Postings:
    """The listing that is on disk, and a short one of the rows that were added since."""

    listings: tuple[Listing, ...]
    slots: int

    def counts(self, units: Ints) -> Ints:
        """How many objects lie on each of the units."""
        return np.sum([listing.counts(units.astype(np.int64)) for listing in self.listings], axis=0)

    def members(self, units: Ints, most: int | None = None) -> tuple[Ints, Ints, Ints]:
        """The row, the slot and the place in ``units`` of their objects, in the order of ``units``.

        ``most`` bounds the objects that one listing gives for one unit.
        """
        parts = [listing.gather(units.astype(np.int64), most) for listing in self.listings]
        objects, places = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        order = np.argsort(places, kind="stable")
        rows, slots = np.divmod(objects[order].astype(np.int64), self.slots)
        return rows, slots, places[order]
