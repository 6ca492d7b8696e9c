"""Find best-matching units, one level at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.jit import njit
from picsom.som.grid import Grid

VECTORS_PER_THREAD = 1024


def descend(vectors: Floats, parents: Ints, codebook: Floats, grid: Grid, threads: int) -> Ints:
    """Each vector's nearest unit of ``grid`` in the search window of its parent unit.

    The top level has a single parent, 0, whose window is the whole level.
    """
    units = np.empty(len(vectors), np.uint16)
    arrays = _frozen(vectors), parents, grid.search_windows(), _frozen(codebook), units
    # Vectors of one parent follow each other, so that its window stays in the cache.
    order = np.argsort(parents, kind="stable")
    threads = min(threads, len(vectors) // VECTORS_PER_THREAD)
    if threads < 2:
        _nearest(order, *arrays)
        return units
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda part: _nearest(part, *arrays), np.array_split(order, threads)))
    return units


def _frozen(array: Floats) -> Floats:
    """One array type for memory-mapped and fresh input, so that the kernel is compiled once."""
    view = np.ascontiguousarray(array, np.float32).view()
    view.flags.writeable = False
    return view


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _nearest(
    order: Ints, vectors: Floats, parents: Ints, windows: Ints, codebook: Floats, units: Ints
) -> None:
    for row in order:
        window = windows[parents[row]]
        least, best = np.float32(np.inf), window[0]
        # Four units at a time share each load of the vector and keep the multipliers busy.
        for place in range(0, len(window), 4):
            a, b, c, d = window[place], window[place + 1], window[place + 2], window[place + 3]
            to_a = to_b = to_c = to_d = np.float32(0)
            for axis in range(vectors.shape[1]):
                value = vectors[row, axis]
                to_a += (value - codebook[a, axis]) ** 2
                to_b += (value - codebook[b, axis]) ** 2
                to_c += (value - codebook[c, axis]) ** 2
                to_d += (value - codebook[d, axis]) ** 2
            for distance, unit in ((to_a, a), (to_b, b), (to_c, c), (to_d, d)):
                if distance < least:
                    least, best = distance, unit
        units[row] = best
