"""A small index whose answers are known: each picture holds one thing in one leaf, among clutter."""

from dataclasses import dataclass

import numpy as np

from picsom.relevance.feedback import Feedback, Probe, Request
from picsom.relevance.index import Index, Space, SpaceKey
from picsom.relevance.postings import Listing, Postings
from picsom.relevance.reduction import Recipe, Reduction
from picsom.som import TreeSom, depth_for

LEAVES = 6
DIMENSIONS = 32
THINGS = 12


@dataclass
class Painted:
    index: Index
    things: np.ndarray
    """The thing in each picture."""
    slots: np.ndarray
    """The leaf that holds it."""
    prototypes: np.ndarray
    contents: np.ndarray
    """The prototype of each leaf; −1 in spare slots."""

    def probe(self, row):
        leaves = self.index.leaf_counts[row]
        vectors = {
            key: space.vectors(np.array([row]))[0, :leaves] for key, space in self.index.spaces.items()
        }
        return Probe(vectors, self.index.areas[row, :leaves].astype(np.float32))

    def request(self, feedback=None, **settings):
        allowed = self.index.live.copy()
        if feedback:
            allowed[feedback.relevant] = allowed[feedback.nonrelevant] = False
        return Request(allowed, **settings)


def marks(relevant=(), nonrelevant=(), **more):
    return Feedback(np.array(relevant, int), np.array(nonrelevant, int), **more)


def space_of(vectors, used, hashes, recipe, role="ranking"):
    reduction = Reduction.fit(vectors[used], recipe)
    reduced = reduction.apply(vectors) * used[..., None]
    som = TreeSom.train(reduced[used], depth=depth_for(used.sum()))
    units = som.units(reduced)
    postings = Postings((Listing.of(units, used, hashes, som.grids[-1].size),), used.shape[1])
    units = np.pad(units, ((0, 0), (0, used.shape[1] - 1)))
    for row, count in enumerate(used.sum(1)):
        composites = vectors[row, :count].cumsum(0)[1:] / np.arange(2, count + 1)[:, None]
        units[row, count : 2 * count - 1] = som.units(reduction.apply(composites))
    return Space(reduction, som, reduction.encode(reduced), units, postings, role)


def paint_index(pictures, descriptors=("dinov2",), seed=0, noise=0.35):
    rng = np.random.default_rng(seed)
    prototypes = rng.normal(size=(THINGS + 30, DIMENSIONS)).astype(np.float32)
    counts = rng.integers(3, LEAVES + 1, pictures)
    counts[2::50] = 1
    things, slots = np.arange(pictures) % THINGS, rng.integers(counts)
    contents = rng.integers(THINGS, len(prototypes), (pictures, LEAVES))
    contents[np.arange(pictures), slots] = things
    used = np.arange(LEAVES) < counts[:, None]
    hashes = rng.integers(2**63, size=pictures).astype(np.uint64)

    spaces = {}
    for name in descriptors:
        leaves = prototypes[contents] + noise * rng.normal(size=(*contents.shape, DIMENSIONS)).astype(
            np.float32
        )
        subject = 2 * leaves[np.arange(pictures), slots]
        images = ((leaves * used[..., None]).sum(1) + subject)[:, None]
        recipe = Recipe(DIMENSIONS, unit_length=True) if name in ("dinov2", "siglip") else Recipe(3)
        role = {"dinov2": "segmenting", "siglip": "text"}.get(name, "ranking")
        spaces[SpaceKey(name, "images")] = space_of(images, used[:, :1], hashes, recipe, role)
        spaces[SpaceKey(name, "segments")] = space_of(leaves, used, hashes, recipe, role)

    merges = np.zeros((pictures, LEAVES - 1, 2), np.uint8)
    areas = np.zeros((pictures, 2 * LEAVES - 1), np.float16)
    boxes = np.zeros((pictures, LEAVES, 4), np.uint8)
    for row, count in enumerate(counts):
        # Upright stripes, joined from the left.
        merges[row, : count - 1] = np.c_[np.r_[0, count : 2 * count - 2], 1:count] if count > 1 else 0
        areas[row, : 2 * count - 1] = np.r_[np.ones(count), 2 : count + 1] / count
        edges = np.linspace(0, 255, count + 1)
        boxes[row, :count] = np.c_[edges[:-1], np.zeros(count), edges[1:], np.full(count, 255)]
    index = Index(spaces, counts.astype(np.uint8), merges, areas, boxes, hashes, np.ones(pictures, bool))
    return Painted(index, things, slots, prototypes, np.where(used, contents, -1))
