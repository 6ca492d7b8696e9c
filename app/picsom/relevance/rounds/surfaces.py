"""Turn marks into relevance surfaces on the maps (Sjöberg et al., sections 3.1 and 3.2)."""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.feedback import Feedback, Region
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.som import Grid

UNITS_FOR_WORDS = 8


def relevance_surface(grid: Grid, relevant: Ints, nonrelevant: Ints) -> Floats:
    """Spread marked units over one map level.

    Each side's impulses sum to one, so a map that mixes the two sides
    cancels itself out and loses its say in the ranking.
    """
    return grid.low_pass(grid.density(relevant) - grid.density(nonrelevant))


def feedback_surface(index: Index, feedback: Feedback, key: SpaceKey, level: int) -> Floats:
    """(side, side): the query's surface on one level of one space's map."""
    som = index.spaces[key].som
    sides = (som.ancestors(_marked_units(index, feedback, key, side), level) for side in (True, False))
    return relevance_surface(som.grids[level], *sides)


def _marked_units(index: Index, feedback: Feedback, key: SpaceKey, relevant: bool) -> Ints:
    """The bottom-level units of one side's objects. A mark on an image is a mark on all its leaves."""
    space = index.spaces[key]
    rows = feedback.relevant if relevant else feedback.nonrelevant
    used = index.is_object(key, rows)
    units = [space.units_of(rows)[:, : used.shape[1]][used]]
    regions = (region for region in feedback.regions if region.relevant == relevant)
    units += [space.som.units(_region_vectors(region, key)) for region in regions]
    if relevant and space.role == "text" and feedback.words is not None:
        units += _units_for(space, feedback.words)
    if not relevant and space.role == "text" and feedback.unwanted is not None:
        units += _units_for(space, feedback.unwanted)
    return np.concatenate(units)


def _units_for(space: Space, texts: Floats) -> list[Ints]:
    affinities = space.reduction.direction(np.atleast_2d(texts)) @ space.som.codebooks[-1].T
    return list(np.argpartition(-affinities, UNITS_FOR_WORDS)[:, :UNITS_FOR_WORDS])


def _region_vectors(region: Region, key: SpaceKey) -> Floats:
    if key.kind == "images":
        return (region.crop or region.image).vectors[key]
    leaves = region.image.vectors[key]
    return leaves if region.cover is None else leaves[region.cover >= region.cover.max() / 2]
