"""Probe the parts of the map that a query has not seen.

A learner that has only met one camera's images scores another camera's low, matches and all. So once the
end of a page is nearly hopeless, it goes to the best images of each unseen region instead.
"""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.index import Space
from picsom.relevance.rounds.refined.learner import Learner

HOPELESS = 0.03
"""A result with a lower probability gives up its place."""
SEEN_WHEN_EXPLORED = 2
CONTENDERS = 8
"""How many images of a region are scored."""


def places_to_explore(chances: Floats, page: int, seen: int, *, dry: bool) -> int:
    """How many at the end of a page: half of it at most, and none of a first or a last page."""
    if seen < page or len(chances) <= page:
        return 0
    return min(page if dry else int(np.count_nonzero(chances[:page] < HOPELESS)), (page + 1) // 2)


def best_of_unexplored(learner: Learner, seen: Ints, rows: Ints) -> tuple[Ints, Floats]:
    """Of rows that come roughly best first, those to probe with, and their scores. Regions take turns.

    A region is a top-level unit of an image map.
    """
    space = max(learner.index.spaces_of("images").values(), key=lambda space: space.filled)
    lacking = SEEN_WHEN_EXPLORED - np.bincount(_regions(space, seen), minlength=space.som.grids[0].size)
    regions = _regions(space, rows)
    rows = rows[(lacking[regions] > 0) & (_turns(regions) < CONTENDERS)]
    scores = learner.scores(rows)
    order = learner.index.best_first(rows, scores)
    regions = _regions(space, rows[order])
    turns = _turns(regions)
    needed = turns < lacking[regions]
    chosen = order[needed][np.argsort(turns[needed], kind="stable")]
    return rows[chosen], scores[chosen]


def _regions(space: Space, rows: Ints) -> Ints:
    return space.som.ancestors(space.units_of(rows)[:, 0], 0)


def _turns(regions: Ints) -> Ints:
    """How many earlier items are of the same region."""
    counts = (regions[:, None] == np.arange(regions.max(initial=0) + 1)).cumsum(0)
    return counts[np.arange(len(regions)), regions] - 1
