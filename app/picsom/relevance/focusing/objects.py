"""Part a keyword's mask into its objects."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.linalg import eigh

from picsom.arrays import Bools, Floats, Ints, Pixels
from picsom.relevance.focusing.superpixels import Superpixels
from picsom.relevance.reduction import unit

MOST_OBJECTS = 255
LEAST_SHARE_OF_THINGS, LEAST_SHARE_OF_STUFF = 0.08, 0.01
"""Of the chance above ½ that the largest object holds."""
MOST_PEAK_DEFICIT = 0.15
"""A thing whose best chance is further below the image's best is another thing."""
MOST_HOLE_SHARE, LEAST_HOLE_CHANCE = 0.35, 0.1
"""A hole in a thing is filled if it is this small beside it, and has this mean chance: an eye, or a print."""
LEAST_CUT_SHARE = 0.25
"""A smaller side of a cut is a limb."""
NECK = 0.15
"""An object is cut where the cut's weight is below this, for each pixel of the smaller part's root area."""
UNLIKENESS = 4.0
"""A pixel of border weighs exp(−this · (1 − cos)) in a cut."""
FRAGMENT_SHARE, FRAGMENT_GAP, FRAGMENT_COSINE = 0.4, 0.3, 0.7
"""A piece joins an object if it is this much smaller, within this share of its root area, and this alike."""


@dataclass(frozen=True)
class Mask:
    """Where a keyword is in one image, parted into objects."""

    objects: Pixels
    """(height, width): 0 outside, and n on the n-th object."""
    scores: tuple[float, ...]
    """From 0 to 1, one for each object, the highest first."""
    confidence: float
    """From 0 to 1: the overlap that the mask is expected to have with the truth."""

    @property
    def region(self) -> Bools:
        return self.objects > 0


def connected_objects(region: Bools, confidence: float) -> Mask:
    """For masks of stored leaves, which have nothing finer to be parted by."""
    labels, count = ndimage.label(region, np.ones((3, 3)))
    return Mask(
        labels.clip(max=MOST_OBJECTS).astype(np.uint8), (confidence,) * min(count, MOST_OBJECTS), confidence
    )


def without_holes(superpixels: Superpixels, chance: Floats, contact: Floats) -> Floats:
    """``contact`` is each superpixel's share of the image's border."""
    filled, areas, won = chance.copy(), superpixels.areas, chance > 0.5
    for hole in superpixels.groups(~won):
        is_small = not contact[hole].any() and areas[hole].sum() < MOST_HOLE_SHARE * areas[won].sum()
        if is_small and np.average(chance[hole], weights=areas[hole]) > LEAST_HOLE_CHANCE:
            filled[hole] = 0.55 + chance[hole] / 2
    return filled


def parted(superpixels: Superpixels, vectors: Floats, chance: Floats, is_thing: bool) -> list[Ints]:
    """The superpixels of each object. Doubtful specks belong to none."""
    groups = superpixels.groups(chance > 0.5)
    if is_thing and groups:
        areas = superpixels.areas * superpixels.labels.size
        least = LEAST_SHARE_OF_THINGS * max(areas[group].sum() for group in groups)
        borders = superpixels.borders.tocsr()
        pieces = []
        for group in groups:
            weights = borders[group][:, group].toarray() * np.exp(
                UNLIKENESS * (vectors[group] @ vectors[group].T - 1)
            )
            pieces.append([group[part] for part in _cut_at_necks(weights, areas[group], least)])
        groups = _with_fragments(pieces, superpixels.boxes, vectors, areas)
        groups = [group for group in groups if chance[group].max() >= chance.max() - MOST_PEAK_DEFICIT]
    masses = [(chance[group] - 0.5) @ superpixels.areas[group] for group in groups]
    least = (LEAST_SHARE_OF_THINGS if is_thing else LEAST_SHARE_OF_STUFF) * max(masses, default=0)
    return [group for group, mass in zip(groups, masses, strict=True) if mass >= least]


