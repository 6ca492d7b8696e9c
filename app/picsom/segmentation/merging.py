"""Merge adjacent regions, always the cheapest pair first, whatever the criterion.

Each region has one entry in a heap, and of the two regions at a border the one that changed
last has an entry no higher than the border's cost. So a merge adds one entry instead of one
for each neighbour, and a popped region is merged once its cheapest border undercuts the heap.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.jit import njit
from picsom.segmentation.criteria import Criterion, cost, summarise
from picsom.segmentation.tree import Segmentation

NONE = -1


@dataclass(frozen=True)
class Regions:
    """A partition of an image, ready to be merged."""

    labels: Ints
    """(height, width), int32, from 0 with none left out."""
    sums: Floats
    """(regions, features), float64: the criterion's features, added up over each region."""
    sizes: Floats
    """(regions,), float64: what the sums are divided by."""
    edges: Floats | None = None
    """(height, width), float32: each pixel's edge strength."""

    @classmethod
    def of(cls, labels: Ints, features: Floats, edges: Floats | None = None) -> "Regions":
        """Add up ``features`` (height, width, features), float32, in each region."""
        sums, sizes = add_up(labels.ravel(), features.reshape(labels.size, -1), labels.max() + 1)
        return cls(labels, sums, sizes, edges)


def coarsen(regions: Regions, criterion: Criterion, count: int) -> Ints:
    """The labels that are left after merging down to at most ``count`` regions."""
    return _cut(_merge_order(regions, criterion), count)[1].take(regions.labels)


def merge(regions: Regions, criterion: Criterion, leaves: int) -> Segmentation:
    """Merge down to one region. The last ``leaves`` regions are the leaves; at most 128."""
    pairs = _merge_order(regions, criterion)
    survivors, leaf_of = _cut(pairs, leaves)
    node_of = {survivor: leaf for leaf, survivor in enumerate(survivors.tolist())}
    merges = np.empty((len(survivors) - 1, 2), np.uint8)
    for step, (keeper, absorbed) in enumerate(pairs[len(pairs) - len(merges) :].tolist()):
        merges[step] = sorted((node_of[keeper], node_of[absorbed]))
        node_of[keeper] = len(survivors) + step
    return Segmentation(leaf_of.astype(np.uint8).take(regions.labels), merges)


def _merge_order(regions: Regions, criterion: Criterion) -> Ints:
    edges = np.zeros(regions.labels.shape, np.float32) if regions.edges is None else regions.edges
    borders = _borders(regions.labels, edges, len(regions.sizes))
    return _merge_all(criterion.value, regions.sums.copy(), regions.sizes.copy(), *borders)


def _cut(pairs: Ints, count: int) -> tuple[Ints, Ints]:
    """The regions that remain when at most ``count`` do, and which of those holds each region."""
    owners = np.arange(len(pairs) + 1, dtype=np.int32)
    keepers, absorbed = pairs[: max(len(owners) - count, 0)].T
    owners[absorbed] = keepers
    survivors, holders = np.unique(roots(owners), return_inverse=True)
    return survivors, holders.astype(np.int32)


@njit(cache=True, nogil=True)
def add_up(labels: Ints, features: Floats, count: int) -> tuple[Floats, Floats]:
    """The sum of ``features`` (n, features) and the number of members under each of ``count`` labels."""
    sums, sizes = np.zeros((count, features.shape[1])), np.zeros(count)
    for member, label in enumerate(labels):
        sizes[label] += 1
        for feature in range(features.shape[1]):
            sums[label, feature] += features[member, feature]
    return sums, sizes


@njit(cache=True, nogil=True)
def root(owners: Ints, region: int) -> int:
    """The region that now holds ``region``, shortening the way there."""
    while owners[region] != region:
        owners[region] = owners[owners[region]]
        region = owners[region]
    return region


@njit(cache=True, nogil=True)
def roots(owners: Ints) -> Ints:
    for region in range(len(owners)):
        owners[region] = root(owners, np.int32(region))
    return owners


