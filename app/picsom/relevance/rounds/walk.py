"""Walk down a map's units, from the best, and collect the images on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Space
from picsom.som.grid import BRANCHING

BEAM = 64
"""How many units of a level have their children scored."""


@dataclass(frozen=True)
class UnitScores:
    """A score for each bottom-level unit of one map, found by beam search."""

    space: Space
    values: Floats
    """A unit's own score under the best units above, and elsewhere that of an ancestor."""
    visited: Ints
    """The units that have a score of their own."""

    @classmethod
    def of(cls, space: Space, score: Callable[[Floats], Floats]) -> "UnitScores":
        """``score`` takes (n, dimensions) reduced vectors."""
        som, rescale = space.som, space.reduction.rescale
        first = min(1, som.depth - 1)
        units: Ints = np.arange(som.grids[first].size)
        values = score(rescale(som.codebooks[first]))
        for level in range(first + 1, som.depth):
            units = som.descendants(units[np.argsort(-values[units])[:BEAM]], level - 1, level).ravel()
            above = values.reshape(som.grids[level - 1].side, -1)
            values = above.repeat(BRANCHING, 1).repeat(BRANCHING, 0).ravel()
            values[units] = score(rescale(som.codebooks[level][units]))
        return cls(space, values, units)

    def best_rows(self, allowed: Bools, least: int, most: int) -> Ints:
        """Allowed images on the visited units; on the others too, if those hold fewer than ``least``."""
        rows = rows_on_best_units(self.space, self.visited, self.values[self.visited], allowed, most)
        if len(rows) < least:
            return rows_on_best_units(self.space, np.arange(len(self.values)), self.values, allowed, least)
        return rows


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
