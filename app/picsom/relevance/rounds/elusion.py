"""The elusion test of technology-assisted review: count the matches in a random sample of what is left.

Every unseen image is drawn with the same probability. The upper bound must allow for all the misses lying
where sampling is thinnest, so an even sample gives the lowest bound that its size can.
"""

from bisect import bisect_left

import numpy as np

from picsom.arrays import Bools

SAMPLE_SIZE = 100
CONFIDENCE = 0.9


def simple_random_sample(population: Bools, seed: str) -> Bools:
    rows = np.flatnonzero(population)
    random = np.random.default_rng(list(seed.encode()))
    drawn = np.zeros_like(population)
    drawn[random.choice(rows, min(SAMPLE_SIZE, len(rows)), replace=False)] = True
    return drawn


def match_interval(population: int, sampled: int, hits: int, unjudged: int = 0) -> tuple[int, int]:
    """The fewest and the most matches in the population that a sample allows, at ``CONFIDENCE``.

    The interval is exact: it holds each M for which neither P(X ≥ hits) nor P(X ≤ hits + unjudged) is
    below (1 − ``CONFIDENCE``) / 2, where X ~ Hypergeometric(population, M, sampled).
    """
    from scipy.stats import hypergeom  # slow to import, and rarely needed

    tail, counts = (1 - CONFIDENCE) / 2, range(population + 1)
    if not sampled:
        return 0, population
    low = bisect_left(counts, True, key=lambda m: hypergeom.sf(hits - 1, population, m, sampled) >= tail)
    over = bisect_left(
        counts, True, key=lambda m: hypergeom.cdf(hits + unjudged, population, m, sampled) < tail
    )
    return low, over - 1
