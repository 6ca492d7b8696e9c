"""Bounded samples, which keep a round's cost from following the library's size or the number of marks."""

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.relevance.index import Index

LOOKED_AT = 8192


def spread(count: int, most: int) -> Ints:
    """At most ``most`` evenly spaced places out of ``count``, the first among them."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)


def sample(index: Index, rows: Ints, most: int) -> Ints:
    """At most ``most`` of the rows, chosen by content hash, so that an edit changes a sample little."""
    hashes = index.hashes[rows]
    kept = np.argpartition(hashes, most)[:most] if len(rows) > most else np.arange(len(rows))
    return rows[kept[np.argsort(hashes[kept])]]


def at_random(index: Index, wanted: Bools, count: int) -> Ints:
    """Up to ``count`` wanted rows: of some evenly spaced ones, those with the lowest hashes."""
    rows = spread(len(index), LOOKED_AT)
    rows = rows[wanted[rows]]
    if len(rows) < count:
        rows = np.flatnonzero(wanted)
        rows = rows[spread(len(rows), LOOKED_AT)]
    return sample(index, rows, count)
