"""Let the maps propose the images that are worth scoring, at a bounded cost."""

from collections.abc import Callable
from functools import partial

import numpy as np

from picsom.arrays import Bools, Floats, Ints
from picsom.relevance.index import Space
from picsom.relevance.rounds.refined.learner import Learner
from picsom.relevance.rounds.walk import rows_on_best_units

BEAM = 96
"""How many units of a level have their children valued."""
POOL = 2
TOP = 3


def unit_values(space: Space, worth: Callable[[Floats], Floats]) -> Floats:
    """A value for every bottom-level unit: its own under the best units above, else that of an ancestor."""
    som = space.som
    first = min(1, som.depth - 1)
    units: Ints = np.arange(som.grids[first].size)
    values = worth(space.reduction.rescale(som.codebooks[first]))
    for level in range(first + 1, som.depth):
        best = units[np.argsort(-values[units])[:BEAM]]
        units = som.descendants(best, level - 1, level).ravel()
        side = som.grids[level - 1].side
        values = values.reshape(side, side).repeat(4, 0).repeat(4, 1).ravel()
        values[units] = worth(space.reduction.rescale(som.codebooks[level][units]))
    return values


def propose(learner: Learner, allowed: Bools, count: int) -> Ints:
    """Each map offers the images on its best units; those that do best over all the maps are kept."""
    if np.count_nonzero(allowed) <= count:
        return np.flatnonzero(allowed)
    index = learner.index
    values = {key: unit_values(index.spaces[key], partial(learner.worth, key)) for key in learner.keys}
    each = max(count, POOL * count * 2 // len(values))
    offers = [
        rows_on_best_units(index.spaces[key], np.arange(len(surface)), surface, allowed, each)
        for key, surface in values.items()
    ]
    rows = np.unique(np.concatenate(offers))
    totals = np.zeros(len(rows), np.float32)
    for key, surface in values.items():
        used = index.is_object(key, rows)
        objects = np.where(used, surface[index.spaces[key].units[rows, : used.shape[1]]], surface.min())
        totals += np.sort(objects)[:, -TOP:].mean(1)
    return rows[index.best_first(rows, totals)[:count]]
