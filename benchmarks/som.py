"""How fast and how well does the TS-SOM train? Beside faiss's k-means with as many centroids.

    python benchmarks/som.py LIBRARY [--paper]

It takes 100,000 of the library's segment vectors to 256 × 256 units, and needs faiss. k-means runs for as
many iterations as the map's schedule has presentations. `--paper` adds the paper's 100 presentations.
"""

import argparse
import time
from pathlib import Path

import faiss
import loky
import numpy as np

from machine import cpu_name
from picsom.arrays import Floats
from picsom.library.context import LibraryContext
from picsom.settings import Settings
from picsom.som import FAST, PAPER, TreeSom

VECTORS, MEASURED = 100_000, 4000
DEPTH, SIDE = 4, 256


def segment_vectors(library: Path, count: int) -> Floats:
    index = LibraryContext(Settings.read(library=library)).view().ready_index
    key, space = next(iter(index.spaces_of("segments").items()))
    random = np.random.default_rng(0)
    rows = random.permutation(len(index))[: 2 * count // index.leaves]
    return random.permutation(space.vectors(rows)[index.is_object(key, rows)])[:count]


def map_errors(som: TreeSom, vectors: Floats) -> tuple[float, float]:
    """The mean distance to the unit that the tree search finds, and the topographic error.

    That is the share of vectors whose two nearest units, of all, do not touch.
    """
    codebook = som.codebooks[-1]
    y, x = np.divmod(faiss.knn(vectors, codebook, 2)[1], SIDE)
    apart = np.maximum(np.ptp(y, axis=1), np.ptp(x, axis=1)) > 1
    return float(np.linalg.norm(vectors - codebook[som.units(vectors)], axis=1).mean()), float(apart.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--vectors", type=int, default=VECTORS)
    parser.add_argument("--threads", type=int, default=loky.cpu_count())
    options = parser.parse_args()
    vectors = segment_vectors(options.library, options.vectors + MEASURED)
    unseen, vectors = vectors[:MEASURED], vectors[MEASURED:]
    seen = vectors[:MEASURED]
    print(f"{cpu_name()}, {options.threads} threads; {len(vectors):,} vectors of {vectors.shape[1]} values\n")
    print("| | seconds | speed | quantisation error | on unseen vectors | topographic error |")
    print("|---|---|---|---|---|---|")

    faiss.omp_set_num_threads(options.threads)
    means = faiss.Kmeans(vectors.shape[1], SIDE**2, niter=FAST.presentations, min_points_per_centroid=1)
    began = time.perf_counter()
    means.train(vectors)
    peer = time.perf_counter() - began
    errors = [np.sqrt(faiss.knn(some, means.centroids, 1)[0].clip(0)).mean() for some in (seen, unseen)]
    print(f"| faiss k-means | {peer:.1f} | 1× | {errors[0]:.3f} | {errors[1]:.3f} | |", flush=True)

    TreeSom.train(seen, depth=1)  # loads the compiled kernel
    for name, schedule in [("default", FAST), ("paper's", PAPER)][: 1 + options.paper]:
        began = time.perf_counter()
        som = TreeSom.train(vectors, depth=DEPTH, schedule=schedule, threads=options.threads)
        seconds = time.perf_counter() - began
        error, topographic = map_errors(som, seen)
        cells = f"{seconds:.1f} | {peer / seconds:.1f}× | {error:.3f} | {map_errors(som, unseen)[0]:.3f}"
        print(f"| TS-SOM, {name} schedule | {cells} | {topographic:.3f} |", flush=True)


if __name__ == "__main__":
    main()
