"""The many small regions that each segmenter starts from."""

import numpy as np
from scipy import ndimage
from skimage import measure

from picsom.arrays import Floats, Ints, Pixels
from picsom.jit import njit
from picsom.models.embedding import pool
from picsom.segmentation.colour import to_hsv, to_lab
from picsom.segmentation.criteria import Criterion, summarise
from picsom.segmentation.isodata import isodata
from picsom.segmentation.merging import Regions, coarsen, root, roots

TILE = 3
EDGE_SCALES = (3, 5, 9)
LAB_RESOLUTION = 2.0
HSV_RESOLUTION = 0.02
COLOUR_REGIONS = 160
COLOUR_WEIGHT = 0.014
"""One Lab unit, against tokens of length one. Colour keeps apart things that share a patch."""


def moment_regions(rgb: Pixels) -> Regions:
    """Connected runs of 3×3 tiles with like HSV colour moments (Sjöberg et al., section 4.2)."""
    rows, columns = (np.arange(side, dtype=np.int32) // TILE for side in rgb.shape[:2])
    shape = (rows[-1] + 1, columns[-1] + 1)
    hsv = to_hsv(rgb)
    powers = np.concatenate([hsv, hsv * hsv, hsv * hsv * hsv], axis=2)
    tiles = Regions.of(rows[:, None] * shape[1] + columns, powers)
    clusters = isodata(_moments(tiles.sums, tiles.sizes), HSV_RESOLUTION)
    return Regions.of(_connected(clusters.reshape(shape)).take(tiles.labels), powers)


def lab_regions(rgb: Pixels) -> Regions:
    """Connected runs of pixels with like Lab colour (Viitaniemi and Laaksonen, section 6.1)."""
    lab = to_lab(rgb)
    clusters = isodata(lab.reshape(-1, 3), LAB_RESOLUTION)
    return Regions.of(_connected(clusters.reshape(lab.shape[:2])), lab, edge_strength(lab[..., 0]))


def token_regions(rgb: Pixels, tokens: Floats) -> Regions:
    """Small regions of even colour, each described by its mean patch token and its colour."""
    lab = to_lab(rgb)
    small = Regions.of(colour_regions(lab, COLOUR_REGIONS), lab)
    vectors = pool(tokens, small.labels, len(small.sizes))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    colours = small.sums / small.sizes[:, None]
    features = np.hstack([vectors, COLOUR_WEIGHT * (colours - colours.mean(0))])
    return Regions(small.labels, features * small.sizes[:, None], small.sizes)


def colour_regions(lab: Floats, count: int) -> Ints:
    """The labels of at most ``count`` connected regions, as even in colour as merging can make them."""
    return coarsen(specks(lab, rounds=2), Criterion.VARIANCE, count)


def edge_strength(lightness: Floats) -> Floats:
    """The gradient of L*, averaged over three scales; a step from black to white gives about 1."""
    strength = np.zeros(lightness.shape, np.float32)
    for scale in EDGE_SCALES:
        smooth = np.pad(ndimage.uniform_filter(lightness, scale), 1, mode="edge")
        across, down = smooth[1:-1, 2:] - smooth[1:-1, :-2], smooth[2:, 1:-1] - smooth[:-2, 1:-1]
        strength += np.sqrt(across**2 + down**2) * (scale / 200 / len(EDGE_SCALES))
    return strength


def specks(features: Floats, rounds: int) -> Regions:
    """Join each pixel to its most alike neighbour, then each such group, ``rounds`` times in all.

    A round leaves about a quarter of the regions, far sooner than a heap would.
    """
    height, width = features.shape[:2]
    regions = Regions.of(np.arange(height * width, dtype=np.int32).reshape(height, width), features)
    for _ in range(rounds):
        regions = Regions.of(_join_nearest(regions.labels, regions.sums, regions.sizes), features)
    return regions


def _connected(clusters: Ints) -> Ints:
    return (measure.label(clusters + 1, connectivity=1) - 1).astype(np.int32)


@njit(cache=True, nogil=True)
def _moments(sums: Floats, sizes: Floats) -> Floats:
    points = np.empty(sums.shape, np.float32)
    for tile in range(len(sums)):
        summarise(Criterion.MOMENTS.value, sums, sizes, tile, points)
    return points


@njit(cache=True, nogil=True, error_model="numpy")
def _join_nearest(labels: Ints, sums: Floats, sizes: Floats) -> Ints:
    height, width = labels.shape
    count = len(sizes)
    owners = np.arange(count).astype(np.int32)
    nearest, least = owners.copy(), np.full(count, np.inf)
    for y in range(height):
        for x in range(width):
            here = labels[y, x]
            for there in (labels[y, min(x + 1, width - 1)], labels[min(y + 1, height - 1), x]):
                if here == there:
                    continue
                a, b, growth = sizes[here], sizes[there], 0.0
                for feature in range(sums.shape[1]):
                    growth += (sums[here, feature] * b - sums[there, feature] * a) ** 2
                growth /= a * b * (a + b)
                nearest[here] = there if growth < least[here] else nearest[here]
                nearest[there] = here if growth < least[there] else nearest[there]
                least[here], least[there] = min(least[here], growth), min(least[there], growth)
    for region in range(count):
        owners[root(owners, np.int32(region))] = root(owners, nearest[region])
    numbers, used = np.empty(count, np.int32), 0
    for region, owner in enumerate(roots(owners)):
        numbers[region] = used
        used += owner == region
    joined = np.empty_like(labels)
    for y in range(height):
        for x in range(width):
            joined[y, x] = numbers[owners[labels[y, x]]]
    return joined
