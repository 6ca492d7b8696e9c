"""Label a map's units with the objects nearest to them, and make a first page of those."""

import numpy as np

from picsom.arrays import Bools, Ints
from picsom.relevance.feedback import Ranking, Request
from picsom.relevance.index import Index, SpaceKey
from picsom.relevance.rounds.walk import distinct

CONTENDERS = 16
"""About how many objects compete for one label."""
CONTENDING_UNITS = 16
SCANNED_IMAGES = 1000
"""When no more images than this are allowed, all their objects compete."""
EXACT_LEVELS = 2
"""Below them a unit's objects are alike, and the largest labels it: reading a vector costs a page fault."""
SLIVER = 0.02
"""A segment with a smaller share of its image is hard to recognise, so it labels only as a last resort."""


def unit_labels(index: Index, key: SpaceKey, level: int, units: Ints, allowed: Bools) -> tuple[Ints, Ints]:
    """The row and the slot of the allowed object that labels each unit of a level; −1 where there is none.

    The label is the nearest of a bounded number of the objects that lie under the unit.
    """
    space = index.spaces[key]
    units, places = np.unique(units, return_inverse=True)
    few = np.count_nonzero(allowed) <= SCANNED_IMAGES
    rows, slots, owners = (_all_objects if few else _central_objects)(index, key, level, units, allowed)
    areas = index.areas[rows, slots].astype(np.float32) if key.kind == "segments" else np.ones(len(rows))
    if few or level < EXACT_LEVELS:
        gaps = space.reduction.decode(space.codes[rows, slots]) - space.som.codebooks[level][units[owners]]
        misfits = np.einsum("ij,ij->i", gaps, gaps)
    else:
        misfits = -areas
    order = np.lexsort((index.hashes[rows], misfits, areas < SLIVER, owners))
    labelled, firsts = np.unique(owners[order], return_index=True)
    labels = np.full((2, len(units)), -1)
    labels[:, labelled] = rows[order[firsts]], slots[order[firsts]]
    return labels[0, places], labels[1, places]


def _all_objects(
    index: Index, key: SpaceKey, level: int, units: Ints, allowed: Bools
) -> tuple[Ints, Ints, Ints]:
    space = index.spaces[key]
    rows = np.flatnonzero(allowed)
    places, slots = np.nonzero(index.is_object(key, rows))
    above = space.som.ancestors(space.units[rows[places], slots], level)
    wanted = np.isin(above, units)
    return rows[places[wanted]], slots[wanted], np.searchsorted(units, above[wanted])


def _central_objects(
    index: Index, key: SpaceKey, level: int, units: Ints, allowed: Bools
) -> tuple[Ints, Ints, Ints]:
    """Objects of the occupied bottom-level units whose vectors are nearest to that of the unit above."""
    som, postings = index.spaces[key].som, index.spaces[key].postings
    below = som.descendants(units, level)
    if below.shape[1] > CONTENDING_UNITS:
        distances = np.empty(below.shape, np.float32)
        for place, unit in enumerate(units):
            gaps = som.codebooks[-1][below[place]] - som.codebooks[level][unit]
            distances[place] = np.einsum("ij,ij->i", gaps, gaps)
        distances[postings.counts(below) == 0] = np.inf
        thinning = len(allowed) // np.count_nonzero(allowed)
        below = np.take_along_axis(below, np.argsort(distances)[:, : CONTENDING_UNITS * thinning], 1)
    most = -(-CONTENDERS * len(allowed) // np.count_nonzero(allowed) // below.shape[1])
    rows, slots, places = postings.members(below.ravel(), int(most))
    kept = allowed[rows]
    return rows[kept], slots[kept], places[kept] // below.shape[1]


def overview(index: Index, request: Request) -> Ranking:
    """A page for a query that has no subject yet: the top level's labels, then those of the next."""
    key = min(index.spaces, key=lambda key: key.kind != "images")
    rows: Ints = np.empty(0, np.intp)
    for level, grid in enumerate(index.spaces[key].som.grids[:2]):
        if len(rows) < request.count:
            # An odd stride visits every unit, and spreads a part of the level over the whole map.
            units = np.arange(grid.size) * (5 * grid.side + 7) % grid.size
            labels, _ = unit_labels(index, key, level, units, request.allowed)
            rows = distinct(np.concatenate([rows, labels[labels >= 0]]))
    if len(rows) < request.count:
        rest = np.flatnonzero(request.allowed)
        rows = distinct(np.concatenate([rows, rest[np.argsort(index.hashes[rest])[: request.count]]]))
    rows = rows[: request.count]
    return Ranking(rows, np.zeros(len(rows), np.float32), index.roots(rows))