def painted(
    superpixels: Superpixels, chance: Floats, groups: list[Ints], verdicts: Floats, confidence: float
) -> Mask:
    """``verdicts`` (height, width) hold to the pixel. An object's score is its mean chance."""
    owners = np.zeros(len(superpixels), np.uint8)
    for number, group in enumerate(groups[:MOST_OBJECTS], 1):
        owners[group] = number
    soft = superpixels.paint(np.where(owners > 0, chance, chance * (chance <= 0.5)))
    soft = np.where(verdicts == 0, soft, verdicts > 0)
    labels = owners[superpixels.labels]
    labels = np.where(labels > 0, labels, ndimage.maximum_filter(labels, 9))
    labels[(labels == 0) & (verdicts > 0)] = min(len(groups) + 1, MOST_OBJECTS)
    labels[soft <= 0.5] = 0
    inside = labels > 0
    areas, sums = np.bincount(labels[inside]), np.bincount(labels[inside], soft[inside])
    kept = sorted(np.flatnonzero(areas).tolist(), key=lambda number: -sums[number] / areas[number])
    numbers = np.zeros(MOST_OBJECTS + 1, np.uint8)
    numbers[kept] = np.arange(1, len(kept) + 1)
    return Mask(numbers[labels], tuple((sums[kept] / areas[kept]).tolist()), confidence)


def _cut_at_necks(weights: Floats, areas: Floats, least: float) -> list[Ints]:
    """Recursive spectral bisection: the sparsest cut along the Fiedler vector of L v = λ · area · v."""
    members = np.arange(len(areas))
    if len(areas) < 2 or areas.sum() < 2 * least:
        return [members]
    scales = 1 / np.sqrt(areas)
    laplacian = (np.diag(weights.sum(1)) - weights) * scales * scales[:, None]
    order = np.argsort(eigh(laplacian.astype(np.float32), subset_by_index=[1, 1])[1][:, 0] * scales)
    ordered = weights[np.ix_(order, order)]
    cuts = np.cumsum(ordered.sum(1) - 2 * np.tril(ordered).sum(1))[:-1]
    before = np.cumsum(areas[order])[:-1]
    smaller = np.minimum(before, areas.sum() - before)
    necks = np.where(
        smaller >= max(least, LEAST_CUT_SHARE * areas.sum()), cuts / np.sqrt(smaller.clip(1)), np.inf
    )
    if necks.min() > NECK:
        return [members]
    sides = np.split(order, [necks.argmin() + 1])
    return [
        side[part]
        for side in sides
        for part in _cut_at_necks(weights[np.ix_(side, side)], areas[side], least)
    ]


def _with_fragments(pieces: list[list[Ints]], boxes: Ints, vectors: Floats, areas: Floats) -> list[Ints]:
    """Join what an occlusion has parted. ``pieces`` has each connected region's, which stay apart."""
    listed = sorted(
        ((piece, region) for region, own in enumerate(pieces) for piece in own),
        key=lambda each: -areas[each[0]].sum(),
    )
    groups, regions = [piece for piece, _ in listed], np.array([region for _, region in listed])
    sizes = np.array([areas[group].sum() for group in groups])
    means = unit(np.array([areas[group] @ vectors[group] for group in groups]))
    starts = np.array([boxes[group, :2].min(0) for group in groups])
    ends = np.array([boxes[group, 2:].max(0) for group in groups])
    owners = np.arange(len(groups))
    for piece in range(len(groups)):
        gaps = np.maximum(starts - ends[piece], starts[piece] - ends).max(1)
        takes = (sizes[piece] < FRAGMENT_SHARE * sizes) & (gaps < FRAGMENT_GAP * np.sqrt(sizes))
        takes &= (means @ means[piece] > FRAGMENT_COSINE) & (regions != regions[piece])
        if takes.any():
            owners[piece] = owners[np.where(takes, gaps, np.inf).argmin()]
    return [
        np.concatenate([groups[piece] for piece in np.flatnonzero(owners == owner)])
        for owner in np.unique(owners)
    ]
