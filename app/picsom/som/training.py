"""Train the levels from the top down, each with the batch SOM rule.

A level starts as the bilinear interpolation of the one above, which is frozen by then. Each
presentation finds every vector's best-matching unit, then moves each unit to the mean of the
vectors in its neighbourhood. Unlike the on-line rule, this does not depend on the order of the
vectors, so any number of threads gives the same map.
"""

import numpy as np
from scipy import sparse

from picsom.arrays import Floats, Ints
from picsom.som.grid import BRANCHING, Grid
from picsom.som.schedule import Schedule
from picsom.som.search import descend


def train_levels(
    vectors: Floats, grids: list[Grid], schedule: Schedule, seed: int, threads: int
) -> list[Floats]:
    rng = np.random.default_rng(seed)
    vectors = vectors[rng.permutation(len(vectors))].astype(np.float32, copy=False)
    parents: Ints = np.zeros(len(vectors), np.uint16)
    codebooks: list[Floats] = []
    for level, grid in enumerate(grids):
        if level:
            parents = descend(vectors, parents, codebooks[-1], grids[level - 1], threads)
            codebook = interpolate(codebooks[-1], grids[level - 1])
        else:
            codebook = np.resize(vectors, (grid.size, vectors.shape[1]))
        sample = slice(schedule.vectors_per_unit and schedule.vectors_per_unit * grid.size)
        for reach in schedule.reaches():
            units = descend(vectors[sample], parents[sample], codebook, grid, threads)
            codebook = neighbourhood_means(vectors[sample], units, codebook, grid, reach)
        codebooks.append(codebook)
    return codebooks


def interpolate(codebook: Floats, grid: Grid) -> Floats:
    """A first codebook for the level below ``grid``."""
    centres = (np.arange(grid.side * BRANCHING) + 0.5) / BRANCHING - 0.5
    return _both_axes(grid.triangle(centres, 1)) @ codebook


def neighbourhood_means(vectors: Floats, units: Ints, codebook: Floats, grid: Grid, reach: float) -> Floats:
    hits = sparse.csc_array(
        (np.ones(len(units), np.float32), units.astype(np.int32), np.arange(len(units) + 1, dtype=np.int32)),
        shape=(grid.size, len(units)),
    )
    neighbourhood = _both_axes(grid.triangle(np.arange(grid.side), reach))
    sums = neighbourhood @ (hits @ vectors)
    weights = neighbourhood @ hits.sum(1)
    alone = weights == 0
    sums[alone], weights[alone] = codebook[alone], 1
    sums /= weights[:, None]
    return sums


def _both_axes(weights: Floats) -> sparse.csr_array:
    along_one = sparse.csr_array(weights)
    return sparse.kron(along_one, along_one, format="csr")
