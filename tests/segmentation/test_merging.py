"""The compiled engine, against the papers' equations written out on pixels."""

from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage, stats
from skimage import measure

from picsom.segmentation.criteria import Criterion
from picsom.segmentation.merging import Regions, coarsen, merge


def moments_cost(first, second, shares, edge):
    def moments(pixels):
        hsv = pixels[:, :3]
        return np.r_[hsv.mean(0), hsv.std(0), np.cbrt(stats.moment(hsv, 3))]

    return ((moments(first) - moments(second)) ** 2).sum() * (np.sqrt(min(shares)) + 0.002)


def edges_cost(first, second, shares, edge):
    return (min(*shares, 0.02) + 0.002) * (np.linalg.norm(first.mean(0) - second.mean(0)) + 40 * edge)


def variance_cost(first, second, shares, edge):
    def error(pixels):
        return ((pixels - pixels.mean(0)) ** 2).sum()

    return error(np.vstack([first, second])) - error(first) - error(second)


def tokens_cost(first, second, shares, edge):
    one, other = first.mean(0), second.mean(0)
    cosine = one @ other / np.linalg.norm(one) / np.linalg.norm(other)
    return (1 - cosine) * np.sqrt(np.prod(shares) / sum(shares))


COSTS = {
    Criterion.MOMENTS: moments_cost,
    Criterion.EDGES: edges_cost,
    Criterion.VARIANCE: variance_cost,
    Criterion.TOKENS: tokens_cost,
}


def plain_merging(labels, features, edges, cost):
    """The mask of each composite, found by pricing every adjacent pair at every step."""

    def price(pair):
        one, other = labels == pair[0], labels == pair[1]
        across = (one[:, 1:] & other[:, :-1]) | (one[:, :-1] & other[:, 1:])
        down = (one[1:] & other[:-1]) | (one[:-1] & other[1:])
        border = np.r_[(edges[:, 1:] + edges[:, :-1])[across], (edges[1:] + edges[:-1])[down]] / 2
        if not len(border):
            return np.inf
        return cost(features[one], features[other], (one.mean(), other.mean()), border.mean())

    while len(present := np.unique(labels)) > 1:
        keeper, absorbed = min(combinations(present, 2), key=price)
        labels = np.where(labels == absorbed, keeper, labels)
        yield labels == keeper


def patchwork(seed, criterion):
    """About fourteen uneven regions, some of them below the size at which equation 2 stops growing."""
    rng = np.random.default_rng(seed)
    seeds = np.ones((20, 24), bool)
    seeds[(rng.random(14) ** 2 * 20).astype(int), (rng.random(14) ** 2 * 24).astype(int)] = False
    nearest = np.ravel_multi_index(ndimage.distance_transform_edt(seeds, return_indices=True)[1], seeds.shape)
    labels = (measure.label(nearest + 1, connectivity=1) - 1).astype(np.int32)
    features = 0.6 * rng.random((labels.max() + 1, 3))[labels] + 0.4 * rng.random((*labels.shape, 3)) ** 3
    if criterion == Criterion.MOMENTS:
        features = np.concatenate([features, features**2, features**3], axis=2)
    return labels, features.astype(np.float32), (0.05 * rng.random(labels.shape)).astype(np.float32)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("criterion", Criterion, ids=lambda criterion: criterion.name)
def test_cheapest_adjacent_pair_is_always_merged_first(criterion, seed):
    labels, features, edges = patchwork(seed, criterion)
    tree = merge(Regions.of(labels, features, edges), criterion, leaves=128)
    expected = list(plain_merging(labels, features.astype(float), edges, COSTS[criterion]))
    assert np.array_equal([tree.mask(node) for node in range(tree.leaves, tree.nodes)], expected)


def test_coarsening_leaves_the_regions_that_merging_calls_leaves():
    regions = Regions.of(*patchwork(0, Criterion.VARIANCE))
    assert (coarsen(regions, Criterion.VARIANCE, 5) == merge(regions, Criterion.VARIANCE, 5).labels).all()


def test_strong_edge_keeps_like_regions_apart():
    labels = np.repeat(np.arange(3, dtype=np.int32), 4)[None].repeat(4, 0)
    lab, edges = np.float32([[50], [51], [60]])[labels], np.zeros(labels.shape, np.float32)
    assert merge(Regions.of(labels, lab, edges), Criterion.EDGES, 3).merges[0].tolist() == [0, 1]
    edges[:, 3:5] = 0.5
    assert merge(Regions.of(labels, lab, edges), Criterion.EDGES, 3).merges[0].tolist() == [1, 2]
