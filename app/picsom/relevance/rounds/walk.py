"""Walk down a map's units, from the best, and collect the images on them."""

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Space


def distinct(rows: Ints) -> Ints:
    """The first of each row, in their order."""
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def rows_on_best_units(space: Space, units: Ints, values: Floats, allowed: Bools, count: int) -> Ints:
    """Up to ``count`` allowed images with an object on ``units``, those of the highest values first."""
    reach = 2 * count
    while True:
        best: Ints = np.argpartition(-values, reach)[:reach] if reach < len(units) else np.arange(len(units))
        best = units[best[np.argsort(-values[best], kind="stable")]]
        sizes = space.postings.counts(best)
        enough = np.searchsorted(sizes.cumsum(), reach) + 1
        rows, _, _ = space.postings.members(best[:enough], most=reach)
        rows = distinct(rows[allowed[rows]])
        if len(rows) >= count or reach > max(len(units), sizes.sum()):
            return rows[:count]
        reach *= 3