@njit(cache=True, nogil=True)
def _borders(labels: Ints, edges: Floats, count: int) -> tuple[Ints, Ints, Floats]:
    """Each region's borders as a linked list.

    Gives each region's first and last link; each link's neighbour and next link; and each link's
    length and summed edge strength. A neighbour may come up more than once.
    """
    height, width = labels.shape
    ends = np.full((count, 2), NONE, np.int32)
    links, measures = np.empty((4 * labels.size, 2), np.int32), np.empty((4 * labels.size, 2))
    used = 0
    for y in range(height):
        for x in range(width):
            for next_y, next_x in ((y, min(x + 1, width - 1)), (min(y + 1, height - 1), x)):
                here, there = labels[y, x], labels[next_y, next_x]
                if here == there:
                    continue
                for region, neighbour in ((here, there), (there, here)):
                    link = ends[region, 0]
                    if link == NONE or links[link, 0] != neighbour:
                        links[used, 0], links[used, 1] = neighbour, link
                        measures[used, 0] = measures[used, 1] = 0
                        if link == NONE:
                            ends[region, 1] = used
                        link = ends[region, 0] = used
                        used += 1
                    measures[link, 0] += 1
                    measures[link, 1] += (edges[y, x] + edges[next_y, next_x]) / 2
    return ends, links, measures


@njit(cache=True, nogil=True, inline="always")
def _tidy(region: int, owners: Ints, ends: Ints, links: Ints, measures: Floats, link_to: Ints) -> None:
    """Leave one link for each present neighbour, and note it in ``link_to``."""
    link, last = ends[region, 0], NONE
    while link != NONE:
        neighbour = root(owners, links[link, 0])
        kept = link_to[neighbour]
        if kept != NONE:
            measures[kept, 0] += measures[link, 0]
            measures[kept, 1] += measures[link, 1]
        elif neighbour != region:
            links[link, 0], link_to[neighbour] = neighbour, link
            if last == NONE:
                ends[region, 0] = link
            else:
                links[last, 1] = link
            last = link
        link = links[link, 1]
    links[last, 1], ends[region, 1] = NONE, last


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _merge_all(
    criterion: int, sums: Floats, sizes: Floats, ends: Ints, links: Ints, measures: Floats
) -> Ints:
    """(regions − 1, 2): in order, the region that grows and the one that it absorbs."""
    count, per_pixel = len(sizes), 1 / sizes.sum()
    points = np.empty(sums.shape, np.float32)
    for region in range(count):
        summarise(criterion, sums, sizes, region, points)
    owners, link_to = np.arange(count).astype(np.int32), np.full(count, NONE, np.int32)
    pairs = np.empty((count - 1, 2), np.int32)
    heap = [(-1.0, region) for region in range(count)]
    region, merged = heapq.heappop(heap)[1], 0
    while merged < count - 1:
        if owners[region] != region:
            region = heapq.heappop(heap)[1]
            continue
        _tidy(region, owners, ends, links, measures, link_to)
        link = ends[region, 0]
        least, partner = np.inf, links[link, 0]
        while link != NONE:
            neighbour = links[link, 0]
            link_to[neighbour] = NONE
            distance = np.float32(0)
            for feature in range(sums.shape[1]):
                distance += (points[region, feature] - points[neighbour, feature]) ** 2
            edge = measures[link, 1] / measures[link, 0]
            price = cost(criterion, distance, sizes[region] * per_pixel, sizes[neighbour] * per_pixel, edge)
            if price < least:
                least, partner = price, neighbour
            link = links[link, 1]
        if least > heap[0][0]:
            region = heapq.heapreplace(heap, (least, region))[1]
            continue
        pairs[merged, 0], pairs[merged, 1] = region, partner
        merged += 1
        owners[partner] = region
        links[ends[region, 1], 1], ends[region, 1] = ends[partner, 0], ends[partner, 1]
        sizes[region] += sizes[partner]
        for feature in range(sums.shape[1]):
            sums[region, feature] += sums[partner, feature]
        summarise(criterion, sums, sizes, region, points)
    return pairs
